//! From text to a syntax tree.
//!
//! pest alone decides whether a file is well formed. The tokens of logos serve around it: they bound the depth
//! before pest recurses, and cut a file that pest refused into entries, so that each fault is found on its own.

pub mod ast;
mod build;
mod codes;
mod depth;
mod explain;
mod format;
mod grammar;
pub mod keywords;
mod literal;
pub mod outline;
mod piece;
#[cfg(test)]
mod tests;
pub mod tokens;

pub use crate::data::source_text::{RESERVED, column_name, column_source, duration_source, text_source};
pub use codes::ALL as CODES;
pub use format::format;
pub use grammar::{Place, can_begin};
pub use tokens::{Token, TokenKind, tokens};

use self::build::{Loose, Reader};
use self::outline::Outline;
use super::diagnostic::{Diagnostic, FileId, Span};

/// The most bytes that one file may hold.
pub const MAX_BYTES: usize = 4 << 20;

/// Reads a scenario. With faults, the tree holds the entries that have none, and the faults are in file order.
pub fn parse(text: &str, file: FileId) -> (ast::File, Vec<Diagnostic>) {
    if let Err(fault) = check_size(text, file) {
        return (ast::File::default(), vec![fault]);
    }
    let reader = Reader::new(Outline::new(text, file));
    let items = reader.whole_file().unwrap_or_else(|| reader.broken_file());
    (ast::File { items }, reader.into_faults())
}

/// Reads declarations and bare steps. The steps become one `prepare` block called `steps`.
pub fn parse_steps(text: &str, file: FileId) -> (ast::File, Vec<Diagnostic>) {
    if let Err(fault) = check_size(text, file) {
        return (ast::File::default(), vec![fault]);
    }
    let reader = Reader::new(Outline::new(text, file));
    let (mut items, mut steps) = (Vec::new(), Vec::new());
    for entry in reader.file_by_entries() {
        match entry {
            Loose::Item(item) => items.push(item),
            Loose::Step(step) => steps.push(step),
        }
    }
    if !steps.is_empty() || !items.iter().any(|item| matches!(item.value, ast::Item::Prepare(_))) {
        let ends = steps.first().zip(steps.last());
        let span = ends.map_or(reader.outline.span(0..0), |(first, last)| first.span.to(last.span));
        let block = ast::Prepare { name: ast::Name { value: "steps".to_owned(), span }, steps };
        items.push(ast::Spanned { value: ast::Item::Prepare(block), span });
    }
    (ast::File { items }, reader.into_faults())
}

/// Reads one expression, such as the value in `--set rate=30%`.
pub fn parse_expression(text: &str, file: FileId) -> Result<ast::Expr, Diagnostic> {
    check_size(text, file)?;
    let reader = Reader::new(Outline::new(text, file));
    let expression = reader.expression();
    match reader.into_faults().into_iter().next() {
        Some(fault) => Err(fault),
        None => Ok(expression.expect("an expression is left out only for a fault")),
    }
}

/// The value of a text that is one literal.
pub fn parse_literal(text: &str) -> Option<ast::Literal> {
    parse_expression(text, FileId::default()).ok()?.literal().cloned()
}

fn check_size(text: &str, file: FileId) -> Result<(), Diagnostic> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("this file has {} bytes, over the limit of {} MiB", text.len(), MAX_BYTES >> 20);
    Err(Diagnostic::new(&codes::TOO_LARGE, Span { file, start: 0, end: 0 }, message)
        .help("check that this is the scenario and not the data"))
}
