//! The copies that an input holds by itself, of which no lineage tells.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::data::table::{Column, NULL, Type, Word};
use crate::engine::repair::Row;

/// Among fewer values, rows are equal by chance.
const LEAST_VALUES: usize = 100;

/// For each row, the position of the first that holds the same tuple.
///
/// A tuple goes by its key and event time, or else by all its cells. Either counts only where it tells the rows apart:
/// in a table of few values, equal rows are separate observations, as they are in a series that is forecast.
pub fn originals(columns: &[Column], rows: &[Row], is_series: bool) -> Vec<Word> {
    let kept = rows.iter().filter(|row| row.is_kept()).count();
    let tells_apart = |values: usize| values >= LEAST_VALUES.max(kept / 3);
    let (by_time, times) = firsts(rows, |row| (row.time != NULL).then_some((row.key, row.time)));
    if tells_apart(times) {
        return by_time;
    }
    let value = |row, column: usize| value(row, column, columns[column].ty);
    let all = || 0..columns.len();
    let has_mark = !is_series && all().any(|column| tells_apart(firsts(rows, |row| Some(value(row, column))).1));
    firsts(rows, |row| has_mark.then(|| all().map(|column| value(row, column)).collect::<Vec<_>>())).0
}

fn value(row: &Row, column: usize, ty: Type) -> (Word, &[u8]) {
    (row.word(column), if ty == Type::Text { row.spelling(row.cell(column)) } else { b"" })
}

/// The position of the first row with each row's identity, and the count of identities. A row without one is its own.
fn firsts<'a, I: Eq + Hash>(rows: &'a [Row], identity: impl Fn(&'a Row) -> Option<I>) -> (Vec<Word>, usize) {
    let mut seen = HashMap::new();
    let first = |row: &'a Row| {
        let identity = row.is_kept().then(|| identity(row)).flatten();
        identity.map_or(row.position, |identity| *seen.entry(identity).or_insert(row.position))
    };
    (rows.iter().map(first).collect(), seen.len())
}
