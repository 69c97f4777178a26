//! Cuts rows into batches by their content alone. A pipe delivers text in pieces that differ from run to run, and pages,
//! row groups and record batches would follow those.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_select::concat::concat_batches;

use super::guard::build_fault;
use crate::error::Fault;
use crate::io::format::{ByteSink, Portion};

const BATCH_ROWS: usize = 16 << 10;
const BATCH_BYTES: usize = 4 << 20;

pub struct Rebatcher {
    sink: Box<dyn ByteSink>,
    parts: Vec<RecordBatch>,
    rows: usize,
    bytes: usize,
}

/// The size of the first rows of a batch of flat columns: a word for each cell, and the texts.
fn size(batch: &RecordBatch, rows: usize) -> usize {
    let texts = batch.columns().iter().filter_map(|array| array.as_string_opt::<i32>());
    let text_bytes: usize = texts.map(|texts| (texts.offsets()[rows] - texts.offsets()[0]) as usize).sum();
    text_bytes + 8 * rows * batch.num_columns()
}

impl Rebatcher {
    pub fn new(sink: Box<dyn ByteSink>) -> Self {
        Self { sink, parts: Vec::new(), rows: 0, bytes: 0 }
    }

    fn is_full_with(&self, batch: &RecordBatch, rows: usize) -> bool {
        self.rows + rows >= BATCH_ROWS || self.bytes + size(batch, rows) >= BATCH_BYTES
    }

    fn pass_on(&mut self) -> Result<(), Fault> {
        let Some(first) = self.parts.first() else { return Ok(()) };
        // A lone part would be passed as it is, with whatever its bitmaps hold beyond its rows.
        let empty = first.slice(0, 0);
        let batch = concat_batches(first.schema_ref(), self.parts.iter().chain([&empty])).map_err(build_fault)?;
        (self.parts, self.rows, self.bytes) = (Vec::new(), 0, 0);
        self.sink.write(&mut Portion { batch: Some(batch), ..Portion::default() })
    }
}

impl ByteSink for Rebatcher {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let Some(mut batch) = portion.batch.take() else { return Ok(()) };
        while self.is_full_with(&batch, batch.num_rows()) {
            let counts = Vec::from_iter(0..batch.num_rows());
            let rows = counts.partition_point(|&rows| !self.is_full_with(&batch, rows));
            self.parts.push(batch.slice(0, rows));
            batch = batch.slice(rows, batch.num_rows() - rows);
            self.pass_on()?;
        }
        if batch.num_rows() > 0 {
            self.rows += batch.num_rows();
            self.bytes += size(&batch, batch.num_rows());
            self.parts.push(batch);
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.pass_on()?;
        self.sink.finish(trailer)
    }
}
