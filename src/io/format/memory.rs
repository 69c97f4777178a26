//! Tables in the caller's memory, as an input and as an output.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arrow_array::RecordBatch;
use arrow_schema::{Schema, SchemaRef};

use super::records::{Labels, Records};
use super::{ByteSink, Portion};
use crate::data::table::Column;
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
    /// Which fields a writer of record batches may leave out, as the caller has them anyway.
    pub returned: Returned,
    /// Those of an earlier table with the same schema and sample.
    pub columns: Option<Arc<[Column]>>,
    pub cancel: Cancel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returned {
    All,
    /// Only the fields that rules may change, unless rows move.
    Edited,
    /// Only those. If rows move, a last field, which no rule sees, has each row's index in the table.
    EditedAndIndex,
}

impl Batches {
    pub const NAME: &str = "the table";

    pub fn new(schema: SchemaRef, batches: Vec<RecordBatch>, cancel: &Cancel) -> Self {
        Self { schema, batches: batches.into(), returned: Returned::All, columns: None, cancel: cancel.clone() }
    }

    /// At a word for each cell.
    pub fn size(&self) -> u64 {
        self.batches.iter().map(|batch| (8 * batch.num_rows() * batch.num_columns()) as u64).sum()
    }
}

/// Keeps what is written to one output.
#[derive(Clone)]
pub struct Collector {
    collected: Arc<Mutex<Collected>>,
    cancel: Cancel,
}

pub struct Collected {
    pub schema: SchemaRef,
    pub batches: Vec<RecordBatch>,
    /// The place of each of their fields in the whole output.
    pub places: Vec<usize>,
    /// A log has these in place of batches.
    pub labels: Option<Arc<Labels>>,
    pub records: Vec<Records>,
}

impl Default for Collected {
    fn default() -> Self {
        let (batches, places, records) = Default::default();
        Self { schema: Arc::new(Schema::empty()), batches, places, labels: None, records }
    }
}

impl Collector {
    pub fn new(cancel: &Cancel) -> Self {
        Self { collected: Arc::default(), cancel: cancel.clone() }
    }

    pub fn take(&self) -> (SchemaRef, Vec<RecordBatch>) {
        let Collected { schema, batches, .. } = self.take_all();
        (schema, batches)
    }

    pub fn take_all(&self) -> Collected {
        std::mem::take(&mut self.collected())
    }

    fn collected(&self) -> MutexGuard<'_, Collected> {
        self.collected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `present` are the fields of the schema that batches have.
    pub fn sink(&self, schema: &SchemaRef, present: &[usize]) -> Box<dyn ByteSink> {
        let schema = Arc::new(schema.project(present).expect("the fields are the schema's"));
        *self.collected() = Collected { schema, places: present.to_vec(), ..Collected::default() };
        Box::new(self.clone())
    }

    pub fn log_sink(&self, labels: &Arc<Labels>) -> Box<dyn ByteSink> {
        self.collected().labels = Some(labels.clone());
        Box::new(self.clone())
    }
}

impl ByteSink for Collector {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let mut collected = self.collected();
        collected.batches.extend(portion.batch.take());
        if collected.labels.is_some() && !portion.records.all.is_empty() {
            collected.records.push(std::mem::take(&mut portion.records));
        }
        self.cancel.check()
    }
}
