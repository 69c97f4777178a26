//! A copy of a column of plain numbers, into which new ones are put.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, Float64Array, Int64Array};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, Buffer, NullBuffer, ScalarBuffer};
use arrow_schema::{ArrowError, DataType};

use crate::data::table::{Type, Word};
use crate::io::format::arrow::values::cast;

pub struct Numbers {
    ty: Type,
    words: Vec<Word>,
    /// A bit for each word.
    validity: Vec<u8>,
}

impl Numbers {
    /// `clean` has the type of the output.
    pub fn of(clean: &ArrayRef) -> Result<Self, ArrowError> {
        let ty = if clean.data_type().is_floating() { Type::Float } else { Type::Int };
        let words = match ty {
            Type::Float => cast(clean, &DataType::Float64)?.as_primitive::<Float64Type>().values().inner().clone(),
            _ => cast(clean, &DataType::Int64)?.as_primitive::<Int64Type>().values().inner().clone(),
        };
        let mut validity = BooleanBufferBuilder::new(clean.len());
        match clean.nulls() {
            Some(nulls) => validity.append_buffer(nulls.inner()),
            None => validity.append_n(clean.len(), true),
        }
        Ok(Self { ty, words: words.typed_data().to_vec(), validity: validity.as_slice().to_vec() })
    }

    /// Nulls come at random, so it has no branch on them.
    #[inline(always)]
    pub fn set(&mut self, row: usize, word: Word) {
        let is_valid = !self.ty.is_null(word);
        self.words[row] = if is_valid { word } else { 0 };
        let byte = &mut self.validity[row / 8];
        *byte = *byte & !(1 << (row % 8)) | u8::from(is_valid) << (row % 8);
    }

    pub fn set_null(&mut self, row: usize) {
        self.set(row, self.ty.null());
    }

    pub fn finish(self, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
        let rows = self.words.len();
        let nulls = NullBuffer::new(BooleanBuffer::new(Buffer::from_vec(self.validity), 0, rows));
        let (nulls, words) = (Some(nulls).filter(|nulls| nulls.null_count() > 0), Buffer::from_vec(self.words));
        let array: ArrayRef = match self.ty {
            Type::Float => Arc::new(Float64Array::new(ScalarBuffer::new(words, 0, rows), nulls)),
            _ => Arc::new(Int64Array::new(ScalarBuffer::new(words, 0, rows), nulls)),
        };
        cast(&array, data_type)
    }
}
