//! The message for a bad row: its place, its cause, and the ways out.

use crate::compiler::plan::Plan;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::{Column, Type, labels_totals};
use crate::data::text::quote;
use crate::engine::BadRow;
use crate::error::Fault;
use crate::io::format::Chunk;

pub const GO_ON: &str = "to go on past such rows, use --on-bad-row pass or --on-bad-row skip";

pub fn fault(chunk: &dyn Chunk, plan: &Plan, bad: BadRow) -> Fault {
    let place = chunk.place(bad.row as usize);
    let Some(index) = bad.column else {
        return Fault::new(format!("{place}: this row is bad: {}", chunk.malformation(bad)))
            .help(format!("mend or remove the line; {GO_ON}"));
    };
    let (problem, way_out) = misfit(chunk, plan, bad.row as usize, index);
    Fault::new(format!("{place}: {problem}")).help(format!("{way_out}; {GO_ON}"))
}

/// What is wrong with a cell, and what to do about it.
pub fn misfit(chunk: &dyn Chunk, plan: &Plan, row: usize, index: usize) -> (String, String) {
    let (column, mut cell) = (&plan.columns[index], Vec::new());
    chunk.cell(row, index, &mut cell);
    let (name, text) = (quote(&column.name), String::from_utf8_lossy(&cell));
    if std::str::from_utf8(&cell).is_err() {
        (
            format!("{} in column {name} is not UTF-8", quote(&text)),
            "declare the encoding, as in `input { encoding \"latin1\" }`".to_owned(),
        )
    } else if plan.id == Some(index) && column.is_null(&cell) {
        (format!("the id in column {name} is null"), "fill it in, or remove the declaration `id`".to_owned())
    } else if crate::data::number::parse(&cell).is_some_and(|x| column.is_long_whole(x, &cell))
        && column.ty == Type::Float
    {
        let declare = |ty: &str| format!("`schema {{ {}: {ty} }}`", column_source(&column.name));
        (
            format!("{} in column {name} has more digits than a float, unlike the cells at the start", quote(&text)),
            format!("declare {} to keep them, or {} to round them", declare("int"), declare("float")),
        )
    } else {
        (format!("{} in column {name} is not {}", quote(&text), expected(column)), way_out(column, &text))
    }
}

fn expected(column: &Column) -> String {
    let origin = if column.declared { "as the schema declares" } else { "like the cells at the start of the input" };
    match (column.ty, column.time_pattern()) {
        (Type::Time, Some(pattern)) => format!("a time in the format {}, {origin}", text_source(pattern)),
        (Type::Time, None) => format!("an ISO time, {origin}"),
        (Type::Int, _) => format!("a whole number, {origin}"),
        (Type::Float, _) => format!("a number, {origin}"),
        (ty, _) => format!("a {ty}, {origin}"),
    }
}

fn way_out(column: &Column, text: &str) -> String {
    let declare = |ty: &str| format!("`schema {{ {}: {ty} }}`", column_source(&column.name));
    let is_number = |text: &str| crate::data::number::parse(text.as_bytes()).is_some();
    match column.ty {
        Type::Int if is_number(text) => format!("declare {}", declare("float")),
        Type::Int | Type::Float if is_number(text) => {
            "declare the decimal mark with `input { decimal \".\" }`".to_owned()
        }
        Type::Int | Type::Float if is_number(&text.replace(',', ".")) => {
            "declare the decimal mark with `input { decimal \",\" }`".to_owned()
        }
        Type::Time if let Some(abbreviation) = crate::data::time::zone_abbreviation(text.as_bytes()) => {
            crate::data::table::zone_advice(&abbreviation)
        }
        Type::Time if text.contains(|c: char| c.is_ascii_digit()) => {
            format!("declare the format, as in {}", declare("time(\"%d/%m/%Y %H:%M\")"))
        }
        _ if labels_totals(text) => "if this row is totals, remove it".to_owned(),
        _ if text == column.name => "if this row is a second header, remove it".to_owned(),
        _ if text.len() > 40 => format!("declare {}", declare("text")),
        _ => format!(
            "if it stands for a missing value, add it to `input {{ nulls {} }}`, or else declare {}",
            text_source(text),
            declare("text")
        ),
    }
}
