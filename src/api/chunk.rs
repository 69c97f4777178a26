//! Rows of values, as a chunk for an operator.

use std::sync::Arc;

use crate::compiler::plan::{Form, Plan};
use crate::data::table::{self, Column, NULL, Value, Word};
use crate::data::text::quote;
use crate::engine::pollute::CleanCells;
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::RowError;
use crate::runtime::Texts;

#[derive(Default)]
pub struct Values {
    pub rows: Vec<Vec<Value>>,
    pub columns: Arc<[Column]>,
    pub first_position: Word,
}

impl Values {
    /// Fails unless each row has a value for each column.
    pub fn chunk(
        rows: Vec<Vec<Value>>,
        columns: &Arc<[Column]>,
        first_position: Word,
    ) -> Result<Box<dyn Chunk>, Fault> {
        let chunk = Self { rows, columns: columns.clone(), first_position };
        let Some(row) = chunk.rows.iter().position(|row| row.len() != columns.len()) else {
            return Ok(Box::new(chunk));
        };
        let (place, values) = (chunk.place(row), chunk.rows[row].len());
        Err(Fault::new(format!("{place}: it has {values} values, and there are {} columns", columns.len())))
    }

    /// In terms of values, where a file's message speaks of cells and flags.
    pub fn explain(&self, error: RowError, plan: &Plan) -> Fault {
        let RowError::Bad(BadRow { row, column: Some(index) }) = error else { return error.into_fault(self, plan) };
        let (place, value, column) = (self.place(row as usize), &self.rows[row as usize][index], &self.columns[index]);
        if value.fits(column) {
            return Fault::new(format!("{place}: its id is null"));
        }
        let (value, name) = (quote(&format!("{value:?}")), quote(&column.name));
        Fault::new(format!("{place}: {value} does not fit the {} column {name}", column.ty))
    }
}

impl Chunk for Values {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    /// A value that does not fit is null, and makes its row bad.
    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
            let column = &self.columns[input.column];
            for (row, word) in words.iter_mut().enumerate() {
                *word = match (input.form, word_in(&self.rows[row][input.column], column, &mut batch.texts)) {
                    (Form::Unused, _) => NULL,
                    (Form::Spelling, word) => spelling(&self.rows[row][input.column], column, word, &mut batch.texts),
                    (_, Some(word)) => word,
                    (Form::ValueOrNull, None) => column.ty.null(),
                    (Form::Value, None) => {
                        batch.bad.push(BadRow { row: row as u32, column: Some(input.column) });
                        column.ty.null()
                    }
                };
            }
        }
    }

    fn place(&self, row: usize) -> String {
        format!("row {}", self.first_position + row as Word)
    }

    fn malformation(&self, _: BadRow) -> String {
        unreachable!("a row of another width is refused before it is read")
    }
}

/// A value has a spelling only if its word does not tell it from others.
fn spelling(value: &Value, column: &Column, word: Option<Word>, texts: &mut Texts) -> Word {
    let text = match value {
        Value::Text(text) if column.ty != table::Type::Text => Some(text.clone().into_bytes()),
        Value::Int(_) if column.ty == table::Type::Float => value.numeral(),
        Value::Int(_) | Value::Float(_) if word.is_none() => value.numeral(),
        _ => None,
    };
    let has_identity = |text: &Vec<u8>| column.identity(word.unwrap_or(column.ty.null()), text).is_some();
    text.filter(has_identity).map_or(NULL, |text| texts.add_bytes(&text))
}

fn word_in(value: &Value, column: &Column, texts: &mut Texts) -> Option<Word> {
    match value {
        Value::Text(text) if column.ty == table::Type::Text => {
            Some(if !text.is_empty() && column.is_null(text.as_bytes()) { NULL } else { texts.add(text) })
        }
        _ => value.word_in(column),
    }
}

impl CleanCells for Values {
    fn has_spellings(&self) -> bool {
        false
    }

    fn is_spelled(&self, row: usize, column: usize) -> bool {
        matches!(self.rows[row][column], Value::Text(_))
    }

    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        let (value, column) = (&self.rows[row][column], &self.columns[column]);
        match (value, value.word(column.ty)) {
            (Value::Text(text), _) => out.extend_from_slice(text.as_bytes()),
            // Whatever `float(n)` says of changed values.
            _ if let Some(numeral) = value.numeral() => out.extend(numeral),
            (_, Some(word)) if !column.ty.is_null(word) => column.write(word, b"", out),
            _ => {}
        }
    }
}
