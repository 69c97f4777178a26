//! Collects records into a batch.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use super::{Collector, Name};
use crate::api::keyed::outlet::{Leaving, Outlet, Record};
use crate::api::keyed::worker::Worker;
use crate::io::format::arrow::Value;

const NAMES: [&str; 9] = ["key", "id", "row", "stream", "rule", "error", "column", "before", "after"];
const ROW: usize = 2;

pub struct Log<'a> {
    names: &'a [Name],
    owners: Vec<u32>,
    labels: Vec<[String; 4]>,
    /// All columns but `row`.
    texts: [StringBuilder; 8],
    rows: Int64Builder,
}

pub fn schema() -> SchemaRef {
    let field = |name| Field::new(name, if name == NAMES[ROW] { DataType::Int64 } else { DataType::Utf8 }, true);
    Arc::new(Schema::new(NAMES.map(field).to_vec()))
}

impl<'a> Log<'a> {
    pub(super) fn new(worker: &Worker, names: &'a [Name]) -> Self {
        let labels = worker.labels().into_iter().map(|labels| labels.map(str::to_owned)).collect();
        Self { names, owners: Vec::new(), labels, texts: Default::default(), rows: Int64Builder::new() }
    }

    pub fn finish(mut self) -> Result<RecordBatch, ArrowError> {
        let mut arrays: Vec<ArrayRef> = self.texts.iter_mut().map(|texts| Arc::new(texts.finish()) as _).collect();
        arrays.insert(ROW, Arc::new(self.rows.finish()));
        RecordBatch::try_new(schema(), arrays)
    }
}

impl Collector for Log<'_> {
    fn owned_by(&mut self, owners: &[u32]) {
        owners.clone_into(&mut self.owners);
    }
}

impl Outlet for Log<'_> {
    fn change(&mut self, _: usize, _: usize, _: Value<'_>) {}

    fn wait(&mut self, _: usize, _: u64) {}

    fn leave(&mut self, _: usize, _: Leaving<'_>) {}

    fn record(&mut self, row: usize, Record { id, number, labels, before, after, .. }: Record<'_>) {
        let (key, [stream, rule, error, column]) =
            (&self.names[self.owners[row] as usize].key, &self.labels[labels as usize]);
        let [id, before, after] = [id, before, after].map(String::from_utf8_lossy);
        let cells: [&str; 8] = [key, &id, stream, rule, error, column, &before, &after];
        self.texts.iter_mut().zip(cells).for_each(|(texts, cell)| texts.append_value(cell));
        self.rows.append_option(number.map(u64::cast_signed));
    }
}
