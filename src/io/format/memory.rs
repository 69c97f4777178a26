//! Tables in the caller's memory, as an input and as an output.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, Field, Schema, SchemaRef};

use super::{ByteSink, Portion};
use crate::error::Fault;

/// Ends one run from another thread.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Fault> {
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

    pub fn sink(&self, schema: &SchemaRef) -> Box<dyn ByteSink> {
        self.table().0 = schema.clone();
        Box::new(self.clone())
    }

    /// Takes the lines of a mask. Only the `edited` columns and the last one can hold a 1.
    pub fn mask_sink<'a>(&self, names: impl Iterator<Item = &'a str>, mut edited: Vec<usize>) -> Box<dyn ByteSink> {
        let fields: Vec<_> = names.map(|name| Field::new(name, DataType::Boolean, false)).collect();
        edited.push(fields.len() - 1);
        let schema = Arc::new(Schema::new(fields));
        Box::new(MaskSink { batches: self.sink(&schema), schema, edited })
    }
}

impl ByteSink for Collector {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        self.table().1.extend(portion.batch.take());
        self.cancel.check()
    }
}

struct MaskSink {
    schema: SchemaRef,
    edited: Vec<usize>,
    batches: Box<dyn ByteSink>,
}

impl ByteSink for MaskSink {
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
            portion.batch = Some(RecordBatch::try_new(self.schema.clone(), arrays).expect("the arrays fit the schema"));
        }
        self.batches.write(portion)
    }
}
