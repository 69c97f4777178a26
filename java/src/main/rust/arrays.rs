//! The cells of a request, which come row by row, as an array for each field.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, StringViewBuilder};
use arrow_array::types::{Date32Type, Float32Type, Float64Type, TimestampMicrosecondType, TimestampMillisecondType};
use arrow_array::{ArrayRef, BooleanArray};
use arrow_schema::{DataType, TimeUnit};
use polc::embed::keyed::{Cell, Worker};

use crate::wire::Reader;

pub struct Arrays(Vec<(usize, Builder)>);

enum Builder {
    Words(Int64Builder),
    Texts(StringViewBuilder),
}

impl Arrays {
    pub fn new(worker: &Worker, fields: &[usize], rows: usize) -> Self {
        let builder = |&field: &usize| match worker.data_type(field) {
            DataType::Utf8 => (field, Builder::Texts(StringViewBuilder::with_capacity(rows))),
            _ => (field, Builder::Words(Int64Builder::with_capacity(rows))),
        };
        Self(fields.iter().map(builder).collect())
    }

    #[inline]
    pub fn add_row(&mut self, request: &mut Reader<'_>) {
        for (_, builder) in &mut self.0 {
            match (builder, request.cell()) {
                (Builder::Words(words), Cell::Word(word)) => words.append_value(word),
                (Builder::Words(words), _) => words.append_null(),
                (Builder::Texts(texts), Cell::Bytes(text)) => {
                    texts.append_value(str::from_utf8(text).expect("Java writes UTF-8"))
                }
                (Builder::Texts(texts), _) => texts.append_null(),
            }
        }
    }

    /// One for each of `width` fields, if it was sent.
    pub fn finish(self, worker: &Worker, width: usize) -> Vec<Option<ArrayRef>> {
        let mut arrays = vec![None; width];
        for (field, builder) in self.0 {
            arrays[field] = Some(builder.finish(worker.data_type(field)));
        }
        arrays
    }
}

impl Builder {
    /// A float comes as the bits of a double, and a time in the ticks of its type. Any integer is read as a long.
    fn finish(self, data_type: &DataType) -> ArrayRef {
        let words = match self {
            Self::Texts(mut texts) => return Arc::new(texts.finish()),
            Self::Words(mut words) => words.finish(),
        };
        let float = |word: i64| f64::from_bits(word.cast_unsigned());
        match data_type {
            DataType::Float64 => Arc::new(words.unary::<_, Float64Type>(float)),
            DataType::Float32 => Arc::new(words.unary::<_, Float32Type>(|word| float(word) as f32)),
            DataType::Boolean => Arc::new(BooleanArray::from_unary(&words, |word| word != 0)),
            DataType::Date32 => {
                Arc::new(words.unary::<_, Date32Type>(|days| days.clamp(i32::MIN.into(), i32::MAX.into()) as i32))
            }
            DataType::Timestamp(TimeUnit::Millisecond, zone) => {
                Arc::new(words.reinterpret_cast::<TimestampMillisecondType>().with_timezone_opt(zone.clone()))
            }
            DataType::Timestamp(_, zone) => {
                Arc::new(words.reinterpret_cast::<TimestampMicrosecondType>().with_timezone_opt(zone.clone()))
            }
            _ => Arc::new(words),
        }
    }
}
