//! The page of a built-in.

use super::Page;
use super::example::Example;
use crate::compiler::builtins::Builtin;
use crate::compiler::lower::Kind;
use crate::compiler::program::{Accepts, Fallback, Gives, Limits, Parameter, Takes, Traits};
use crate::data::table::Type;
use crate::data::text::listing;

const NOTES: [(Traits, &str); 6] = [
    (Traits::TIME, "It needs the event time."),
    (Traits::FIRST_PASS, "It needs a first pass over the input."),
    (Traits::COMPUTES, "Its result takes the column's resolution."),
    (Traits::ON_NULL_CELL, "It also acts on null cells."),
    (
        Traits::DRIFTS,
        "Where a file has one schema, it must fire on all rows of the file, or the output must be a folder.",
    ),
    (Traits::LINES_ONLY, "It needs output that is lines of text."),
];

pub fn describe(builtin: &Builtin, page: &mut Page) {
    page.heading(3, format!("`{}`", builtin.signature()));
    summarise(builtin, page);
    example(builtin).show(page);
}

/// What it does, and what it takes.
pub fn summarise(builtin: &Builtin, page: &mut Page) {
    page.paragraph(builtin.doc);
    let notes =
        NOTES.iter().filter(|(traits, _)| builtin.traits.intersects(*traits)).map(|(_, note)| format!(" {note}"));
    page.paragraph(&(kind(builtin.kind) + &notes.collect::<String>()));
    page.list(builtin.parameters.iter().map(parameter));
}

pub fn example(builtin: &Builtin) -> Example {
    Example { source: builtin.example.to_owned(), on_json: builtin.traits.intersects(Traits::DRIFTS) }
}

fn kind(kind: Kind) -> String {
    match kind {
        Kind::Function(Gives::Type(ty), _) => format!("A function that gives {ty}."),
        Kind::Function(Gives::Same, _) => "A function that gives the type of what it works on.".to_owned(),
        Kind::Tuple(_) => "An error on whole tuples.".to_owned(),
        Kind::Value(accepts, _) | Kind::Cell(accepts, _) | Kind::Joint(accepts, _) => match accepts {
            Accepts::Any => "An error on columns of any type.".to_owned(),
            Accepts::Only(types) => format!("An error on {} columns.", listing(types, "or")),
            Accepts::Alike => "An error on two or more columns of one type.".to_owned(),
            Accepts::TextFirst => "An error on two or more columns, the first of them text.".to_owned(),
        },
    }
}

pub fn parameter(parameter: &Parameter) -> String {
    let mut facts = vec![takes(parameter.takes)];
    facts.extend((parameter.limits != Limits::None).then(|| parameter.limits.to_string()));
    facts.extend(parameter.constant.then(|| "constant".to_owned()));
    facts.extend(parameter.repeats.then(|| "may repeat".to_owned()));
    facts.extend(match parameter.fallback {
        Fallback::Required => None,
        Fallback::Absent("") => Some("optional".to_owned()),
        Fallback::Absent(default) | Fallback::Value(default) => Some(format!("default `{default}`")),
    });
    format!("`{}`: {}", parameter.name, facts.join("; "))
}

fn takes(takes: Takes) -> String {
    let either = |types: &[Type]| if types.is_empty() { "any type".to_owned() } else { listing(types, "or") };
    match takes {
        Takes::Type(ty) => ty.to_string(),
        Takes::OneOf(types) | Takes::Same(types) => either(types),
        Takes::Column(types) => format!("a column of {}", either(types)),
        Takes::Amount => "a number, or on a time column a duration".to_owned(),
        Takes::Cell => "a value of the column's type".to_owned(),
        Takes::ListOfSame => "a list of values of one type".to_owned(),
        Takes::ListOfCells => "a list of values of the column's type".to_owned(),
        Takes::ListOfPoints => "a list of numbers, durations or times".to_owned(),
        Takes::ListOfFloats => "a list of numbers".to_owned(),
        Takes::Statement => "the name of a statement".to_owned(),
        Takes::Key => "a value of the key, or a list with one for each of its columns".to_owned(),
        Takes::Window => "a count of rows, or a duration".to_owned(),
    }
}
