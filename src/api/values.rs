//! Rows of values, as an input of the engine.

use crate::compiler::plan::{Form, Plan};
use crate::data::number::write_float;
use crate::data::table::{self, Column, NULL, Word, bits, float};
use crate::data::text::quote;
use crate::data::time::{EARLIEST, LATEST};
use crate::engine::pollute::{Account, CleanCells, Shape, Touched};
use crate::engine::{BadRow, Batch, Stop};
use crate::error::Fault;
use crate::runtime::Texts;

/// The type of a column. Any cell may be null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    Int,
    Float,
    Bool,
    Text,
    Time,
}

/// One cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    Null,
    /// Also fits a `Float` column.
    Int(i64),
    /// NaN counts as null. A whole one also fits an `Int` column.
    Float(f64),
    Bool(bool),
    /// Also what `raw` and `reformat` leave in a column of any type.
    Text(String),
    /// Microseconds since 1970 in UTC.
    Time(i64),
}

impl From<Type> for table::Type {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Int => Self::Int,
            Type::Float => Self::Float,
            Type::Bool => Self::Bool,
            Type::Text => Self::Text,
            Type::Time => Self::Time,
        }
    }
}

impl Value {
    /// Nothing if it does not fit. A text's word is left to the caller.
    fn word(&self, ty: table::Type) -> Option<Word> {
        use table::Type as T;
        match (self, ty) {
            (Value::Null, _) => Some(ty.null()),
            (Value::Float(x), _) if x.is_nan() => Some(ty.null()),
            (&Value::Int(n), T::Int) => (n != NULL).then_some(n),
            (&Value::Int(n), T::Float) => Some(bits(n as f64)),
            (&Value::Float(x), T::Float) => x.is_finite().then_some(bits(x)),
            (&Value::Float(x), T::Int) => crate::data::number::to_int(x).filter(|&n| n as f64 == x),
            (&Value::Bool(truth), T::Bool) => Some(truth.into()),
            (&Value::Time(time), T::Time) => (EARLIEST..=LATEST).contains(&time).then_some(time),
            _ => None,
        }
    }

    /// The text of a number, with all its digits.
    pub(super) fn numeral(&self) -> Option<Vec<u8>> {
        let mut text = Vec::new();
        match *self {
            Value::Float(x) if x.is_finite() => write_float(x, &mut text),
            Value::Int(n) => text.extend_from_slice(itoa::Buffer::new().format(n).as_bytes()),
            _ => return None,
        }
        Some(text)
    }

    /// Whether a column can take it.
    pub(crate) fn fits(&self, column: &Column) -> bool {
        matches!((self, column.ty), (Value::Text(_), table::Type::Text)) || self.word_in(column).is_some()
    }

    /// Like `word`, with the column's null markers. A text is read if the schema gives the column its type.
    fn word_in(&self, column: &Column) -> Option<Word> {
        match *self {
            Value::Int(n) if column.is_marker(n as f64) => Some(column.ty.null()),
            Value::Float(x) if column.is_marker(x) => Some(column.ty.null()),
            Value::Text(ref text) if column.declared => column.read(text.as_bytes()),
            _ => self.word(column.ty),
        }
    }

    /// A row with the cells that its account has changed.
    pub(super) fn edited(mut values: Vec<Value>, account: &Account, columns: &[Column]) -> Vec<Value> {
        for cell in &account.cells {
            values[cell.column] = Value::changed(cell, account.get(cell.text), &columns[cell.column]);
        }
        values
    }

    pub(crate) fn changed(cell: &Touched, text: &[u8], column: &Column) -> Value {
        match (cell.shape, column.ty) {
            (Shape::Null | Shape::Absent, _) => Value::Null,
            // The value that the log and a text file show, not the one with more digits that the rules saw.
            (Shape::Value, table::Type::Float) => Value::Float(float(column.read_float(text).unwrap_or(cell.value))),
            (Shape::Value, table::Type::Int) => Value::Int(cell.value),
            (Shape::Value, table::Type::Bool) => Value::Bool(cell.value != 0),
            (Shape::Value, table::Type::Time) => Value::Time(cell.value),
            _ => Value::Text(String::from_utf8_lossy(text).into_owned()),
        }
    }
}

pub(super) struct Rows<'a> {
    pub rows: &'a [Vec<Value>],
    pub columns: &'a [Column],
    pub first_position: Word,
}

impl Rows<'_> {
    pub fn decode(&self, plan: &Plan, batch: &mut Batch) -> Result<(), Fault> {
        self.check_widths()?;
        batch.begin(plan, self.first_position, self.rows.len());
        self.read(plan, batch);
        if let Some(&BadRow { row, column: Some(index) }) = batch.bad.first() {
            let (value, column) = (quote(&format!("{:?}", self.rows[row as usize][index])), &self.columns[index]);
            let problem = format!("{value} does not fit the {} column {}", column.ty, quote(&column.name));
            return Err(self.at(row as usize, problem));
        }
        batch.settle(plan);
        batch.bad.first().map_or(Ok(()), |bad| Err(self.at(bad.row as usize, "its id is null".to_owned())))
    }

    pub fn check_widths(&self) -> Result<(), Fault> {
        let Some(row) = self.rows.iter().position(|row| row.len() != self.columns.len()) else { return Ok(()) };
        let (values, columns) = (self.rows[row].len(), self.columns.len());
        Err(self.at(row, format!("it has {values} values, and there are {columns} columns")))
    }

    /// Fills in the inputs of a batch that has begun. A value that does not fit is null there, and makes its row bad.
    pub fn read(&self, plan: &Plan, batch: &mut Batch) {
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

    pub fn place(&self, row: usize) -> String {
        format!("row {}", self.first_position + row as Word)
    }

    fn at(&self, row: usize, problem: String) -> Fault {
        Fault::new(format!("{}: {problem}", self.place(row)))
    }

    pub fn fault(&self, stop: Stop) -> Fault {
        self.at(stop.row, stop.problem.to_owned()).help(stop.help)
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

impl CleanCells for Rows<'_> {
    const HAS_NULL: bool = true;
    const HAS_SPELLINGS: bool = false;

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
