//! From fields to words, for the columns in use and no others.

use std::ops::Range;
use std::sync::Arc;

use super::{Chunk, Content, content, unescape};
use crate::compiler::plan::{Form, Plan};
use crate::data::number::widest;
use crate::data::table::{Column, NULL, Type, Word, is_evident_bool};
use crate::engine::pollute::CleanCells;
use crate::engine::{BadRow, Batch, stretches_between};
use crate::error::Fault;
use crate::io::format::numbers::read_numbers;
use crate::io::format::{self, Envelopes, Stored};
use crate::runtime::Texts;

/// A chunk of a named input.
#[derive(Default)]
pub struct Rows {
    pub(super) chunk: Chunk,
    pub(super) name: Arc<str>,
    pub(super) is_of_last_input: bool,
    pub(super) envelopes: Envelopes,
}

impl Rows {
    /// Reads one column of some well-formed rows. `read_short` is tried first, on the word at the start of each field
    /// and its length; `read` gets the field's content and whether it was quoted.
    #[inline(never)]
    fn each_cell(
        &self,
        (column, rows): (usize, Range<usize>),
        words: &mut [Word],
        mut misfit: impl FnMut(usize) -> Word,
        read_short: impl Fn(u64, usize) -> Option<Word>,
        mut read: impl FnMut(&[u8], bool) -> Option<Word>,
    ) {
        let bytes = self.chunk.text.padded();
        for (index, (word, field)) in
            words[rows.clone()].iter_mut().zip(self.chunk.fields(rows.clone(), column)).enumerate()
        {
            let start = bytes[field.start..].first_chunk().map_or(0, |start| u64::from_le_bytes(*start));
            *word = read_short(start, field.end - field.start).unwrap_or_else(|| {
                let Content { inner, quoted, .. } = content(bytes, field);
                read(&bytes[inner], quoted).unwrap_or_else(|| misfit(rows.start + index))
            });
        }
    }

    fn numbers(
        &self,
        column: &Column,
        (index, rows): (usize, Range<usize>),
        words: &mut [Word],
        mut misfit: impl FnMut(usize) -> Word,
    ) {
        let (bytes, first) = (self.chunk.text.padded(), rows.start);
        let spans = |cells: Range<usize>| self.chunk.fields(first + cells.start..first + cells.end, index);
        read_numbers(column, (bytes, spans), &mut words[rows], |cell| {
            let text = &bytes[content(bytes, self.chunk.field(first + cell, index)).inner];
            column.read(text).unwrap_or_else(|| misfit(first + cell))
        });
    }
}

/// Before another input, the lines of a footer would turn into rows.
fn blank_lines(text: &[u8]) -> Vec<u8> {
    let (mut blanks, mut kept) = (Vec::new(), true);
    for line in text.split_inclusive(|byte| b"\r\n".contains(byte)) {
        kept = line.iter().all(|byte| b" \r\n".contains(byte)) && (kept || line != b"\n");
        blanks.extend_from_slice(if kept { line } else { b"" });
    }
    blanks
}

/// The text of a field of up to seven bytes of ASCII that are all above quotes and blanks.
#[inline(always)]
fn short_text(word: u64, length: usize) -> Option<Word> {
    let high_bits = u64::from_le_bytes([0x80; 8]) & !(u64::MAX << (8 * (length & 7)));
    let unusual = (word.wrapping_sub(u64::from_le_bytes([b'"' + 1; 8])) | word) & high_bits;
    (length < 8 && unusual == 0).then(|| Texts::short(word as Word, length))
}

/// A field's content as a text of the batch, if it is UTF-8.
#[inline]
fn text(cell: &[u8], quoted: bool, texts: &mut Texts) -> Option<Word> {
    if !cell.is_ascii() {
        std::str::from_utf8(cell).ok()?;
    }
    if quoted && cell.contains(&b'"') {
        let mut plain = Vec::new();
        unescape(cell, &mut plain);
        return Some(texts.add_bytes(&plain));
    }
    Some(texts.add_bytes(cell))
}

impl CleanCells for Rows {
    fn has_null(&self) -> bool {
        false
    }

    #[inline(always)]
    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        if self.chunk.malformation(row).is_some() {
            return;
        }
        let bytes = self.chunk.text.bytes();
        match content(bytes, self.chunk.field(row, column)) {
            Content { inner, quoted: true, .. } => unescape(&bytes[inner], out),
            Content { inner, .. } => format::copy::<16>(self.chunk.text.padded(), inner, out),
        }
    }
}

impl format::Chunk for Rows {
    fn rows(&self) -> usize {
        self.chunk.text.rows()
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        let malformed = &self.chunk.malformed;
        batch.bad.extend(malformed.iter().map(|&(row, _)| BadRow { row, column: None }));
        if self.chunk.has_gaps {
            let filler = |gap: &[u8]| if self.is_of_last_input { gap.to_vec() } else { blank_lines(gap) };
            let fillers = self.chunk.text.gaps().map(|(row, gap)| (row, filler(gap)));
            batch.fillers.extend(fillers.filter(|(_, filler)| !filler.is_empty()));
        }
        // A block of rows stays in the processor's first cache while one column after another is read from it.
        let block = (self.rows() * (12 << 10) / self.chunk.text.bytes().len().max(1)).max(16);
        let well_formed = stretches_between(malformed.iter().map(|&(row, _)| row as usize), self.rows());
        for rows in well_formed
            .into_iter()
            .flat_map(|rows| rows.clone().step_by(block).map(move |start| start..rows.end.min(start + block)))
        {
            for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
                let (index, column, rows, texts) =
                    (input.column, &plan.columns[input.column], rows.clone(), &mut batch.texts);
                let misfit = |row: usize| {
                    batch
                        .bad
                        .extend((input.form == Form::Value).then_some(BadRow { row: row as u32, column: Some(index) }));
                    if input.form == Form::Spelling { NULL } else { column.ty.null() }
                };
                let (cells, long) = ((index, rows), |_, _| None);
                match (input.form, column.ty) {
                    (Form::Unused, _) => {}
                    (Form::Spelling, _) => {
                        self.each_cell(cells, words, misfit, short_text, |cell, quoted| text(cell, quoted, texts))
                    }
                    (_, Type::Int | Type::Float) => self.numbers(column, cells, words, misfit),
                    (_, Type::Text) => {
                        // Keys and labels come in runs, and a repeat needs neither checks nor room of its own.
                        let mut last = (Vec::new(), false, NULL);
                        self.each_cell(cells, words, misfit, long, |cell, quoted| {
                            if (cell, quoted) != (last.0.as_slice(), last.1) {
                                let word = if column.is_null(cell) { NULL } else { text(cell, quoted, texts)? };
                                cell.clone_into(&mut last.0);
                                (last.1, last.2) = (quoted, word);
                            }
                            Some(last.2)
                        });
                    }
                    _ => self.each_cell(cells, words, misfit, long, |cell, _| column.read(cell)),
                }
            }
        }
    }

    fn shrink(&mut self) {
        self.chunk.shrink();
    }

    #[inline(always)]
    fn padded(&self) -> &[u8] {
        self.chunk.text.padded()
    }

    #[inline(always)]
    fn stretch(&self, rows: Range<usize>) -> Range<usize> {
        self.chunk.text.row(rows.start).start..self.chunk.text.row_end(rows.end - 1)
    }

    #[inline(always)]
    fn bare_cell(&self, row: usize, column: usize) -> Option<Range<usize>> {
        let cell = content(self.chunk.text.padded(), self.chunk.field(row, column));
        (!cell.quoted).then_some(cell.inner)
    }

    /// Its quotes make a cell a text, even one of digits.
    #[inline(always)]
    fn stored(&self, row: usize, column: usize) -> Stored {
        let (bytes, field) = (self.chunk.text.padded(), self.chunk.field(row, column));
        Stored::of_digits(bytes, field.clone()).unwrap_or_else(|| match content(bytes, field) {
            Content { inner, .. } if inner.is_empty() => Stored::Null,
            Content { quoted: true, .. } => Stored::Text,
            Content { inner, .. } if is_evident_bool(&bytes[inner.clone()]) => Stored::Bool,
            Content { inner, .. } if bytes[inner.end - 1].is_ascii_digit() => Stored::of_number(&bytes[inner]),
            _ => Stored::Text,
        })
    }

    fn stored_in_rows(&self, rows: Range<usize>, column: usize, out: &mut Vec<Stored>) {
        let (bytes, first) = (self.chunk.text.padded(), out.len());
        let start =
            |field: &Range<usize>| bytes[field.start..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
        let cells =
            Vec::from_iter(self.chunk.fields(rows.clone(), column).map(|field| [start(&field), field.len() as u64]));
        out.resize(first + cells.len(), Stored::Untyped);
        widest(
            #[inline(always)]
            || {
                for (stored, &[word, length]) in out[first..].iter_mut().zip(&cells) {
                    *stored = Stored::of_word(word, length);
                }
            },
        );
        for (stored, row) in out[first..].iter_mut().zip(rows).filter(|(stored, _)| **stored == Stored::Untyped) {
            *stored = self.stored(row, column);
        }
    }

    fn place(&self, row: usize) -> String {
        self.envelopes.place(row).unwrap_or_else(|| format!("{}:{}", self.name, self.chunk.line(row)))
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        let Some(cause) = self.chunk.malformation(row) else { return Ok(()) };
        Err(format::malformed(&self.place(row), &cause.to_string()))
    }

    fn envelopes(&self) -> Option<&Envelopes> {
        Some(&self.envelopes).filter(|envelopes| envelopes.count() > 0)
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.chunk.malformation(bad.row as usize).map(|cause| cause.to_string()).unwrap_or_default()
    }
}
