//! The one layout of a scenario.
//!
//! A well-formed scenario's text comes in, and the same tokens go out with new spaces and line breaks.
//!
//! Only what lies between tokens is rewritten, so nothing is renamed or reordered and every draw keeps its site.

mod align;
mod leaves;
mod measure;
mod page;
mod print;
mod separator;
#[cfg(test)]
mod tests;

use self::leaves::Leaf;
use super::{TokenKind, grammar, parse, tokens};
use crate::compiler::diagnostic::FileId;

/// The columns that a line may fill, not counting a comment at its end.
const WIDTH: usize = 120;
const INDENT: usize = 2;

/// `text` in the one layout, or `None` if it does not parse.
///
/// The result is read back before it is given out, since it is about to replace somebody's file. It is withheld if it
/// does not say the same, which also happens when it has outgrown the limit for a scenario.
pub fn format(text: &str) -> Option<String> {
    let written = read(text)?;
    let mut lines = print::lines(&written);
    align::align(&mut lines);

    let first_break = tokens(text).into_iter().find(|token| token.kind == TokenKind::Newline);
    let line_end = if first_break.is_some_and(|token| token.span.len() == 2) { "\r\n" } else { "\n" };
    let mut formatted = String::from(if text.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" });
    for line in &lines {
        formatted.extend([&line.code, line.comment.unwrap_or_default(), line_end]);
    }

    let again = read(&formatted)?;
    let says_the_same = written.len() == again.len() && written.iter().zip(&again).all(|(a, b)| a.says_the_same(b));
    says_the_same.then_some(formatted)
}

fn read(text: &str) -> Option<Vec<Leaf<'_>>> {
    // This also bounds the nesting, which the grammar alone does not.
    if !parse(text, FileId::default()).1.is_empty() {
        return None;
    }
    Some(leaves::of(text, grammar::parse_file(text).ok()?))
}
