//! Reads a file whole if pest accepts it, and else entry by entry, so that one fault hides no other.

use std::cell::RefCell;
use std::ops::Range;

use super::{Builder, Entry};
use crate::compiler::diagnostic::Diagnostic;
use crate::compiler::syntax::ast::{
    Branch, Design, Expr, InputEntry, Item, SchemaEntry, Spanned, Statement, Step, Stream, TestStep,
};
use crate::compiler::syntax::explain::Failure;
use crate::compiler::syntax::outline::Outline;
use crate::compiler::syntax::piece::Piece;
use crate::compiler::syntax::tokens::is_line_break;
use crate::compiler::syntax::{Place, TokenKind, codes, depth, grammar};

pub struct Reader<'a> {
    pub outline: Outline<'a>,
    faults: RefCell<Vec<Diagnostic>>,
}

impl<'a> Reader<'a> {
    pub fn new(outline: Outline<'a>) -> Self {
        Self { outline, faults: RefCell::default() }
    }

    pub fn report(&self, fault: Diagnostic) {
        self.faults.borrow_mut().push(fault);
    }

    pub fn into_faults(self) -> Vec<Diagnostic> {
        let mut faults = self.faults.into_inner();
        faults.sort_by_key(|fault| fault.span.start);
        faults
    }

    pub fn whole_file(&self) -> Option<Vec<Spanned<Item>>> {
        // The outline bounds pest's depth only where the two see the same brackets.
        if self.outline.marks.iter().any(|mark| mark.is_unpaired()) {
            return None;
        }
        depth::check(&self.outline, self.outline.all()).ok()?;
        let piece = Piece::whole(self.outline.text);
        let file = grammar::parse_file(&piece.text).ok()?;
        Some(Builder::new(self, &piece).entries(file))
    }

    /// Reads a file that pest refused. It always reports a fault, as only pest may accept a file.
    pub fn broken_file(&self) -> Vec<Spanned<Item>> {
        let items = self.file_by_entries();
        if self.faults.borrow().is_empty() {
            let message = "this file cannot be read as a whole, though each of its statements can";
            self.report(Diagnostic::new(&codes::UNEXPECTED, self.outline.span(0..0), message));
        }
        items
    }

    pub fn file_by_entries<T: Entry>(&self) -> Vec<T> {
        let mut entries = self.outline.entries(self.outline.all(), false);
        entries.retain(|entry| self.is_shallow(entry));
        self.entries(&entries, false)
    }

    pub fn expression(&self) -> Option<Expr> {
        let entries = self.outline.entries(self.outline.all(), false);
        let (span, message) = match entries.as_slice() {
            [entry] => return self.is_shallow(entry).then(|| self.entries(&entries, false).pop())?,
            [] => (self.outline.span(0..self.outline.text.len()), "expected a value, but found nothing"),
            [_, second, ..] => (self.outline.span_of(second.start), "expected one value, but more follows"),
        };
        self.report(Diagnostic::new(&codes::UNEXPECTED, span, message));
        None
    }

    /// Reads the body whose `{` is at `open`.
    pub fn body<T: Entry>(&self, open: usize) -> Vec<T> {
        let unclosed = self.outline.marks[open].partner.is_none();
        if unclosed {
            let fault =
                Diagnostic::new(&codes::UNCLOSED_BRACKET, self.outline.span_of(open), "this `{` is never closed");
            self.report(fault.help("add `}` where the block ends"));
        }
        self.entries(&self.outline.entries(self.outline.body(open), T::PLACE == Place::Schema), unclosed)
    }

    fn is_shallow(&self, entry: &Range<usize>) -> bool {
        depth::check(&self.outline, entry.clone()).map_err(|fault| self.report(fault)).is_ok()
    }

    fn entries<T: Entry>(&self, entries: &[Range<usize>], unclosed: bool) -> Vec<T> {
        let mut read = Vec::new();
        let mut entries = entries.iter().cloned().peekable();
        while let Some(mut entry) = entries.next() {
            let piece = Piece::entry(&self.outline, entry.clone());
            let error = match grammar::parse_entry(T::PLACE, &piece.text) {
                Ok(pair) => {
                    read.extend(Builder::new(self, &piece).entry(pair));
                    continue;
                }
                Err(error) => error,
            };
            // An unclosed body has swallowed the rest of the file, and what stands at the margin is hardly its own.
            if unclosed && self.outline.text[..self.outline.marks[entry.start].start].ends_with(is_line_break) {
                continue;
            }
            let failure = Failure::new(&self.outline, &piece, T::PLACE, entry.clone(), error);
            self.report(failure.explain());
            if failure.belongs_with_next_line() {
                entry.end = entries.next_if(|next| next.start == entry.end).map_or(entry.end, |next| next.end);
            }
            self.search_bodies(entry);
        }
        read
    }

    /// Reports the faults within the bodies of an entry that could not be read, going by its words.
    fn search_bodies(&self, entry: Range<usize>) {
        let marks = &self.outline.marks;
        let is_named = marks.get(entry.start + 1).is_some_and(|mark| mark.kind == TokenKind::Colon);
        let mut head = if is_named { "" } else { marks[entry.start].text };
        for at in self.outline.surface(entry) {
            match (marks[at].text, head) {
                ("one", _) if marks.get(at + 1).is_some_and(|next| matches!(next.text, "of" | "{")) => head = "one",
                ("{", "schema") => drop(self.body::<SchemaEntry>(at)),
                ("{", "input") => drop(self.body::<InputEntry>(at)),
                ("{", "test") => drop(self.body::<Spanned<TestStep>>(at)),
                ("{", "split") => drop(self.body::<Stream>(at)),
                ("{", "prepare") => drop(self.body::<Step>(at)),
                ("{", "experiment") => drop(self.body::<Spanned<Design>>(at)),
                ("{", "one") => drop(self.body::<Branch>(at)),
                // A lone word before `{` may be a misspelt `schema`, whose entries are no statements.
                ("{", _) if at > 0 && marks[at - 1].kind == TokenKind::Word && marks[at - 1].text == head => {}
                ("{", _) => drop(self.body::<Statement>(at)),
                _ => {}
            }
        }
    }
}
