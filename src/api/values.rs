//! The types of the API, and how its values fit columns.

use crate::data::number::write_float;
use crate::data::table::{self, Column, NULL, Value, Word, bits, float};
use crate::data::time::{EARLIEST, LATEST};
use crate::engine::pollute::{Diff, Shape, Touched};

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
    pub(super) fn word(&self, ty: table::Type) -> Option<Word> {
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
    pub(super) fn word_in(&self, column: &Column) -> Option<Word> {
        match *self {
            Value::Int(n) if column.is_marker(n as f64) => Some(column.ty.null()),
            Value::Float(x) if column.is_marker(x) => Some(column.ty.null()),
            Value::Text(ref text) if column.declared => column.read(text.as_bytes()),
            _ => self.word(column.ty),
        }
    }

    /// A row with the cells that its diff has changed.
    pub(super) fn edited(mut values: Vec<Value>, diff: &Diff, columns: &[Column]) -> Vec<Value> {
        for cell in &diff.cells {
            values[cell.column] = Value::changed(cell, diff.get(cell.text), &columns[cell.column]);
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
