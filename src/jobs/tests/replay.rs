//! The log, replayed on the clean input, gives the output, and the mask gives the differences.

use super::generate::{COLUMNS, Case};
use super::{Written, rows};
use crate::io::format::formula::without_guards;

struct Record {
    id: usize,
    row: Option<usize>,
    error: String,
    column: Option<usize>,
    before: String,
    after: String,
}

fn records(log: &str) -> Vec<Record> {
    let record = |mut fields: Vec<String>| {
        // A `key` may follow.
        fields.truncate(8);
        let [id, row, _stream, _rule, error, name, before, after] = fields.try_into().unwrap();
        let column = COLUMNS.iter().position(|column| column.0 == name);
        Record { id: id.parse().unwrap(), row: row.parse().ok(), error, column, before, after }
    };
    rows(&String::from_utf8(without_guards(log.as_bytes())).unwrap()).into_iter().map(record).collect()
}

/// `written` comes from a run with `--ids`.
pub fn check(case: &Case, written: &Written) {
    let (output, masks, records) = (case.input.format.read(&written.data), rows(&written.mask), records(&written.log));
    assert_eq!(masks.len(), output.len(), "the mask has a line for each row");
    assert!(records.iter().filter_map(|record| record.row).is_sorted(), "the log follows the output");
    for record in &records {
        assert_eq!(record.row.is_none(), record.error == "drop", "just a dropped tuple has no row");
        assert!(record.row <= Some(output.len()));
    }

    let mut accounted_for = vec![false; case.input.rows.len()];
    records.iter().for_each(|record| accounted_for[record.id - 1] = true);
    for ((row, fields), mask) in (1..).zip(&output).zip(&masks) {
        let own: Vec<_> = records.iter().filter(|record| record.row == Some(row)).collect();
        // In a row with the wrong number of fields no cell is taken for the declared id, but its `n` is still there.
        let is_nameless = fields[0].is_empty() && fields.len() != 2 + COLUMNS.len();
        let id: usize = fields[if is_nameless { 2 } else { 0 }].parse().unwrap();
        assert!(own.iter().all(|record| record.id == id), "row {row} and its records have one id");
        accounted_for[id - 1] = true;
        check_row(row, &case.input.rows[id - 1], &own, &fields[2..], mask);
    }
    assert!(case.input.has_bad_rows || !accounted_for.contains(&false), "a tuple vanished without a record");
}

fn check_row(row: usize, clean: &[String], records: &[&Record], output: &[String], mask: &[String]) {
    let mut cells = clean.to_vec();
    for record in records {
        let Some(column) = record.column else { continue };
        assert_eq!(record.before, cells[column], "`before` of {} in row {row}", record.error);
        assert_ne!(record.before, record.after, "{} changed nothing in row {row}", record.error);
        cells[column].clone_from(&record.after);
    }
    assert_eq!(mask[COLUMNS.len()] == "1", !records.is_empty(), "`_any` in row {row}");
    if records.iter().any(|record| record.error == "cut_line") {
        let (last, whole) = output.split_last().unwrap();
        assert!(cells.starts_with(whole) && cells[whole.len()].starts_with(last), "row {row}: {output:?} of {cells:?}");
        return;
    }
    assert_eq!(output, cells, "row {row}");
    for (column, marked) in mask[..COLUMNS.len()].iter().enumerate() {
        assert_eq!(marked == "1", clean.get(column) != cells.get(column), "the mask of column {column} in row {row}");
    }
}
