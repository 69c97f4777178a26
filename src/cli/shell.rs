//! The user's command line, with a variable in place of each placeholder, so that no path is ever read as code.

use crate::error::Fault;

/// What stands for the path in a command.
#[derive(Clone, Copy)]
pub struct Placeholder {
    pub flag: &'static str,
    pub text: &'static str,
    pub variable: &'static str,
    pub example: &'static str,
}

#[derive(Debug, PartialEq)]
pub struct Script {
    pub text: String,
    /// Whether a placeholder is in quotes, where another shell or language may well read the path as code.
    pub quotes_path: bool,
}

impl Script {
    pub fn new(command: &str, placeholder: Placeholder) -> Result<Self, Fault> {
        let Placeholder { flag, text: mark, variable, example } = placeholder;
        let (mut script, mut quote, mut rest) = (Self { text: String::new(), quotes_path: false }, None, command);
        while let Some(next) = rest.chars().next() {
            if let Some(after) = rest.strip_prefix(mark) {
                script.text += &match quote {
                    None => format!("\"${{{variable}}}\""),
                    Some('"') => format!("${{{variable}}}"),
                    Some(_) => format!("'\"${{{variable}}}\"'"),
                };
                (script.quotes_path, rest) = (script.quotes_path || quote.is_some(), after);
                continue;
            }
            let mut length = next.len_utf8();
            match (next, quote) {
                ('\\', None | Some('"')) => length += rest[1..].chars().next().map_or(0, char::len_utf8),
                ('\'' | '"', None) => quote = Some(next),
                _ if quote == Some(next) => quote = None,
                _ => {}
            }
            script.text += &rest[..length];
            rest = &rest[length..];
        }
        if !script.text.contains(variable) {
            let fault = Fault::new(format!("the command of {flag} has no {mark}, so it would never see a fault"));
            return Err(fault.help(format!("write {mark} where the path belongs, as in '{example}'")).in_usage());
        }
        Ok(script)
    }
}

/// A file's name with only characters that mean nothing in any language.
pub fn plain_name(name: &str) -> String {
    name.chars().map(|c| if c.is_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(command: &str) -> (String, bool) {
        let script =
            Script::new(command, Placeholder { flag: "--run", text: "{}", variable: "P", example: "" }).unwrap();
        (script.text, script.quotes_path)
    }

    #[test]
    fn a_placeholder_becomes_one_word_however_it_is_quoted() {
        assert_eq!(script("job --in={} | tail"), (r#"job --in="${P}" | tail"#.to_owned(), false));
        assert_eq!(script(r#"job "it's {}""#), (r#"job "it's ${P}""#.to_owned(), true));
        assert_eq!(script(r#"job '"{}"'"#), (r#"job '"'"${P}"'"'"#.to_owned(), true));
        assert_eq!(script(r"job \' {} 'é\' \{}"), (r#"job \' "${P}" 'é\' \{}"#.to_owned(), false));
    }
}
