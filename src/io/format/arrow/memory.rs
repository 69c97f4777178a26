//! Record batches that come from the caller's memory, and go back to it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{ArrayRef, BooleanArray, Int64Array, RecordBatch};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::output::build_fault;
use super::{Arrays, Source};
use crate::error::Fault;
use crate::io::format::{Portion, Sink};

/// A source gives no more rows at once, so that it soon notices a cancelled run.
const MOST_ROWS: usize = 1 << 16;

/// Ends one run from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    fn check(&self) -> Result<(), Fault> {
        if self.0.load(Relaxed) { Err(Fault::new("interrupted")) } else { Ok(()) }
    }
}

/// A table as an input, which can be read any number of times.
#[derive(Clone, Debug)]
pub struct Batches {
    pub schema: SchemaRef,
    pub batches: Arc<[RecordBatch]>,
    /// Adds a last field, which no rule sees, with each row's index in the table.
    pub is_numbered: bool,
    pub cancel: Cancel,
}

impl Batches {
    pub const NAME: &str = "the table";

    /// At a word for each cell.
    pub fn size(&self) -> u64 {
        self.batches.iter().map(|batch| (8 * batch.num_rows() * batch.num_columns()) as u64).sum()
    }

    pub(super) fn source(&self) -> Box<dyn Source> {
        Box::new(Reading { table: self.clone(), batch: 0, offset: 0, rows_read: 0 })
    }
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

/// Keeps the batches of one output.
#[derive(Clone)]
pub struct Collector {
    table: Arc<Mutex<(SchemaRef, Vec<RecordBatch>)>>,
    cancel: Cancel,
}

impl Collector {
    pub fn new(cancel: &Cancel) -> Self {
        Self { table: Arc::new(Mutex::new((Arc::new(Schema::empty()), Vec::new()))), cancel: cancel.clone() }
    }

    pub fn take(&self) -> (SchemaRef, Vec<RecordBatch>) {
        let (schema, batches) = &mut *self.table();
        (schema.clone(), std::mem::take(batches))
    }

    fn table(&self) -> MutexGuard<'_, (SchemaRef, Vec<RecordBatch>)> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn sink(&self, schema: &SchemaRef) -> Box<dyn Sink> {
        self.table().0 = schema.clone();
        Box::new(self.clone())
    }

    /// Takes the lines of a mask. Only the `edited` columns and the last one can hold a 1.
    pub fn mask_sink<'a>(&self, names: impl Iterator<Item = &'a str>, mut edited: Vec<usize>) -> Box<dyn Sink> {
        let fields: Vec<_> = names.map(|name| Field::new(name, DataType::Boolean, false)).collect();
        edited.push(fields.len() - 1);
        let schema = Arc::new(Schema::new(fields));
        Box::new(MaskSink { batches: self.sink(&schema), schema, edited })
    }
}

impl Sink for Collector {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        self.table().1.extend(portion.batch.take());
        self.cancel.check()
    }

    fn finish(self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        Ok(())
    }
}

struct MaskSink {
    schema: SchemaRef,
    edited: Vec<usize>,
    batches: Box<dyn Sink>,
}

impl Sink for MaskSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        // Each cell is a digit, and a comma or a line end.
        let (lines, columns) = (&portion.bytes, self.schema.fields().len());
        let rows = lines.len() / (2 * columns);
        if rows > 0 {
            let array = |bits| Arc::new(BooleanArray::new(bits, None)) as ArrayRef;
            let mut arrays = vec![array(BooleanBuffer::new_unset(rows)); columns];
            for &column in &self.edited {
                let is_set = |row| lines[2 * (row * columns + column)] == b'1';
                arrays[column] = array(BooleanBuffer::collect_bool(rows, is_set));
            }
            portion.batch = Some(RecordBatch::try_new(self.schema.clone(), arrays).map_err(build_fault)?);
        }
        self.batches.write(portion)
    }

    fn finish(self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.batches.finish(trailer)
    }
}
