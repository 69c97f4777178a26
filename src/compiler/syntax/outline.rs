//! The shape of a text as its tokens give it: which brackets pair up, and where entries begin.

use std::ops::Range;

use super::TokenKind as Kind;
use super::tokens::tokens;
use crate::compiler::diagnostic::{FileId, Span};

/// A token that is not space or comment.
pub struct Mark<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
    pub starts_line: bool,
    pub starts_entry: bool,
    /// The bracket that this one pairs with.
    pub partner: Option<usize>,
}

impl Mark<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn opens(&self) -> bool {
        matches!(self.kind, Kind::OpenParen | Kind::OpenBracket)
    }

    pub fn closes(&self) -> bool {
        matches!(self.kind, Kind::CloseParen | Kind::CloseBracket)
    }

    pub fn is_unpaired(&self) -> bool {
        let is_brace = matches!(self.kind, Kind::OpenBrace | Kind::CloseBrace);
        self.partner.is_none() && (self.opens() || self.closes() || is_brace)
    }

    pub fn is_operator(&self) -> bool {
        self.kind == Kind::Operator || matches!(self.text, "and" | "or" | "between" | "in" | "is")
    }

    pub fn ends_value(&self) -> bool {
        match self.kind {
            Kind::Word | Kind::Quoted | Kind::Variable | Kind::Context | Kind::Number | Kind::Time | Kind::Text => true,
            _ => self.closes() || matches!(self.text, "null" | "true" | "false" | "pi"),
        }
    }
}

/// Places in an outline are indices into `marks`.
pub struct Outline<'a> {
    pub text: &'a str,
    pub file: FileId,
    pub marks: Vec<Mark<'a>>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str, file: FileId) -> Self {
        let mut marks = Vec::new();
        let mut starts_line = true;
        for token in tokens(text) {
            match token.kind {
                Kind::Space | Kind::Comment => {}
                Kind::Newline => starts_line = true,
                kind => {
                    let (start, text) = (token.span.start, &text[token.span]);
                    marks.push(Mark { kind, text, start, starts_line, starts_entry: false, partner: None });
                    starts_line = false;
                }
            }
        }
        let mut outline = Self { text, file, marks };
        outline.pair_brackets();
        outline.find_entries();
        outline
    }

    pub fn all(&self) -> Range<usize> {
        0..self.marks.len()
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { file: self.file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn span_of(&self, mark: usize) -> Span {
        self.span(self.marks[mark].start..self.marks[mark].end())
    }

    /// What lies between the `{` at `open` and its `}`, or the end of the text.
    pub fn body(&self, open: usize) -> Range<usize> {
        open + 1..self.marks[open].partner.unwrap_or(self.marks.len())
    }

    /// The places in `range` that are in none of its bodies. A body's `{` stands for all of it.
    pub fn surface(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let mut next = range.start;
        std::iter::from_fn(move || {
            let at = Some(next).filter(|&at| at < range.end)?;
            next = if self.marks[at].kind == Kind::OpenBrace { self.body(at).end + 1 } else { at + 1 };
            Some(at)
        })
    }

    /// The entries of a file or a body, without the separators between them. None is empty.
    pub fn entries(&self, range: Range<usize>, commas_separate: bool) -> Vec<Range<usize>> {
        let mut entries = Vec::new();
        let (mut start, mut bracketed_until) = (range.start, 0);
        for at in self.surface(range.clone()) {
            let mark = &self.marks[at];
            bracketed_until = bracketed_until.max(mark.partner.unwrap_or(0));
            let is_comma = commas_separate && mark.kind == Kind::Comma && at > bracketed_until;
            let separates = is_comma || mark.kind == Kind::Semicolon;
            if separates || mark.starts_entry {
                entries.push(start..at);
                start = at + usize::from(separates);
            }
        }
        entries.push(start..range.end);
        entries.retain(|entry| !entry.is_empty());
        entries
    }

    fn pair_brackets(&mut self) {
        let (mut braces, mut brackets) = (Vec::new(), Vec::new());
        for at in self.all() {
            let kind = self.marks[at].kind;
            // No expression holds one of these, so a bracket that is still open here never closes.
            if matches!(kind, Kind::OpenBrace | Kind::CloseBrace | Kind::Semicolon) {
                brackets.clear();
            }
            let mut opener = None;
            match kind {
                Kind::OpenBrace => braces.push(at),
                Kind::OpenParen | Kind::OpenBracket => brackets.push(at),
                Kind::CloseBrace => opener = braces.pop(),
                Kind::CloseParen | Kind::CloseBracket => opener = brackets.pop(),
                _ => {}
            }
            if let Some(opener) = opener {
                self.marks[opener].partner = Some(at);
                self.marks[at].partner = Some(opener);
            }
        }
    }

    fn find_entries(&mut self) {
        let mut bracketed_until = 0;
        for at in 1..self.marks.len() {
            let (before, mark) = (&self.marks[at - 1], &self.marks[at]);
            if before.opens() {
                bracketed_until = bracketed_until.max(before.partner.unwrap_or(at));
            }
            self.marks[at].starts_entry = match before.kind {
                Kind::Semicolon | Kind::OpenBrace => true,
                Kind::CloseBrace => mark.text != "else",
                _ if mark.kind == Kind::CloseBrace => true,
                _ => mark.starts_line && at > bracketed_until && !self.continues_line(at),
            };
        }
    }

    fn continues_line(&self, at: usize) -> bool {
        let before = &self.marks[at - 1];
        let has_left_side = at >= 2 && (self.marks[at - 2].ends_value() || self.marks[at - 2].text == "not");
        let is_label = self.marks.get(at + 1).is_some_and(|next| next.kind == Kind::Colon);
        matches!(self.marks[at].text, "and" | "or" | "else" | "on" | "for" | "until") && !is_label
            || matches!(before.kind, Kind::Comma | Kind::Colon | Kind::Assign | Kind::Arrow)
            || matches!(before.text, "&&" | "||")
            || before.is_operator() && has_left_side
    }
}
