//! What a detector found: `row[,column]` lines, a column of 0 and 1, or a mask.

use std::collections::{BTreeMap, HashSet};

use super::records::{self, Problem};
use super::truth::Cell;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::formula::unguard;

#[derive(Default)]
pub struct Found {
    pub name: String,
    /// Also those of the cells.
    pub rows: HashSet<u64>,
    pub cells: HashSet<Cell>,
    pub has_columns: bool,
    /// How many rows it covers, if it has a line for each.
    pub mask_length: Option<u64>,
    /// Each column that is named, and the first row that it is named for.
    pub columns: BTreeMap<String, u64>,
    /// How many `row` or `row,column` lines there are.
    pub lines: u64,
}

enum Layout {
    List,
    /// With the columns, and whether a mark for the whole row follows them. A column of 0 and 1 has only that.
    Mask(Vec<String>, bool),
    /// Each row's number, and its 0 or 1.
    Numbered,
}

const LAYOUT: &str = "findings are `row` or `row,column` lines, a column of 0 and 1, or a mask with such a column for each of the data's";
pub const NO_SCORES: &str = "pass them as --scores, or choose a threshold and list only the rows that are over it";

/// Gives the row as the log counts it.
fn row_number(text: &str, first_row: u64) -> Result<u64, Problem> {
    let cause = match (text.parse::<u64>(), text.parse::<f64>()) {
        (Ok(row), _) if row >= first_row => return Ok((row - first_row).saturating_add(1)),
        (Ok(0), _) if first_row == 1 => "rows count from 1. Pass --first-row 0 if yours count from 0".to_owned(),
        (Ok(_), _) => format!("rows count from {first_row}"),
        (_, Ok(_)) => format!("it looks like a score or a label. If so, {NO_SCORES}"),
        _ => format!("the output's data rows count from {first_row}"),
    };
    Err(format!("{} is not a row number; {cause}", quote(text)))
}

fn flag(text: &str) -> Option<bool> {
    match text.parse::<f64>() {
        Ok(number) => (number == 0.0 || number == 1.0).then_some(number == 1.0),
        Err(_) => text.to_ascii_lowercase().parse().ok(),
    }
}

fn trimmed<'a>(fields: &[&'a str]) -> Vec<&'a str> {
    fields.iter().map(|field| unguard(field.trim()).trim()).collect()
}

impl Layout {
    /// With whether the first line is a header. It takes all lines to tell flags from the numbers of rows.
    fn of(origin: &Origin, first_row: Option<u64>) -> Result<(Self, bool), Fault> {
        let (mut first, mut lines, mut flag_columns) = (None::<Vec<String>>, 0, usize::MAX);
        records::each(origin.open(&InputHandle::default())?, |fields| {
            let fields = trimmed(fields);
            let Some(first) = &first else {
                first = Some(fields.into_iter().map(str::to_owned).collect());
                return Ok(());
            };
            let flags = fields.iter().rev().take_while(|field| fields.len() == first.len() && flag(field).is_some());
            (lines, flag_columns) = (lines + 1, flag_columns.min(flags.count()));
            Ok(())
        })?;
        let (first, is_named) = (first.unwrap_or_default(), |field: &str, name| field.eq_ignore_ascii_case(name));
        let (has_flags, is_word) = (lines > 0 && flag_columns > 0, |field: &String| field.parse::<f64>().is_err());
        Ok(match first.as_slice() {
            [columns @ .., last] if last == "_any" => (Self::Mask(columns.to_vec(), true), true),
            // pandas writes an index without a name.
            [row, last] if has_flags && (is_named(row, "row") || row.is_empty()) && !is_named(last, "column") => {
                (Self::Numbered, true)
            }
            [row, ..] if is_named(row, "row") => (Self::List, true),
            // Counted from 0, the two lines `0` and `1` may well be rows.
            [only] if has_flags && flag(only).is_some() && (lines > 1 || first_row.is_none()) => {
                (Self::Mask(Vec::new(), true), false)
            }
            [only] if has_flags && is_word(only) => (Self::Mask(Vec::new(), true), true),
            names if has_flags && flag_columns == names.len() && names.iter().all(is_word) => {
                (Self::Mask(names.to_vec(), false), true)
            }
            _ => (Self::List, false),
        })
    }
}

impl Found {
    pub fn read(origin: &Origin, first_row: Option<u64>) -> Result<Self, Fault> {
        let input = origin.open(&InputHandle::default())?;
        let text = Origin::read_whole(if input.kind.is_lines() { input } else { records::as_csv(input)? })?;
        let (layout, mut is_header) = Layout::of(&text, first_row)?;
        let (mut found, first_row) = (Self { name: origin.name(), ..Self::default() }, first_row.unwrap_or(1));
        if let Layout::Mask(columns, _) = &layout {
            (found.has_columns, found.mask_length) = (!columns.is_empty(), Some(0));
        }
        let mut first_number = None;
        let read = records::each(text.open(&InputHandle::default())?, |fields| {
            if fields.last().is_some_and(|last| last.ends_with('\n')) {
                return Err("a quote is not closed".to_owned());
            }
            let fields = trimmed(fields);
            match (std::mem::take(&mut is_header), &layout, fields.as_slice()) {
                (true, Layout::List, [_, rest @ ..]) => found.expect_header(rest)?,
                (true, ..) => {}
                (_, Layout::Mask(columns, has_any), marks) => found.add_mask_line(columns, *has_any, marks)?,
                (_, Layout::Numbered, [row, mark]) => {
                    let row = row_number(row, 0)? - 1;
                    found.add_numbered_line(row.checked_sub(*first_number.get_or_insert(row.min(first_row))), mark)?;
                }
                (.., [row]) => found.add_line(row_number(row, first_row)?, ""),
                (.., [row, column]) => found.add_line(row_number(row, first_row)?, column),
                _ => return Err(format!("this line has {} fields", fields.len())),
            }
            Ok(())
        });
        read.map_err(|fault| fault.help(LAYOUT))?;
        Ok(found)
    }

    /// Takes what follows `row`.
    fn expect_header(&mut self, rest: &[&str]) -> Result<(), Problem> {
        self.has_columns = !rest.is_empty();
        if rest.is_empty() || rest.join(",").eq_ignore_ascii_case("column") {
            return Ok(());
        }
        let has_scores = rest.iter().any(|field| field.eq_ignore_ascii_case("score"));
        let advice = if has_scores { format!(". These are scores: {NO_SCORES}") } else { String::new() };
        Err(format!("the header must be `row` or `row,column`{advice}"))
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

    /// `index` counts from 0.
    fn add_numbered_line(&mut self, index: Option<u64>, mark: &str) -> Result<(), Problem> {
        if index != Some(self.mask_length.unwrap_or(0)) {
            return Err("a column of 0 and 1 has a line for each row, in order".to_owned());
        }
        self.add_mask_line(&[], true, &[mark])
    }

    fn add_mask_line(&mut self, columns: &[String], has_any: bool, marks: &[&str]) -> Result<(), Problem> {
        let fields = columns.len() + usize::from(has_any);
        if marks.len() != fields {
            return Err(format!("the header has {fields} fields, and this line {}", marks.len()));
        }
        let row = *self.mask_length.insert(self.mask_length.unwrap_or(0) + 1);
        for (index, &mark) in marks.iter().enumerate() {
            match (flag(mark), columns.get(index)) {
                (Some(false), _) => {}
                (Some(true), Some(column)) => self.add_cell(row, column),
                (Some(true), None) => _ = self.rows.insert(row),
                _ => return Err(format!("a mask holds 0 or 1, and this is {}", quote(mark))),
            }
        }
        Ok(())
    }
}
