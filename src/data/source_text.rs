//! Names and text as a scenario spells them.

// The grammar's own tables, so that the two cannot differ by a version of Unicode.
use pest::unicode::{XID_CONTINUE, XID_START};

use crate::data::time::{DAY, HOUR, MINUTE, SECOND};
use crate::error::escape_controls;

/// The words that need backticks to name a column.
pub const RESERVED: &[&str] = &[
    "all", "and", "any", "between", "each", "else", "except", "false", "for", "in", "is", "not", "null", "of", "on",
    "or", "pi", "to", "true", "until", "when",
];

pub fn starts_word(c: char) -> bool {
    c == '_' || XID_START(c)
}

pub fn continues_word(c: char) -> bool {
    XID_CONTINUE(c)
}

/// A column's name as one writes it: bare where it can be, else in backticks.
pub fn column_source(name: &str) -> String {
    let bare = name.starts_with(starts_word) && name.chars().all(continues_word) && !RESERVED.contains(&name);
    if bare {
        return name.to_owned();
    }
    let mut source = String::from('`');
    for (at, c) in name.char_indices() {
        match c {
            '`' => source.push_str("``"),
            '\\' if escaped_control(&name[at..]).is_some() => source.push_str("\\u005c"),
            _ => source.push(c),
        }
    }
    escape_controls(&source).into_owned() + "`"
}

/// The inverse of [`column_source`], for a name in backticks.
pub fn column_name(source: &str) -> String {
    let unquoted = source[1..source.len() - 1].replace("``", "`");
    let (mut rest, mut name) = (unquoted.as_str(), String::new());
    while let Some(c) = rest.chars().next() {
        let (c, length) = escaped_control(rest).map_or((c, c.len_utf8()), |control| (control, ESCAPE_LENGTH));
        name.push(c);
        rest = &rest[length..];
    }
    name
}

pub const ESCAPE_LENGTH: usize = r"\u001b".len();

/// The control character or backslash that an escape such as `\u001b` at the start of `source` stands for.
pub fn escaped_control(source: &str) -> Option<char> {
    let digits = source.get(..ESCAPE_LENGTH)?.strip_prefix("\\u00")?;
    u8::from_str_radix(digits, 16)
        .ok()
        .map(char::from)
        .filter(|&c| !digits.starts_with('+') && (c.is_control() || c == '\\'))
}

/// A string literal on one line that reads back as `text`.
pub fn text_source(text: &str) -> String {
    let mut source = String::from('"');
    for c in text.chars() {
        match c {
            '"' => source.push_str("\\\""),
            '\\' => source.push_str("\\\\"),
            '\n' => source.push_str("\\n"),
            '\r' => source.push_str("\\r"),
            '\t' => source.push_str("\\t"),
            _ => source.push(c),
        }
    }
    escape_controls(&source).into_owned() + "\""
}

/// In the largest unit that leaves it whole or makes it at least ten, and rounded up.
pub fn duration_source(micros: i64) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "min"), (SECOND, "s")];
    let fitting = units.into_iter().find(|&(unit, _)| micros % unit == 0 || micros >= 10 * unit);
    let (unit, name) = fitting.unwrap_or((SECOND / 1000, "ms"));
    format!("{}{name}", ((micros + unit - 1) / unit).max(1))
}
