//! Types and styles from a sample of the input.
//!
//! Each column's name, sampled cells and declaration come in, and the typed columns go out.

mod nulls;
mod numbers;
mod times;

use std::net::Ipv4Addr;

use self::numbers::{FileMarks, NumberStats};
use super::notation::{Notation, Numeral};
use super::nulls::Nulls;
use super::{Column, Declared, InputSettings, Stray, Type, bools};
use crate::data::time::{self, Zone};

/// Whether a cell is a number or a time in any spelling that is inferred.
pub fn looks_typed(cell: &[u8]) -> bool {
    let is_time = || time::readings(cell).iter().flatten().any(|format| format.read(cell, &Zone::default()).is_some());
    Numeral::split(cell, b'.').is_some()
        || Numeral::split(cell, b',').is_some()
        || (cell.iter().any(u8::is_ascii_digit) && is_time())
}

/// The columns of an input. `sample` holds each column's cells, unquoted and unpadded, and `declared` its
/// entry in the schema. An input without a `delimiter` is one like JSON, whose own numbers have points.
pub fn infer(
    names: &[String],
    sample: &[Vec<&[u8]>],
    delimiter: Option<u8>,
    settings: &InputSettings,
    declared: &[Option<&Declared>],
    zone: &Zone,
) -> Vec<Column> {
    let nulls = Nulls::new(settings.nulls.as_deref());
    let is_null = |cell: &[u8]| cell.is_empty() || nulls.is_usual(cell) || nulls.is_listed(cell, Notation::PLAIN);
    let mut marks = FileMarks::new(settings.decimal, delimiter);
    let values_of = |index: usize| -> Vec<&[u8]> {
        sample.get(index).into_iter().flatten().copied().filter(|cell| !is_null(cell)).collect()
    };
    let entry_of = |index: usize| declared.get(index).copied().flatten();
    let mut drafts = Vec::with_capacity(names.len());
    for (index, name) in names.iter().enumerate() {
        let cells = values_of(index);
        let mut column = Column::typed(name, Type::Text, None, zone);
        let stats = match entry_of(index) {
            Some(declared) => learn_style(&mut column, declared, &cells, settings.decimal),
            None => learn_type(&mut column, &cells, settings.decimal),
        };
        times::learn_parts(&mut column, &cells);
        if column.stray.is_none() {
            marks.note(&stats);
        }
        drafts.push((column, stats));
    }
    // Only now is all the evidence on the decimal mark in.
    let finish = |(index, (mut column, stats)): (usize, (Column, NumberStats))| {
        marks.settle(&mut column, &stats);
        column.nulls = nulls.in_notation(column.notation);
        let has_strays = column.stray.as_ref().is_some_and(|stray| stray.ty == Type::Float);
        if has_strays {
            column.likely_doubt = column.doubt.take();
        }
        if column.may_round() || column.stray.is_some() {
            column.learn_fidelity(&values_of(index));
        }
        if column.ty.is_number() || column.empty || has_strays {
            column.learn_digits(&values_of(index), entry_of(index).is_some_and(|entry| !entry.follows_sample));
        }
        column
    };
    drafts.into_iter().enumerate().map(finish).collect()
}

/// Fills in a declared column, and gives the statistics of its numbers.
fn learn_style(column: &mut Column, declared: &Declared, cells: &[&[u8]], decimal: Option<u8>) -> NumberStats {
    column.declared = true;
    column.ty = declared.ty;
    column.decimals = declared.decimals;
    match declared.ty {
        Type::Int | Type::Float => return NumberStats::of(cells, decimal),
        Type::Time => times::learn_declared(column, declared.format.as_deref(), cells),
        Type::Bool => learn_bools(column, cells),
        _ => {}
    }
    NumberStats::default()
}

/// Fills in an undeclared column, and gives the statistics of its numbers.
fn learn_type(column: &mut Column, cells: &[&[u8]], decimal: Option<u8>) -> NumberStats {
    if cells.is_empty() {
        column.empty = true;
    } else if cells.iter().all(|cell| bools::is_evident(cell)) {
        column.ty = Type::Bool;
        learn_bools(column, cells);
    } else if !cells.iter().all(|cell| is_address(cell)) {
        let stats = NumberStats::of(cells, decimal);
        match stats.misfits() {
            _ if stats.has_codes => {}
            0 => {
                column.ty = Type::Float;
                return stats;
            }
            misfits if are_few(misfits, cells) => {
                column.stray = stats.first_misfit(cells).map(|cell| Stray::new(cell, Type::Float));
                return stats;
            }
            _ => times::learn_undeclared(column, cells),
        }
    }
    NumberStats::default()
}

/// `192.168.100.200` is not a number with thousands marks.
fn is_address(cell: &[u8]) -> bool {
    str::from_utf8(cell).is_ok_and(|text| text.parse::<Ipv4Addr>().is_ok())
}

fn learn_bools(column: &mut Column, cells: &[&[u8]]) {
    if let Some((_, pair)) = cells.iter().find_map(|cell| bools::read(cell)) {
        column.bools = pair;
    }
}

/// Whether the cells that do not fit a type are few enough to be strays in a column of that type.
fn are_few(misfits: usize, cells: &[&[u8]]) -> bool {
    misfits * 2 <= cells.len()
}

/// A cell as a message quotes it.
fn quoted(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).into_owned()
}
