//! A slice of a record batch as a chunk.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use super::Arrays;
use super::cells::{Cells, Values};
use super::columns::Leaf;
use super::reshape::descend;
use crate::compiler::plan::{Form, Plan};
use crate::data::number::{Exact, Short, widest};
use crate::data::table::{Column, NULL, Type, Word, bits};
use crate::data::text::quote;
use crate::data::time::{EARLIEST, LATEST};
use crate::engine::pollute::CleanCells;
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::runtime::Texts;

#[derive(Default)]
pub struct Rows {
    pub(super) arrays: Arrays,
    /// All rows in a form that can outlive the arrays, once one has been asked for.
    pub(super) packed: OnceCell<arrow_row::Rows>,
    /// How many rows have been packed one by one before that.
    pub(super) singles: Cell<usize>,
    leaves: Arc<[Leaf]>,
    /// Made when a column is first read.
    cells: Vec<OnceCell<Option<Cells>>>,
    name: Arc<str>,
    rows_before: u64,
}

impl Rows {
    pub(super) fn new(arrays: Arrays, leaves: &Arc<[Leaf]>, name: &Arc<str>, rows_before: u64) -> Self {
        let cells = leaves.iter().map(|_| OnceCell::new()).collect();
        Self {
            arrays,
            packed: OnceCell::new(),
            singles: Cell::new(0),
            leaves: leaves.clone(),
            cells,
            name: name.clone(),
            rows_before,
        }
    }

    /// The same rows with other fields.
    pub(super) fn with_arrays(&self, arrays: Arrays, leaves: &Arc<[Leaf]>) -> Self {
        Self::new(arrays, leaves, &self.name, self.rows_before)
    }

    /// Nothing if the column was not read.
    #[inline]
    pub(super) fn cells(&self, column: usize) -> Option<&Cells> {
        let make = || {
            let (field, path) = self.leaves[column].path.split_first()?;
            Some(Cells::of_readable(&descend(self.arrays.fields[*field].as_ref()?, path)))
        };
        self.cells[column].get_or_init(make).as_ref()
    }

    /// What is wrong with the first of a row's cells that cannot be read.
    fn failure(&self, row: usize) -> Option<String> {
        (0..self.leaves.len()).find_map(|column| {
            let cause = self.cells(column)?.failure(row)?;
            Some(format!("its value in column {} cannot be read: {cause}", quote(&self.leaves[column].name)))
        })
    }
}

/// Fills in the words of a column, and lists the rows whose cells do not fit it.
#[inline]
fn each(cells: &Cells, null: Word, words: &mut [Word], mut read: impl FnMut(usize) -> Option<Word>) -> Vec<u32> {
    let mut misfits = Vec::new();
    for (row, word) in words.iter_mut().enumerate() {
        *word = if cells.is_absent(row) { Some(null) } else { read(row) }.unwrap_or_else(|| {
            misfits.push(row as u32);
            null
        });
    }
    misfits
}

/// Copies a column of plain numbers as a whole. False if that may not do, as for an infinity or a marker.
fn copy_numbers(cells: &Cells, column: &Column, words: &mut [Word]) -> bool {
    #[inline(always)]
    fn all<T: Copy>(numbers: &[T], words: &mut [Word], read: impl Fn(T) -> (Word, bool)) -> bool {
        let mut misfits = 0_u64;
        for (word, &number) in words.iter_mut().zip(numbers) {
            let (value, fits) = read(number);
            *word = value;
            misfits |= u64::from(!fits);
        }
        misfits == 0
    }

    let (null, mut is_done) = (column.ty.null(), false);
    widest(
        #[inline(always)]
        || {
            is_done = match (&cells.values, column.ty) {
                _ if column.has_markers() => false,
                (Values::Int(ints), Type::Int) => all(ints, words, |int| (int, int != NULL)),
                (Values::Int(ints), Type::Float) => all(ints, words, |int| (bits(int as f64), true)),
                (Values::Float(floats), Type::Float) => {
                    all(floats, words, |x| (if x.is_nan() { null } else { bits(x) }, !x.is_infinite()))
                }
                // pandas makes floats of a column of ints that has gaps.
                (Values::Float(floats), Type::Int) => all(floats, words, |x| {
                    (
                        if x.is_nan() { NULL } else { x as Word },
                        x.is_nan() | ((x.abs() < Exact::LONG) & (x as Word as f64 == x)),
                    )
                }),
                _ => false,
            };
        },
    );
    if is_done {
        cells.absent_rows().for_each(|row| words[row] = null);
    }
    is_done
}

fn decode(cells: &Cells, column: &Column, words: &mut [Word]) -> Vec<u32> {
    if copy_numbers(cells, column, words) {
        return Vec::new();
    }
    let null = column.ty.null();
    let number = |x: f64, word: Word| if x.is_nan() || column.is_marker(x) { null } else { word };
    match (&cells.values, column.ty) {
        (Values::Int(ints), Type::Int) => {
            each(cells, null, words, |row| (ints[row] != NULL).then(|| number(ints[row] as f64, ints[row])))
        }
        (Values::Int(ints), Type::Float) => {
            each(cells, null, words, |row| Some(number(ints[row] as f64, bits(ints[row] as f64))))
        }
        (Values::Float(floats), Type::Float) => {
            each(cells, null, words, |row| (!floats[row].is_infinite()).then(|| number(floats[row], bits(floats[row]))))
        }
        (Values::Time(ticks, clock, _), Type::Time) => each(cells, null, words, |row| {
            let time = Some(clock.micros(ticks[row])).filter(|time| (EARLIEST..=LATEST).contains(time))?;
            Some(if clock.is_utc { time } else { column.zone().instant(time) })
        }),
        _ => {
            let mut text = Vec::new();
            each(cells, null, words, |row| {
                text.clear();
                cells.write(row, &mut text);
                column.read(&text)
            })
        }
    }
}

fn decode_texts(cells: &Cells, column: &Column, words: &mut [Word], texts: &mut Texts) {
    let (mut text, mut last) = (Vec::new(), (Vec::new(), NULL));
    let mut last_view = None;
    match &cells.values {
        Values::Float(floats) if column.ty == Type::Float && !column.has_markers() => {
            spell_shortly(floats, column.short().shortest(), words)
        }
        _ => words.fill(NULL),
    }
    for (row, word) in words.iter_mut().enumerate() {
        if cells.is_absent(row) {
            *word = NULL;
        }
        if cells.is_absent(row) || *word != NULL {
            continue;
        }
        if let Values::Text(array) = &cells.values {
            let view = Some(array.views()[row]);
            if std::mem::replace(&mut last_view, view) == view && last.1 != NULL {
                *word = last.1;
                continue;
            }
        }
        text.clear();
        cells.write(row, &mut text);
        if is_null(cells, row, column, &text) {
            last_view = None;
            continue;
        }
        // Keys and labels come in runs, and a repeat needs no room of its own.
        if last.1 == NULL || last.0 != text {
            last.1 = texts.add_bytes(&text);
            std::mem::swap(&mut last.0, &mut text);
        }
        *word = last.1;
    }
}

/// The word of each float's text, or null unless that is short enough to be held in it.
fn spell_shortly(floats: &[f64], short: Short, words: &mut [Word]) {
    widest(
        #[inline(always)]
        || {
            for (word, &x) in words.iter_mut().zip(floats) {
                let (text, length) = short.in_word(x);
                *word = if length < 8 { Texts::short(text as Word, length as usize & 7) } else { NULL };
            }
        },
    );
}

/// Unlike in delimited text, an empty text is a value.
fn is_null(cells: &Cells, row: usize, column: &Column, text: &[u8]) -> bool {
    cells.is_null(row) || ((column.ty != Type::Text || !text.is_empty()) && column.is_null(text))
}

impl CleanCells for Rows {
    fn has_spellings(&self) -> bool {
        false
    }

    #[inline]
    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        self.cells(column).into_iter().for_each(|cells| cells.write(row, out));
    }

    fn is_spelled(&self, row: usize, column: usize) -> bool {
        self.cells(column).is_some_and(|cells| match &cells.values {
            Values::Time(ticks, clock, _) => clock.nanos_per_tick == 1 && ticks[row] % 1000 != 0,
            values => matches!(values, Values::Text(_)),
        })
    }
}

impl Chunk for Rows {
    fn rows(&self) -> usize {
        self.arrays.rows
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
            let column = &plan.columns[input.column];
            // A cell that is copied or compared keeps all its digits by way of its spelling.
            let has_spelling = column.ty == Type::Float || (column.ty != Type::Text && !column.fidelity.is_lossless);
            let is_spelling = input.form == Form::Spelling && has_spelling;
            let is_value = matches!(input.form, Form::Value | Form::ValueOrNull);
            let cells = (is_value || is_spelling).then(|| self.cells(input.column));
            let Some(cells) = cells.flatten() else {
                words.fill(NULL);
                continue;
            };
            batch.bad.extend(cells.unreadable_rows().map(|row| BadRow { row: row as u32, column: None }));
            if is_spelling || column.ty == Type::Text {
                decode_texts(cells, column, words, &mut batch.texts);
                continue;
            }
            let misfits = decode(cells, column, words);
            if input.form == Form::Value {
                batch.bad.extend(misfits.into_iter().map(|row| BadRow { row, column: Some(input.column) }));
            }
        }
    }

    fn place(&self, row: usize) -> String {
        format!("{}, row {}", self.name, self.rows_before + row as u64 + 1)
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.failure(bad.row as usize).unwrap_or_default()
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        let Some(failure) = self.failure(row) else { return Ok(()) };
        let fault = Fault::new(format!("{}: this row cannot be converted, as {failure}", self.place(row)));
        Err(fault.help("write Parquet or Arrow, which copy the value as it is"))
    }

    fn is_null(&self, row: usize, index: usize, column: &Column, cell: &[u8]) -> bool {
        self.cells(index).is_none_or(|cells| is_null(cells, row, column, cell))
    }

    fn is_json(&self, _row: usize, index: usize) -> bool {
        self.cells(index).is_some_and(|cells| matches!(cells.values, Values::Json(_)))
    }
}
