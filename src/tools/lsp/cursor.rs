//! The place at which someone is typing.

use std::ops::Range;

use super::reading::{Reading, Role};
use crate::compiler::syntax::{Token, TokenKind as Kind, tokens};

/// A word that is no keyword and no built-in.
pub const STAND_IN: char = '_';

/// A text in which a plain word stands for the name that is being typed, or is yet to be. Its role tells what fits.
pub struct Cursor {
    pub text: String,
    /// The bytes of the original that a completion replaces.
    pub typed: Range<usize>,
    /// The string, number or comment that the cursor is in; then nothing stands in.
    pub within: Option<Kind>,
}

impl Cursor {
    pub fn new(source: &str, offset: usize) -> Self {
        let token = tokens(source).into_iter().find(|token| token.span.start < offset && offset <= token.span.end);
        let within = |kind, typed| Self { text: source.to_owned(), typed, within: Some(kind) };
        let typed = match token {
            Some(Token { kind, span }) => match (kind, &source[span.clone()]) {
                (Kind::Word | Kind::Reserved | Kind::Variable | Kind::Context | Kind::Quoted, _) => span,
                (Kind::Unknown, "$" | "@") => span,
                (Kind::Unclosed, name) if name.starts_with('`') => span.start..offset,
                (Kind::Text | Kind::Unclosed | Kind::Number | Kind::Time | Kind::Comment, _) => {
                    return within(kind, span);
                }
                _ => offset..offset,
            },
            None => offset..offset,
        };
        // The word that starts at the cursor is a different one, and so a space keeps them apart.
        let stand_in = if typed.is_empty() { format!("{STAND_IN} ") } else { STAND_IN.to_string().repeat(typed.len()) };
        Self { text: [&source[..typed.start], &stand_in, &source[typed.end..]].concat(), typed, within: None }
    }

    /// The mark of the stand-in or the literal; in a comment, the last one before it.
    pub fn mark(&self, reading: &Reading<'_>) -> Option<usize> {
        reading.marks.partition_point(|mark| mark.start <= self.typed.start).checked_sub(1)
    }
}

/// The call among whose arguments a mark stands.
pub struct Call<'a> {
    pub callee: usize,
    /// The name of each argument that is written, or nothing for one that goes by position.
    pub arguments: Vec<Option<&'a str>>,
    /// Which of them the mark is in, and the first mark of that one.
    pub current: usize,
    pub current_start: usize,
}

impl<'a> Reading<'a> {
    pub fn call_around(&self, at: usize) -> Option<Call<'a>> {
        let entry = &self.entry(at)?.marks;
        let mut open = Vec::new();
        for earlier in entry.start..at {
            match &self.marks[earlier] {
                mark if mark.opens() => open.push(earlier),
                mark if mark.closes() => drop(open.pop()),
                _ => {}
            }
        }
        let is_call =
            |&open: &usize| open > entry.start && self.marks[open].kind == Kind::OpenParen && self.is_callee(open - 1);
        let open = open.into_iter().rfind(is_call)?;
        let mut call = Call { callee: open - 1, arguments: vec![None], current: 0, current_start: open + 1 };
        let mut depth = 0_usize;
        for inner in open + 1..self.marks[open].partner.unwrap_or(entry.end).min(entry.end) {
            let (mark, last) = (&self.marks[inner], call.arguments.len() - 1);
            depth = (depth + usize::from(mark.opens())).saturating_sub(usize::from(mark.closes()));
            if depth == 0 && mark.kind == Kind::Comma {
                call.arguments.push(None);
                if inner <= at {
                    (call.current, call.current_start) = (last + 1, inner + 1);
                }
            } else if depth == 0 && self.roles[inner] == Role::Argument {
                call.arguments[last] = Some(mark.text);
            }
        }
        Some(call)
    }
}

impl Call<'_> {
    /// Whether an argument other than the current one gives the parameter with this index and name.
    pub fn gives(&self, index: usize, name: &str) -> bool {
        let mut others = self.arguments.iter().enumerate().filter(|&(position, _)| position != self.current);
        others.any(|(position, given)| given.map_or(position == index, |given| given == name))
    }
}
