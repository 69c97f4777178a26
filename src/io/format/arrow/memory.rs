//! Reads record batches from the caller's memory.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::{Arrays, Source};
use crate::error::Fault;
use crate::io::format::Batches;

/// A source gives no more rows at once, so that it soon notices a cancelled run.
const MOST_ROWS: usize = 1 << 16;

pub fn source(table: &Batches) -> Box<dyn Source> {
    Box::new(Reading { table: table.clone(), batch: 0, offset: 0, rows_read: 0 })
}

struct Reading {
    table: Batches,
    batch: usize,
    offset: usize,
    rows_read: usize,
}

impl Source for Reading {
    fn schema(&self) -> SchemaRef {
        let Batches { schema, is_numbered, .. } = &self.table;
        let number = is_numbered.then(|| Arc::new(Field::new("_index", DataType::Int64, false)));
        let fields: Vec<_> = schema.fields().iter().cloned().chain(number).collect();
        Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone()))
    }

    fn visible_fields(&self) -> usize {
        self.table.schema.fields().len()
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault> {
        self.table.cancel.check()?;
        let Some(batch) = self.table.batches.get(self.batch) else { return Ok(None) };
        let (first, rows) = (self.rows_read as i64, MOST_ROWS.min(batch.num_rows() - self.offset));
        let numbers = || Arc::new(Int64Array::from_iter_values(first..first + rows as i64)) as ArrayRef;
        let fields = batch.columns().iter().map(|array| array.slice(self.offset, rows));
        let fields = fields.chain(self.table.is_numbered.then(numbers)).map(Some).collect();
        (self.offset, self.rows_read) = (self.offset + rows, self.rows_read + rows);
        if self.offset == batch.num_rows() {
            (self.batch, self.offset) = (self.batch + 1, 0);
        }
        Ok(Some(Arrays { fields, rows }))
    }
}
