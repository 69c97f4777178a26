//! Cells on their way into an array: as bytes while rows are put in order, and then in a builder.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, LargeStringBuilder};
use arrow_array::types::{Float64Type, UInt64Type};
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field};

use super::columns::{Clock, of_values};
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Type, Word, float};
use crate::engine::pollute::Diff;
use crate::io::format::Ids;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    /// An int, a bool, a float's bits or a count of ticks.
    Word(Word),
    /// A text or a decimal.
    Bytes(&'a [u8]),
}

impl<'a> Value<'a> {
    /// A time as a clock counts it.
    pub fn of_time(instant: Word, column: &Column, clock: Clock) -> Option<Self> {
        clock.ticks(if clock.is_utc { instant } else { column.zone().wall(instant) }).map(Value::Word)
    }

    pub fn of_id(diff: &'a Diff) -> Self {
        diff.id.map_or(Value::Word(diff.position), |id| Value::Bytes(diff.get(id)))
    }

    /// A position is a number, and a declared id is the text of its cell.
    pub fn id_type(plan: &Plan) -> DataType {
        if plan.id.is_some() { DataType::Utf8 } else { DataType::Int64 }
    }

    #[inline]
    pub fn put(self, out: &mut Vec<u8>) {
        match self {
            Value::Null => out.push(0),
            Value::Word(word) => {
                out.push(1);
                out.extend_from_slice(&word.to_le_bytes());
            }
            Value::Bytes(bytes) => {
                out.push(2);
                out.extend_from_slice(&(bytes.len() as u64).to_le_bytes());
                out.extend_from_slice(bytes);
            }
        }
    }

    /// Takes what [`Value::put`] wrote.
    #[inline]
    pub fn take(bytes: &mut &'a [u8]) -> Self {
        let tag = *bytes.split_off_first().expect("a value follows");
        if tag == 0 {
            return Value::Null;
        }
        let (word, rest) = bytes.split_first_chunk().expect("a word follows its tag");
        let word = Word::from_le_bytes(*word);
        let (content, rest) = rest.split_at(if tag == 1 { 0 } else { word as usize });
        *bytes = rest;
        if tag == 1 { Value::Word(word) } else { Value::Bytes(content) }
    }
}

pub fn id_fields(plan: &Plan, ids: Ids) -> impl Iterator<Item = Field> {
    ids.names().iter().zip([Value::id_type(plan), DataType::Utf8]).map(|(name, ty)| Field::new(*name, ty, false))
}

#[inline]
pub fn put_ids(ids: Ids, lanes: &[String], diff: &Diff, out: &mut Vec<u8>) {
    if ids != Ids::None {
        Value::of_id(diff).put(out);
    }
    if ids == Ids::IdAndStream {
        Value::Bytes(lanes[diff.lane as usize].as_bytes()).put(out);
    }
}

/// Which type's words an Arrow type is built from; `Text` for one that is built from bytes.
pub fn built_from(data_type: &DataType) -> Type {
    match of_values(data_type) {
        DataType::Boolean => Type::Bool,
        number if number.is_integer() => Type::Int,
        number if number.is_floating() => Type::Float,
        other if Clock::of(other).is_some() => Type::Time,
        _ => Type::Text,
    }
}

/// Fails rather than make a null of what does not fit.
pub fn cast(array: &ArrayRef, to: &DataType) -> Result<ArrayRef, ArrowError> {
    if array.data_type() == to {
        return Ok(array.clone());
    }
    // Arrow packs no bools and no durations into a dictionary, but it can cast a dictionary's values.
    if let DataType::Dictionary(keys, values) = to
        && matches!(**values, DataType::Boolean | DataType::Duration(_))
        && !matches!(array.data_type(), DataType::Dictionary(..))
    {
        let numbers = DataType::Dictionary(keys.clone(), Box::new(DataType::Int64));
        return cast(&cast(array, &numbers)?, to);
    }
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
}

pub enum Builder {
    Words(Int64Builder),
    Texts(LargeStringBuilder),
}

impl Builder {
    pub fn new(data_type: &DataType) -> Self {
        match built_from(data_type) {
            Type::Text => Self::Texts(LargeStringBuilder::with_capacity(0, 0)),
            _ => Self::Words(Int64Builder::with_capacity(0)),
        }
    }

    #[inline]
    pub fn add(&mut self, value: Value<'_>) {
        match (self, value) {
            (Self::Words(words), Value::Word(word)) => words.append_value(word),
            (Self::Texts(texts), Value::Bytes(bytes)) => texts.append_value(String::from_utf8_lossy(bytes)),
            (Self::Words(words), _) => words.append_null(),
            (Self::Texts(texts), _) => texts.append_null(),
        }
    }

    pub fn finish(&mut self, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
        let array: ArrayRef = match (self, built_from(data_type)) {
            (Self::Texts(texts), _) => Arc::new(texts.finish()),
            (Self::Words(words), Type::Float) => Arc::new(words.finish().unary::<_, Float64Type>(float)),
            (Self::Words(words), Type::Bool) => Arc::new(BooleanArray::from_unary(&words.finish(), |word| word != 0)),
            (Self::Words(words), _) if *data_type == DataType::UInt64 => {
                Arc::new(words.finish().unary::<_, UInt64Type>(i64::cast_unsigned))
            }
            (Self::Words(words), _) => Arc::new(words.finish()),
        };
        cast(&array, data_type)
    }
}
