//! A file as a flat series of tokens, each knowing its part in the grammar.

use super::gap::Gap;
use super::seam::{self, Seam};
use crate::compiler::syntax::grammar::{Pair, Rule};
use crate::compiler::syntax::literal::long_text;

/// A token other than a comma or a semicolon, which are written anew where the layout needs them.
/// The last leaf is the end of the file, and has no text.
pub struct Leaf<'a> {
    pub rule: Rule,
    pub parent: Rule,
    pub text: &'a str,
    pub gap: Gap<'a>,
    pub starts_entry: bool,
    /// The rule that holds the comma before it, if there is one.
    pub comma_of: Option<Rule>,
    /// How it is joined to the leaf before.
    pub seam: Seam,
    /// Whether the line breaks before it, however short the line is.
    pub must_break: bool,
}

impl Leaf<'_> {
    pub fn says_the_same(&self, other: &Leaf) -> bool {
        let is_long_text = self.rule == Rule::long_text;
        (self.rule, self.parent, self.starts_entry) == (other.rule, other.parent, other.starts_entry)
            && (self.text == other.text || is_long_text && long_text(self.text) == long_text(other.text))
            && self.gap.comments().eq(other.gap.comments())
    }
}

pub fn of<'a>(text: &'a str, file: Pair<'a>) -> Vec<Leaf<'a>> {
    let mut walk = Walk { text, leaves: Vec::new(), end: 0, starts_entry: false, comma_of: None };
    walk.within(file);
    seam::join(&mut walk.leaves);
    walk.leaves
}

struct Walk<'a> {
    text: &'a str,
    leaves: Vec<Leaf<'a>>,
    /// Where the last leaf ended.
    end: usize,
    starts_entry: bool,
    comma_of: Option<Rule>,
}

impl<'a> Walk<'a> {
    fn within(&mut self, pair: Pair<'a>) {
        let parent = pair.as_rule();
        for child in pair.into_inner() {
            match child.as_rule() {
                Rule::separator => {}
                Rule::comma => self.comma_of = Some(parent),
                _ if child.clone().into_inner().next().is_none() => self.leaf(&child, parent),
                _ => {
                    self.starts_entry |= holds_entries(parent);
                    self.within(child);
                }
            }
        }
    }

    fn leaf(&mut self, pair: &Pair<'a>, parent: Rule) {
        let (rule, start) = (pair.as_rule(), pair.as_span().start());
        let text = match rule {
            Rule::text | Rule::long_text | Rule::column => pair.as_str(),
            // An operator takes in the blanks and comments that follow it.
            _ => pair.as_str().split([' ', '\t', '\r', '\n', '#']).next().unwrap_or_default(),
        };
        self.leaves.push(Leaf {
            rule,
            parent,
            text,
            gap: Gap::new(&self.text[self.end..start], self.leaves.is_empty()),
            starts_entry: std::mem::take(&mut self.starts_entry),
            comma_of: self.comma_of.take(),
            seam: Seam::Space,
            must_break: false,
        });
        self.end = start + text.len();
    }
}

fn holds_entries(rule: Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        file | body | choice_body | split_body | schema_body | input_body | test_body | prepare_body | experiment_body
    )
}
