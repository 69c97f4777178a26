//! Why pest refused an entry, in the user's terms.
//!
//! Each guess at a cause is a method that gives a diagnostic if the cause is evident. Most prove their guess by
//! handing pest the mended entry.

mod expected;
mod layout;
mod names;
mod recipe;
mod spelling;

use std::cmp::Ordering;
use std::ops::Range;

use super::Place;
use super::grammar::{self, ParseError};
use super::outline::{Mark, Outline};
use super::piece::Piece;
use crate::compiler::diagnostic::{Code, Diagnostic};
use crate::compiler::syntax::grammar::Rule;

pub struct Failure<'a> {
    outline: &'a Outline<'a>,
    piece: &'a Piece<'a>,
    place: Place,
    entry: Range<usize>,
    /// The token at which pest stopped, or the entry's end.
    at: usize,
    expected: Vec<Rule>,
}

impl<'a> Failure<'a> {
    pub fn new(outline: &'a Outline, piece: &'a Piece, place: Place, entry: Range<usize>, error: ParseError) -> Self {
        let offset = piece.in_file(error.offset);
        let at = entry.start + outline.marks[entry.clone()].partition_point(|mark| mark.end() <= offset);
        Self { outline, piece, place, entry, at, expected: error.expected }
    }

    pub fn explain(&self) -> Diagnostic {
        let guesses = [
            Self::out_of_stack,
            Self::unclosed_quote,
            Self::misplaced_declaration,
            Self::misplaced_step,
            Self::quoted_block_name,
            Self::broken_line,
            Self::else_without_block,
            Self::foreign_quotes,
            Self::foreign_operator,
            Self::misspelt_unit,
            Self::misspelt_number,
            Self::unpaired_bracket,
            Self::missing_sigil,
            Self::reserved_word,
            Self::missing_quotes,
            Self::missing_backticks,
            Self::malformed_literal,
        ];
        guesses.iter().find_map(|guess| guess(self)).unwrap_or_else(|| self.unexpected())
    }

    /// The token at `at`, if it is part of the entry.
    fn mark(&self, at: usize) -> Option<&'a Mark<'a>> {
        self.entry.contains(&at).then(|| &self.outline.marks[at])
    }

    fn found(&self) -> Option<&'a Mark<'a>> {
        self.mark(self.at)
    }

    fn before(&self, steps: usize) -> Option<&'a Mark<'a>> {
        self.mark(self.at.checked_sub(steps)?)
    }

    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    /// Whether `replacement` for these bytes lets pest read the entry, or at least get past the token after them.
    fn mends(&self, bytes: Range<usize>, replacement: &str) -> bool {
        self.reach(bytes, replacement).is_gt()
    }

    /// How far pest gets with `replacement` for these bytes, compared with the start of the token after them.
    fn reach(&self, bytes: Range<usize>, replacement: &str) -> Ordering {
        let text = &self.piece.text;
        let (before, after) = (&text[..self.piece.in_piece(bytes.start)], &text[self.piece.in_piece(bytes.end)..]);
        let mended = format!("{before}{replacement}{after}");
        match grammar::parse_entry(self.place, &mended) {
            Ok(_) => Ordering::Greater,
            Err(error) => error.offset.cmp(&(mended.len() - after.trim_start().len())),
        }
    }

    /// A diagnostic on these bytes with `replacement` as its fix, if that mends the entry.
    fn propose(
        &self,
        code: &'static Code,
        bytes: Range<usize>,
        replacement: &str,
        message: &str,
    ) -> Option<Diagnostic> {
        let span = self.outline.span(bytes.clone());
        self.mends(bytes, replacement).then(|| Diagnostic::new(code, span, message).fix(span, replacement))
    }
}
