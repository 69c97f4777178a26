//! From values to words, for the columns in use and no others.

use std::ops::Range;

use super::lines::line_of;
use super::rewrite::Edits;
use super::rows::Rows;
use super::{Sort, array, value, walk};
use crate::compiler::plan::{Form, Plan};
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, NULL, Type, Word};
use crate::data::text::quote;
use crate::engine::pollute::{CleanCells, Diff};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::numbers::read_numbers;
use crate::io::format::{self, Chunk, Envelopes, LateValue, Stored};
use crate::runtime::Texts;

impl Rows {
    /// Reads one column. `read` gets the whole token.
    #[inline(never)]
    fn each_cell(
        &self,
        column: usize,
        words: &mut [Word],
        mut misfit: impl FnMut(usize) -> Word,
        mut read: impl FnMut(&[u8]) -> Option<Word>,
    ) {
        let bytes = self.lines.padded();
        for (row, word) in words.iter_mut().enumerate() {
            *word = read(&bytes[self.span(row, column)]).unwrap_or_else(|| misfit(row));
        }
    }

    fn numbers(
        &self,
        (index, column): (usize, &Column),
        words: &mut [Word],
        mut misfit: impl FnMut(usize) -> Word,
        mut read: impl FnMut(&[u8]) -> Option<Word>,
    ) {
        let (bytes, spans) = (self.lines.padded(), |rows: Range<usize>| rows.map(|row| self.span(row, index)));
        read_numbers(column, (bytes, spans), words, |row| {
            read(&bytes[self.span(row, index)]).unwrap_or_else(|| misfit(row))
        });
    }
}

/// A cell as a text of the batch, if it is UTF-8.
#[inline]
fn add_text(cell: &[u8], texts: &mut Texts) -> Option<Word> {
    (cell.is_ascii() || str::from_utf8(cell).is_ok()).then(|| texts.add_bytes(cell))
}

/// JSON has a null of its own, so an empty string is a text like any other.
#[inline]
fn is_null(column: &Column, token: &[u8], cell: &[u8]) -> bool {
    if cell.is_empty() && column.ty == Type::Text { Sort::of(token).is_none() } else { column.is_null(cell) }
}

impl CleanCells for Rows {
    fn has_cell(&self, row: usize, column: usize) -> bool {
        self.has_key(row, column)
    }

    fn has_room(&self, row: usize, column: usize) -> bool {
        self.has_key(row, column) || self.can_add(row, column)
    }

    #[inline]
    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        match self.token(row, column) {
            [b'n', ..] => {}
            [b'"', inner @ .., _] => value::unescape(inner, out),
            nested @ [b'[' | b'{', ..] if self.are_items => {
                out.extend_from_slice(nested);
                array::flatten(out, out.len() - nested.len());
            }
            _ => format::copy::<16>(self.lines.padded(), self.span(row, column), out),
        }
    }
}

impl Chunk for Rows {
    fn rows(&self) -> usize {
        self.lines.rows()
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        self.scan();
        batch.bad.extend(self.malformed.iter().map(|&(row, _)| BadRow { row: row as u32, column: None }));
        batch.fillers.extend(self.lines.gaps().map(|(row, gap)| (row, gap.to_vec())));
        let scratch = &mut Vec::new();
        for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
            let (index, column, texts) = (input.column, &plan.columns[input.column], &mut batch.texts);
            let misfit = |row: usize| {
                let bad = BadRow { row: row as u32, column: Some(index) };
                batch.bad.extend((input.form == Form::Value).then_some(bad));
                if input.form == Form::Spelling { NULL } else { column.ty.null() }
            };
            // JSON's own numbers have points, even among strings with decimal commas.
            let has_commas = column.decimal_mark() != b'.';
            let read = |token: &[u8]| {
                let is_foreign = has_commas && Sort::of(token) == Some(Sort::Number) && token.contains(&b'.');
                column.read(value::text(token, scratch)).filter(|_| !is_foreign)
            };
            match (input.form, column.ty) {
                (Form::Unused, _) => {}
                (Form::Spelling, _) => self.each_cell(index, words, misfit, |token| match Sort::of(token) {
                    None => Some(NULL),
                    Some(_) => add_text(value::text(token, scratch), texts),
                }),
                (_, Type::Text) => {
                    // Keys and labels come in runs, and a repeat needs neither checks nor room of its own.
                    let mut last = (Vec::new(), NULL);
                    self.each_cell(index, words, misfit, |token| {
                        if token != last.0 {
                            let cell = value::text(token, scratch);
                            last.1 = if is_null(column, token, cell) { NULL } else { add_text(cell, texts)? };
                            token.clone_into(&mut last.0);
                        }
                        Some(last.1)
                    });
                }
                (_, Type::Int | Type::Float) => self.numbers((index, column), words, misfit, read),
                _ => self.each_cell(index, words, misfit, read),
            }
        }
    }

    fn shrink(&mut self) {
        self.shrink_buffers();
    }

    fn place(&self, row: usize) -> String {
        self.envelopes.place(row).unwrap_or_else(|| format!("{}:{}", self.name, line_of(&self.lines, row)))
    }

    fn envelopes(&self) -> Option<&Envelopes> {
        Some(&self.envelopes).filter(|envelopes| envelopes.count() > 0)
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.cause(bad.row as usize).unwrap_or_default().to_owned()
    }

    fn beyond_cells(&self, row: usize) -> &[u8] {
        if self.has_stray(row) { self.lines.padded()[self.lines.row(row)].trim_ascii() } else { &[] }
    }

    fn late_values(&self, most_rows: usize) -> Vec<LateValue> {
        let (mut values, scratch) = (Vec::new(), &mut Vec::new());
        for &row in self.strays.iter().filter(|&&row| self.cause(row).is_none()).take(most_rows) {
            walk::late_values(&self.keys, self.lines.padded(), self.lines.row(row).start, &mut |path, token| {
                let ty = match Sort::of(token) {
                    Some(Sort::Number) => Type::Float,
                    Some(Sort::Bool) => Type::Bool,
                    _ => Type::Text,
                };
                values.push(LateValue { row, key: walk::dotted(path), text: value::text(token, scratch).to_vec(), ty });
            });
        }
        values
    }

    fn changed_array(&self, row: usize, column: usize, (diff, columns): (&Diff, &[Column]), out: &mut Vec<u8>) {
        let (sorts, start) = (self.keys.sorts(columns), out.len());
        Edits { rows: self, row, diff, sorts: &sorts }.rewrite_array(column, out);
        if self.are_items {
            array::flatten(out, start);
        }
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        if let Some(cause) = self.cause(row) {
            return Err(format::malformed(&self.place(row), cause));
        }
        let Some(path) = self.stray(row) else { return Ok(()) };
        let (place, key, column) = (self.place(row), quote(&path), column_source(&path));
        Err(Fault::new(format!(
            "{place}: the key {key} has no value in the first rows, so the output has no column for it"
        ))
        .help(format!("declare it, as in `schema {{ {column}: text }}`, or write JSON Lines")))
    }

    fn is_null(&self, row: usize, index: usize, column: &Column, cell: &[u8]) -> bool {
        is_null(column, self.token(row, index), cell)
    }

    #[inline(always)]
    fn stored(&self, row: usize, column: usize) -> Stored {
        let token = self.token(row, column);
        Stored::of_digits(self.lines.padded(), self.span(row, column)).unwrap_or_else(|| match Sort::of(token) {
            None if token.is_empty() => Stored::Absent,
            None => Stored::Null,
            Some(Sort::String) => Stored::Text,
            Some(Sort::Number) => Stored::of_number(token),
            Some(Sort::Bool) => Stored::Bool,
            Some(Sort::Nested) => Stored::Nested,
        })
    }

    fn is_json(&self, row: usize, index: usize) -> bool {
        Sort::of(self.token(row, index)) == Some(Sort::Nested)
    }

    #[inline(always)]
    fn padded(&self) -> &[u8] {
        self.lines.padded()
    }

    #[inline(always)]
    fn stretch(&self, rows: Range<usize>) -> Range<usize> {
        self.lines.row(rows.start).start..self.lines.row_end(rows.end - 1)
    }

    #[inline(always)]
    fn bare_cell(&self, row: usize, column: usize) -> Option<Range<usize>> {
        matches!(self.token(row, column), [b'-' | b'0'..=b'9', ..]).then(|| self.span(row, column))
    }
}
