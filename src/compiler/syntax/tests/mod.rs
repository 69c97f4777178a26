mod faults;
mod limits;
mod properties;
mod trees;

use super::ast::{Expr, ExprKind, File, Item, Literal, Spanned};
use super::build::Reader;
use super::outline::Outline;
use super::{parse, parse_expression};
use crate::compiler::diagnostic::{Diagnostic, FileId};

/// Uses every form of the language once.
const TOUR: &str = include_str!("tour.pol");

/// The tree of a valid file, which reading it entry by entry must give as well.
#[track_caller]
fn tree(text: &str) -> File {
    let (file, faults) = parse(text, FileId(0));
    assert_eq!(faults, [], "in {text:?}");
    let reader = Reader::new(Outline::new(text, FileId(0)));
    assert!(reader.file_by_entries::<Spanned<Item>>() == file.items, "the entries of {text:?} give another tree");
    assert_eq!(reader.into_faults(), [], "in the entries of {text:?}");
    file
}

fn faults(text: &str) -> Vec<Diagnostic> {
    parse(text, FileId(0)).1
}

fn codes(text: &str) -> Vec<&'static str> {
    faults(text).iter().map(|fault| fault.code.id).collect()
}

#[track_caller]
fn expr(text: &str) -> Expr {
    parse_expression(text, FileId(0)).unwrap()
}

#[track_caller]
fn literal(text: &str) -> Literal {
    match expr(text).value {
        ExprKind::Literal(literal) => literal,
        other => panic!("{text} is {other:?}"),
    }
}
