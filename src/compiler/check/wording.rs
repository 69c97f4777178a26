//! What a scenario says, apart from how it is laid out.

use super::{LIBRARIES, Modules};
use crate::compiler::syntax::ast::Item;
use crate::compiler::syntax::{TokenKind, tokens};

impl Modules {
    /// The words of a `prepare` block.
    pub fn wording_of_block(&self, name: &str) -> String {
        let blocks = self.prepare_blocks().filter(|(block, _)| block.name.value == name);
        blocks.map(|(_, span)| words(self.sources.text(span), false)).collect()
    }

    /// A line for each declaration, in sorted order, and then one for each statement. Saved state is compared with
    /// these, so they may never change. The seed and the params are left out, since only their final values count,
    /// and so are tests, preparations, experiments and the built-in libraries.
    pub fn wording(&self) -> Vec<String> {
        let (mut declarations, mut statements) = (Vec::new(), Vec::new());
        for (index, module) in self.files.iter().enumerate() {
            for item in &module.tree.items {
                let file = &self.sources.get(item.span.file).name;
                let lines = match item.value {
                    Item::Def(_) if index == 0 || LIBRARIES.iter().all(|(name, _)| name != file) => &mut declarations,
                    _ if index > 0 => continue,
                    Item::Seed(_) | Item::Param { .. } | Item::Import(_) | Item::Test(_) => continue,
                    Item::Prepare(_) | Item::Experiment(_) => continue,
                    Item::Statement(_) | Item::Split(_) => &mut statements,
                    _ => &mut declarations,
                };
                lines.push(words(self.sources.text(item.span), matches!(item.value, Item::Schema(_))));
            }
        }
        declarations.sort();
        [declarations, statements].concat()
    }
}

fn words(text: &str, is_schema: bool) -> String {
    let (mut words, mut after_end) = (Vec::new(), false);
    for token in tokens(text) {
        let word = &text[token.span];
        match token.kind {
            TokenKind::Space | TokenKind::Comment => continue,
            TokenKind::Comma if is_schema => continue,
            TokenKind::Newline | TokenKind::Semicolon => {
                after_end = true;
                continue;
            }
            TokenKind::CloseParen | TokenKind::CloseBracket => _ = words.pop_if(|last| *last == ","),
            _ => {}
        }
        // Only these two read otherwise at the start of a statement than at the end of the one before.
        let may_go_on = !matches!(words.last(), Some(&("{" | "}" | ":" | "=>" | "else")));
        if std::mem::take(&mut after_end) && may_go_on && matches!(word, "when" | "{") {
            words.push(";");
        }
        words.push(word);
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use crate::compiler::scenario::Parsed;

    fn wording(text: &str) -> Vec<String> {
        let parsed = Parsed::new("test.pol".as_ref(), text);
        assert!(!parsed.is_malformed(), "{text}");
        parsed.modules.wording()
    }

    #[test]
    fn layout_comments_and_tests_do_not_count() {
        let tight = "schema{a:int,b:int};key a;when a>1{drop;when b>1{missing on a}}";
        let loose = "seed 3\nkey a # sensors\nwhen a > 1 {\n  drop\n\n  when b > 1 {\n    missing\n      on a\n  }\n}\n\
                     schema {\n  a: int\n  b: int\n}\ntest \"t\" { snapshot }";
        assert_eq!(wording(tight), wording(loose));
        assert_eq!(
            wording(tight),
            ["key a", "schema { a : int b : int }", "when a > 1 { drop ; when b > 1 { missing on a } }"]
        );
    }

    #[test]
    fn a_line_end_counts_where_it_moves_a_guard() {
        assert_ne!(wording("{ drop\n when a > 1 { hold } }"), wording("{ drop when a > 1\n { hold } }"));
    }
}
