//! An array of any type, brought into one of the few forms that are read cell by cell.

mod json;

use std::hash::Hasher;

use arrow_array::builder::StringViewBuilder;
use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, StringViewArray, UInt64Array};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType};
use arrow_select::take::take;

use super::columns::{Clock, native, of_values};
use super::reshape::children;
use crate::data::number::{self, write_float};
use crate::data::time::{EARLIEST, Format, LATEST, Zone};

pub struct Cells {
    nulls: Option<NullBuffer>,
    pub values: Values,
    /// The rows that Arrow cannot show, in order, each with the cause. They are absent.
    unreadable: Vec<(usize, String)>,
}

pub enum Values {
    Int(ScalarBuffer<i64>),
    Float(ScalarBuffer<f64>),
    Bool(BooleanBuffer),
    Time(ScalarBuffer<i64>, Clock, Format),
    /// Numbers that a word might not hold exactly.
    Numeral(StringViewArray),
    Text(StringViewArray),
    Json(StringViewArray),
}

impl Cells {
    pub fn of(array: &ArrayRef) -> Result<Self, ArrowError> {
        let array = &converted(array, of_values(array.data_type()))?;
        let ints = || Ok::<_, ArrowError>(converted(array, &DataType::Int64)?.as_primitive::<Int64Type>().clone());
        let values = match array.data_type() {
            whole if whole.is_integer() => match ints()? {
                ints if ints.null_count() == array.null_count() => Values::Int(ints.values().clone()),
                _ => Values::Numeral(displayed(array)?),
            },
            DataType::Float64 => Values::Float(array.as_primitive::<Float64Type>().values().clone()),
            DataType::Float32 => Values::Float(
                array.as_primitive::<Float32Type>().values().iter().map(|&x| number::of_single(x)).collect(),
            ),
            DataType::Float16 => Values::Float(
                array.as_primitive::<Float16Type>().values().iter().map(|&x| number::of_half(x)).collect(),
            ),
            DataType::Boolean => Values::Bool(array.as_boolean().values().clone()),
            text if text.is_string() => Values::Text(converted(array, &DataType::Utf8View)?.as_string_view().clone()),
            decimal if decimal.is_numeric() && native(decimal).is_some() => Values::Numeral(displayed(array)?),
            other => match Clock::of(other) {
                Some(clock) => Values::Time(ints()?.values().clone(), clock, clock.format()),
                None if children(other).is_some() => Values::Json(json::texts(array)?),
                None => Values::Text(displayed(array)?),
            },
        };
        Ok(Self { nulls: array.logical_nulls(), values, unreadable: Vec::new() })
    }

    /// Like [`Cells::of`], but keeps the cause for each cell that fails, and reads the others.
    pub fn of_readable(array: &ArrayRef) -> Self {
        let cause = match Self::of(array) {
            Ok(cells) => return cells,
            Err(cause) => cause.to_string(),
        };
        let failure = |row: usize| Self::of(&array.slice(row, 1)).err().map(|cause| cause.to_string());
        let failures: Vec<_> = (0..array.len()).map(failure).collect();
        let readable: UInt64Array =
            (0..).zip(&failures).map(|(row, failure)| failure.is_none().then_some(row)).collect();
        let (cells, failures) = match take(array, &readable, None).and_then(|rest| Self::of(&rest)) {
            Ok(cells) => (cells, failures),
            Err(_) => (Self::absent(array.len()), vec![Some(cause); array.len()]),
        };
        let unreadable = failures.into_iter().enumerate().filter_map(|(row, cause)| Some((row, cause?))).collect();
        Self { unreadable, ..cells }
    }

    fn absent(rows: usize) -> Self {
        let values = Values::Text(StringViewArray::new_null(rows));
        Self { nulls: Some(NullBuffer::new_null(rows)), values, unreadable: Vec::new() }
    }

    pub fn unreadable_rows(&self) -> impl Iterator<Item = usize> {
        self.unreadable.iter().map(|(row, _)| *row)
    }

    /// Why Arrow cannot show a cell.
    #[inline]
    pub fn failure(&self, row: usize) -> Option<&str> {
        self.unreadable.binary_search_by_key(&row, |(row, _)| *row).ok().map(|at| self.unreadable[at].1.as_str())
    }

    /// Whether Arrow has no value here. It has one for NaN.
    #[inline]
    pub fn is_absent(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        self.is_absent(row) || matches!(&self.values, Values::Float(floats) if floats[row].is_nan())
    }

    /// Appends a text that loses nothing; none for a null.
    #[inline]
    pub fn write(&self, row: usize, out: &mut Vec<u8>) {
        match &self.values {
            _ if self.is_null(row) => {}
            Values::Int(ints) => out.extend_from_slice(itoa::Buffer::new().format(ints[row]).as_bytes()),
            Values::Float(floats) => write_float(floats[row], out),
            Values::Bool(bools) => out.extend_from_slice(if bools.value(row) { b"true" } else { b"false" }),
            Values::Time(ticks, clock, format) => write_time(ticks[row], *clock, format, out),
            Values::Numeral(texts) | Values::Text(texts) | Values::Json(texts) => {
                out.extend_from_slice(texts.value(row).as_bytes());
            }
        }
    }

    /// Cells that read differently hash differently.
    pub fn hash(&self, rows: usize, hasher: &mut impl Hasher) {
        self.absent_rows().for_each(|row| hasher.write_usize(row));
        match &self.values {
            Values::Int(words) | Values::Time(words, ..) => hasher.write(words.inner()),
            Values::Float(floats) => hasher.write(floats.inner()),
            _ => {
                let mut text = Vec::new();
                for row in 0..rows {
                    self.write(row, &mut text);
                    text.push(0xff);
                }
                hasher.write(&text);
            }
        }
    }

    pub fn absent_rows(&self) -> impl Iterator<Item = usize> {
        let absent = self.nulls.as_ref().filter(|nulls| nulls.null_count() > 0).map(|nulls| !nulls.inner());
        absent.map_or(Vec::new(), |absent| absent.set_indices().collect()).into_iter()
    }

    pub fn texts(&self, rows: usize) -> Result<StringViewArray, ArrowError> {
        texts(rows, |row, out| {
            self.write(row, out);
            Ok(!self.is_null(row))
        })
    }
}

/// Arrow's cast copies an array's description even if the type stays.
fn converted(array: &ArrayRef, to: &DataType) -> Result<ArrayRef, ArrowError> {
    if array.data_type() == to { Ok(array.clone()) } else { cast(array, to) }
}

/// An array of what `write` appends for each row, or of a null where it returns false.
pub fn texts(
    rows: usize,
    mut write: impl FnMut(usize, &mut Vec<u8>) -> Result<bool, ArrowError>,
) -> Result<StringViewArray, ArrowError> {
    let (mut texts, mut text) = (StringViewBuilder::with_capacity(rows), Vec::new());
    for row in 0..rows {
        text.clear();
        texts.append_option(write(row, &mut text)?.then(|| String::from_utf8_lossy(&text)));
    }
    Ok(texts.finish())
}

fn displayed(array: &ArrayRef) -> Result<StringViewArray, ArrowError> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::default())?;
    texts(array.len(), |row, out| {
        out.extend(formatter.value(row).try_to_string()?.bytes());
        Ok(true)
    })
}

pub fn write_time(ticks: i64, clock: Clock, format: &Format, out: &mut Vec<u8>) {
    let (micros, utc) = (clock.micros(ticks), Zone::default());
    if !(EARLIEST..=LATEST).contains(&micros) {
        out.extend_from_slice(itoa::Buffer::new().format(ticks).as_bytes());
    } else if clock.nanos_per_tick == 1 && ticks % 1000 != 0 {
        format.write(micros, b"2000-01-01T00:00:00.000000", &utc, out);
        out.extend(format!("{:03}{}", ticks.rem_euclid(1000), if clock.is_utc { "Z" } else { "" }).bytes());
    } else {
        format.write(micros, b"", &utc, out);
    }
}
