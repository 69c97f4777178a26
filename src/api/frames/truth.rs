//! The ground truth of a run on a table, which becomes a log or a mask when one is asked for.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use crate::Error;
use crate::error::Fault;
use crate::io::format::records::{Labels, LogTable, Records};
use crate::pipeline::in_parallel;

pub type Table = (SchemaRef, Vec<RecordBatch>);

pub struct Truth {
    pub(super) labels: Arc<Labels>,
    pub(super) records: Vec<Records>,
    pub(super) rows: usize,
    pub(super) threads: usize,
}

impl Truth {
    /// `text_type` is one of Arrow's three types of text.
    pub fn log(&self, text_type: DataType) -> Result<Table, Error> {
        let longest = self.records.iter().map(|records| records.all.len()).max().unwrap_or(0);
        let table = LogTable::new(self.labels.clone(), text_type, longest);
        let batch = |records| table.batch(records).map_err(|cause| Fault::new(format!("cannot make the log: {cause}")));
        let batches = in_parallel(self.threads, self.records.iter(), batch)?;
        Ok((table.schema, batches))
    }

    pub fn mask(&self) -> Table {
        let mask = self.labels.mask(&self.records, self.rows);
        (mask.schema(), vec![mask])
    }
}
