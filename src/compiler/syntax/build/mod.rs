//! From pest's pairs to the syntax tree.
//!
//! Pairs come in, and the entries without faults go out. `recover` feeds it a file that pest refused, entry by entry.

mod expr;
mod item;
mod recipe;
mod recover;
mod statement;

use std::cell::Cell;

pub use recipe::Loose;
pub use recover::Reader;

use super::ast::{Name, Spanned};
use super::grammar::Pair;
use super::piece::Piece;
use super::{Place, literal};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::grammar::Rule;

/// What a file or a pair of braces holds a series of. A fault costs the tree the innermost entry around it.
pub trait Entry: Sized {
    const PLACE: Place;
    const RULE: Rule;

    fn build(builder: &Builder, pair: Pair) -> Self;
}

pub struct Builder<'a> {
    reader: &'a Reader<'a>,
    piece: &'a Piece<'a>,
    /// Whether the entry in hand has a fault. Building goes on with a stand-in, to find its other faults.
    has_fault: Cell<bool>,
}

impl<'a> Builder<'a> {
    pub fn new(reader: &'a Reader<'a>, piece: &'a Piece<'a>) -> Self {
        Self { reader, piece, has_fault: Cell::new(false) }
    }

    pub fn entry<T: Entry>(&self, pair: Pair) -> Option<T> {
        let outer = self.has_fault.replace(false);
        let entry = T::build(self, pair);
        (!self.has_fault.replace(outer)).then_some(entry)
    }

    pub fn entries<T: Entry>(&self, body: Pair) -> Vec<T> {
        if let Some(open) = self.piece.emptied_body(body.as_span().start()) {
            return self.reader.body(open);
        }
        let mut entries = Vec::new();
        for pair in children(&body, T::RULE) {
            entries.extend(self.entry(pair));
        }
        entries
    }

    fn report(&self, fault: Diagnostic) {
        self.has_fault.set(true);
        self.reader.report(fault);
    }

    fn or_report<T>(&self, read: Result<T, Diagnostic>, stand_in: T) -> T {
        read.map_err(|fault| self.report(fault)).unwrap_or(stand_in)
    }

    /// Up to the end of the last token: a pair's own span may take in the space and comments after it.
    fn span(&self, pair: &Pair) -> Span {
        let mut last = pair.clone();
        while let Some(inner) = last.clone().into_inner().next_back() {
            last = inner;
        }
        self.reader.outline.span(self.piece.in_file(pair.as_span().start())..self.piece.in_file(last.as_span().end()))
    }

    fn spanned<T>(&self, pair: &Pair, value: T) -> Spanned<T> {
        Spanned { value, span: self.span(pair) }
    }

    /// A word, column or string without its sigil or quotes.
    fn name(&self, pair: Pair) -> Name {
        let source = pair.as_str();
        let value = match pair.as_rule() {
            Rule::variable | Rule::context => source[1..].to_owned(),
            Rule::column if source.starts_with('`') => super::column_name(source),
            Rule::text => self.or_report(literal::text(source, self.span(&pair)), String::new()),
            Rule::long_text => literal::long_text(source),
            _ => source.to_owned(),
        };
        self.spanned(&pair, value)
    }
}

fn children<'i>(pair: &Pair<'i>, rule: Rule) -> impl Iterator<Item = Pair<'i>> + use<'i> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn optional<'i>(pair: &Pair<'i>, rule: Rule) -> Option<Pair<'i>> {
    children(pair, rule).next()
}

fn has(pair: &Pair, rule: Rule) -> bool {
    optional(pair, rule).is_some()
}

fn child<'i>(pair: &Pair<'i>, rule: Rule) -> Pair<'i> {
    optional(pair, rule).expect("the grammar requires this part")
}

fn first<'i>(pair: &Pair<'i>) -> Pair<'i> {
    pair.clone().into_inner().next().expect("the grammar requires a part")
}

fn last<'i>(pair: &Pair<'i>) -> Pair<'i> {
    pair.clone().into_inner().next_back().expect("the grammar requires a part")
}
