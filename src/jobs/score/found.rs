//! What a detector found: `row[,column]` lines, or a mask.

use std::collections::{BTreeMap, HashSet};

use super::Cell;
use super::records::{self, Problem};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::formula::unguard;

#[derive(Default)]
pub struct Found {
    /// Also those of the cells.
    pub rows: HashSet<u64>,
    pub cells: HashSet<Cell>,
    pub has_columns: bool,
    /// How many rows it covers, if it is a mask.
    pub mask_length: Option<u64>,
    /// Each column that is named, and the first row that it is named for.
    pub columns: BTreeMap<String, u64>,
    /// How many `row` or `row,column` lines there are.
    pub lines: u64,
}

const LAYOUT: &str = "findings are `row` or `row,column` lines, or a mask whose header ends in `_any`";
pub const NO_SCORES: &str = "choose a threshold, and list only the rows that are over it";

/// Gives the row as the log counts it.
fn row_number(text: &str, first_row: u64) -> Result<u64, Problem> {
    let cause = match (text.parse::<u64>(), text.parse::<f64>()) {
        (Ok(row), _) if row >= first_row => return Ok((row - first_row).saturating_add(1)),
        (Ok(0), _) if first_row == 1 => {
            "rows count from 1. Pass --first-row 0 if yours count from 0, and put the line `_any` above a list of 0 and 1"
                .to_owned()
        }
        (Ok(_), _) => format!("rows count from {first_row}"),
        (_, Ok(_)) => format!("it looks like a score or a label. If so, {NO_SCORES}"),
        _ => format!("the output's data rows count from {first_row}"),
    };
    Err(format!("{} is not a row number; {cause}", quote(text)))
}

impl Found {
    pub fn read(origin: &Origin, first_row: u64) -> Result<Self, Fault> {
        let (mut found, mut mask_columns, mut is_first) = (Self::default(), None::<Vec<String>>, true);
        let read = records::each(origin.open(&InputHandle::default())?, |fields| {
            if fields.last().is_some_and(|last| last.ends_with('\n')) {
                return Err("a quote is not closed".to_owned());
            }
            let fields: Vec<&str> = fields.iter().map(|field| unguard(field.trim()).trim()).collect();
            let may_be_header = std::mem::take(&mut is_first);
            match (&mask_columns, fields.as_slice()) {
                (Some(columns), _) => return found.add_mask_line(columns, &fields),
                (None, [columns @ .., "_any"]) if may_be_header => {
                    mask_columns = Some(columns.iter().map(|&name| name.to_owned()).collect());
                    (found.has_columns, found.mask_length) = (!columns.is_empty(), Some(0));
                }
                (None, [first, ..]) if may_be_header && first.eq_ignore_ascii_case("row") => {
                    found.has_columns = fields.len() > 1;
                    if found.has_columns && !fields[1..].join(",").eq_ignore_ascii_case("column") {
                        let has_scores = fields.iter().any(|field| field.eq_ignore_ascii_case("score"));
                        let advice =
                            if has_scores { format!(". These are scores: {NO_SCORES}") } else { String::new() };
                        return Err(format!("the header must be `row` or `row,column`{advice}"));
                    }
                }
                (None, [row]) => found.add_line(row_number(row, first_row)?, ""),
                (None, [row, column]) => found.add_line(row_number(row, first_row)?, column),
                (None, _) => return Err(format!("this line has {} fields", fields.len())),
            }
            Ok(())
        });
        read.map_err(|fault| fault.help(LAYOUT))?;
        Ok(found)
    }

    /// 0 if there is none.
    pub fn last_row(&self) -> u64 {
        self.rows.iter().copied().max().unwrap_or(0)
    }

    fn add_line(&mut self, row: u64, column: &str) {
        self.lines += 1;
        self.rows.insert(row);
        if !column.is_empty() {
            self.add_cell(row, column);
        }
    }

    fn add_cell(&mut self, row: u64, column: &str) {
        self.has_columns = true;
        self.rows.insert(row);
        self.columns.entry(column.to_owned()).or_insert(row);
        self.cells.insert((row, column.to_owned()));
    }

    fn add_mask_line(&mut self, columns: &[String], marks: &[&str]) -> Result<(), Problem> {
        if marks.len() != columns.len() + 1 {
            return Err(format!("the header has {} fields, and this line {}", columns.len() + 1, marks.len()));
        }
        let row = *self.mask_length.insert(self.mask_length.unwrap_or(0) + 1);
        for (index, &mark) in marks.iter().enumerate() {
            match (mark, columns.get(index)) {
                ("0", _) => {}
                ("1", Some(column)) => self.add_cell(row, column),
                ("1", None) => _ = self.rows.insert(row),
                _ => return Err(format!("a mask holds 0 or 1, and this is {}", quote(mark))),
            }
        }
        Ok(())
    }
}
