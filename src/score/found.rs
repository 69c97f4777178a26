//! What a detector found: `row[,column]` lines, or a mask.

use std::collections::HashSet;

use super::Cell;
use super::records::{self, Problem, row_number};
use crate::fault::{Fault, quote};
use crate::io::{Origin, Tap};

#[derive(Default)]
pub struct Found {
    /// Also those of the cells.
    pub rows: HashSet<u64>,
    pub cells: HashSet<Cell>,
    pub has_columns: bool,
    /// How many rows it covers, if it is a mask.
    pub mask_length: Option<u64>,
}

impl Found {
    pub fn read(origin: &Origin) -> Result<Self, Fault> {
        let (mut found, mut mask_columns, mut is_first) = (Self::default(), None::<Vec<String>>, true);
        let read = records::each(origin.open(&Tap::default())?, |fields| {
            if fields.last().is_some_and(|last| last.ends_with('\n')) {
                return Err("a quote is not closed".to_owned());
            }
            let fields: Vec<&str> = fields.iter().map(|field| field.trim()).collect();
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
                        return Err("the header must be `row` or `row,column`".to_owned());
                    }
                }
                (None, [row] | [row, ""]) => _ = found.rows.insert(row_number(row)?),
                (None, [row, column]) => found.add_cell(row_number(row)?, column),
                (None, _) => return Err(format!("this line has {} fields", fields.len())),
            }
            Ok(())
        });
        read.map_err(|fault| {
            fault.help("findings are `row` or `row,column` lines, or a mask whose header ends in `_any`")
        })?;
        Ok(found)
    }

    fn add_cell(&mut self, row: u64, column: &str) {
        self.has_columns = true;
        self.rows.insert(row);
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
