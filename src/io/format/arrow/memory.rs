//! Reads record batches from the caller's memory.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, Int64Array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::{Arrays, Source};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::{Batches, Returned};

/// A source gives no more rows at once, so that it soon notices a cancelled run.
const MOST_ROWS: usize = 1 << 16;

pub fn source(table: &Batches) -> Box<dyn Source> {
    Box::new(Reading::new(table.clone(), None))
}

struct Reading {
    table: Batches,
    /// For each field, and then for the index.
    is_wanted: Vec<bool>,
    batch: usize,
    offset: usize,
    rows_read: usize,
}

impl Reading {
    fn new(table: Batches, wanted: Option<&[usize]>) -> Self {
        let count = table.schema.fields().len() + usize::from(table.returned == Returned::EditedAndIndex);
        let mut is_wanted = vec![wanted.is_none(); count];
        wanted.into_iter().flatten().for_each(|&field| is_wanted[field] = true);
        Self { table, is_wanted, batch: 0, offset: 0, rows_read: 0 }
    }
}

impl Source for Reading {
    fn schema(&self) -> SchemaRef {
        let Batches { schema, returned, .. } = &self.table;
        let index =
            (*returned == Returned::EditedAndIndex).then(|| Arc::new(Field::new("_index", DataType::Int64, false)));
        let fields: Vec<_> = schema.fields().iter().cloned().chain(index).collect();
        Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()))
    }

    fn visible_fields(&self) -> usize {
        self.table.schema.fields().len()
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault> {
        self.table.cancel.check()?;
        let Some(batch) = self.table.batches.get(self.batch) else { return Ok(None) };
        let wanted = || self.is_wanted.iter().enumerate().map(|(field, is_wanted)| is_wanted.then_some(field));
        if self.offset == 0 && batch.num_rows() > 0 {
            for field in wanted().flatten().filter(|&field| field < batch.num_columns()) {
                validate(batch.schema_ref().field(field).name(), batch.column(field))?;
            }
        }
        let (first, rows) = (self.rows_read as i64, MOST_ROWS.min(batch.num_rows() - self.offset));
        let indices = || Arc::new(Int64Array::from_iter_values(first..first + rows as i64)) as ArrayRef;
        let array =
            |field: usize| batch.columns().get(field).map_or_else(indices, |array| array.slice(self.offset, rows));
        let fields = wanted().map(|field| field.map(array)).collect();
        (self.offset, self.rows_read) = (self.offset + rows, self.rows_read + rows);
        if self.offset == batch.num_rows() {
            (self.batch, self.offset) = (self.batch + 1, 0);
        }
        Ok(Some(Arrays { fields, rows }))
    }

    fn restrict(&mut self, fields: Option<&[usize]>, _: usize) -> bool {
        *self = Self::new(self.table.clone(), fields);
        true
    }
}

/// Arrow's C interface checks nothing, and Arrow then trusts offsets to be in bounds and text to be UTF-8.
pub fn validate(name: &str, array: &ArrayRef) -> Result<(), Fault> {
    let checked = match array.as_string_view_opt() {
        _ if array.data_type().is_primitive() => return Ok(()),
        Some(texts) => texts.views().chunks(VIEWS).enumerate().try_for_each(|(at, views)| {
            let is_plain = views.iter().fold(true, |all, &view| all & is_inline_ascii(view));
            if is_plain { Ok(()) } else { texts.slice(at * VIEWS, views.len()).to_data().validate_values() }
        }),
        None => array.to_data().validate_full(),
    };
    checked.map_err(|cause| {
        Fault::new(format!("the column {} is damaged: {cause}", quote(name)))
            .help("text must be UTF-8; decode the column, cast it to binary or drop it")
    })
}

/// Arrow's own check is spared for each so many views, if all are plain.
const VIEWS: usize = 4096;

/// A view has its length in the low four bytes, and then a text of up to twelve. Most text of Polars is like this.
fn is_inline_ascii(view: u128) -> bool {
    const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
    (view as u32 <= 12) & (view & HIGH_BITS == 0)
}
