//! A file as a flat series of tokens, each knowing its part in the grammar.

use super::separator::{Level, Separator};
use crate::compiler::syntax::TokenKind;
use crate::compiler::syntax::grammar::{Pair, Rule};
use crate::compiler::syntax::literal::long_text;
use crate::compiler::syntax::tokens::tokens;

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
    pub separator: Separator,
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

#[derive(Default)]
pub struct Gap<'a> {
    /// The comment on the line of the token before.
    pub trailing: Option<&'a str>,
    /// The comments on lines of their own.
    pub above: Vec<Comment<'a>>,
    pub has_line_break: bool,
    pub ends_in_blank_line: bool,
}

pub struct Comment<'a> {
    pub text: &'a str,
    pub follows_blank_line: bool,
}

impl<'a> Gap<'a> {
    pub fn new(text: &'a str, starts_file: bool) -> Self {
        let (mut gap, mut breaks) = (Self::default(), 0);
        for token in tokens(text) {
            match token.kind {
                TokenKind::Newline => {
                    gap.has_line_break = true;
                    breaks += 1;
                }
                TokenKind::Comment => {
                    let text = text[token.span].trim_end_matches([' ', '\t']);
                    if gap.has_line_break || starts_file {
                        gap.above.push(Comment { text, follows_blank_line: breaks > 1 });
                    } else {
                        gap.trailing = Some(text);
                    }
                    breaks = 0;
                }
                _ => {}
            }
        }
        Self { ends_in_blank_line: breaks > 1, ..gap }
    }

    pub fn comments(&self) -> impl Iterator<Item = &'a str> {
        self.trailing.into_iter().chain(self.above.iter().map(|comment| comment.text))
    }

    pub fn has_comment(&self) -> bool {
        self.comments().next().is_some()
    }
}

pub fn of<'a>(text: &'a str, file: Pair<'a>) -> Vec<Leaf<'a>> {
    let mut walk = Walk { text, leaves: Vec::new(), end: 0, starts_entry: false, comma_of: None };
    walk.within(file);
    join(&mut walk.leaves);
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
            separator: Separator::Space,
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

fn join(leaves: &mut [Leaf]) {
    for at in 0..leaves.len() {
        let separator = separator_before(leaves, at);
        let gap = &leaves[at].gap;
        // A break on the wrong side of an operator moves to the right one.
        let moves = |other: &Leaf| other.gap.has_line_break && !other.gap.has_comment();
        let is_kept = match separator {
            Separator::Soft(Level::Or | Level::And) => gap.has_line_break || moves(&leaves[at + 1]),
            Separator::Soft(Level::Sum | Level::Product) => gap.has_line_break || moves(&leaves[at - 1]),
            Separator::Soft(_) | Separator::Open { .. } => gap.has_line_break,
            _ => false,
        };
        leaves[at].must_break = is_kept || gap.has_comment();
        leaves[at].separator = separator;
    }
}

fn separator_before(leaves: &[Leaf], at: usize) -> Separator {
    use Rule::*;
    let leaf = &leaves[at];
    if matches!(leaf.rule, close_brace | EOI) {
        return Separator::End;
    }
    if leaf.starts_entry {
        return Separator::Entry;
    }
    match (leaves[at - 1].rule, leaf.rule) {
        (open_paren | open_bracket, _) if holds_little(&leaves[at..]) => Separator::Tight,
        (open_paren | open_bracket, _) => Separator::Open { is_group: leaves[at - 1].parent == group },
        (_, close_paren | close_bracket) if opens(&leaves[at - 2]) && holds_little(&leaves[at - 1..]) => {
            Separator::Tight
        }
        (_, close_paren | close_bracket) => Separator::Close { takes_comma: !matches!(leaf.parent, group | type_name) },
        _ if matches!(leaf.comma_of, Some(arguments | parameters | list | methods)) => Separator::Item,
        _ if leaf.comma_of.is_some() => Separator::Soft(Level::Comma),
        (_, kw_for | kw_until) => Separator::Soft(Level::Episode),
        (_, or) => Separator::Soft(Level::Or),
        (_, and) => Separator::Soft(Level::And),
        // A bare word alone on its line would look lost, and if it is `id` or `key` it would not even be a rule.
        (close_paren | close_bracket, kw_on) => Separator::Soft(Level::On),
        (add | subtract, _) => Separator::Soft(Level::Sum),
        (multiply | divide, _) => Separator::Soft(Level::Product),
        (negate, _) | (_, colon) => Separator::Tight,
        (_, open_paren) if leaf.parent != group => Separator::Tight,
        _ => Separator::Space,
    }
}

fn opens(leaf: &Leaf) -> bool {
    matches!(leaf.rule, Rule::open_paren | Rule::open_bracket)
}

fn closes(leaf: &Leaf) -> bool {
    matches!(leaf.rule, Rule::close_paren | Rule::close_bracket)
}

/// Whether the brackets whose inside starts here hold at most one token, which is not worth three lines.
fn holds_little(inside: &[Leaf]) -> bool {
    let is_one_token = || !opens(&inside[0]) && closes(&inside[1]);
    closes(&inside[0]) || is_one_token() && !inside[..2].iter().any(|leaf| leaf.gap.has_comment())
}
