//! The ground truth of a run on a table, which becomes a log or a mask when one is asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};

use crate::Error;
use crate::error::Fault;
use crate::io::format::records::{Labels, LogTable, Records};
use crate::pipeline::on_threads;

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
        let (table, next) = (LogTable::new(self.labels.clone(), text_type, longest), AtomicUsize::new(0));
        let work = || {
            let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let batches = places.map_while(|at| Some(table.batch(self.records.get(at)?).map(|batch| (at, batch))));
            Ok(batches
                .collect::<Result<Vec<_>, _>>()
                .map_err(|cause| Fault::new(format!("cannot make the log: {cause}")))?)
        };
        let mut batches = on_threads(self.threads.min(self.records.len()), work, || ())?.concat();
        batches.sort_unstable_by_key(|&(at, _)| at);
        Ok((table.schema, batches.into_iter().map(|(_, batch)| batch).collect()))
    }

    pub fn mask(&self) -> Table {
        let mask = self.labels.mask(&self.records, self.rows);
        (mask.schema(), vec![mask])
    }
}
