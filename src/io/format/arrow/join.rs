//! Parquet and Arrow files cannot grow, so one is extended by writing it again with more rows.

use std::fs::File;
use std::io::{Read, Seek};

use arrow_array::RecordBatchReader;
use arrow_ipc::reader::{FileReader, StreamReader};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use super::Style;
use crate::error::Fault;
use crate::io::format::{Kind, Outlet, Portion, Target};

type Cause = Box<dyn std::error::Error>;

const BATCH_ROWS: usize = 8192;

/// A file that we wrote.
pub struct Part {
    kind: Kind,
    has_footer: bool,
    batches: Box<dyn RecordBatchReader>,
}

impl Part {
    pub fn open(mut file: File, kind: Kind) -> Result<Self, Cause> {
        let mut mark = [0; 6];
        file.rewind().and_then(|()| file.read_exact(&mut mark)).and_then(|()| file.rewind())?;
        let has_footer = &mark == b"ARROW1";
        let batches: Box<dyn RecordBatchReader> = match kind {
            Kind::Parquet => Box::new(ParquetRecordBatchReader::try_new(file, BATCH_ROWS)?),
            _ if has_footer => Box::new(FileReader::try_new_buffered(file, None)?),
            _ => Box::new(StreamReader::try_new_buffered(file, None)?),
        };
        Ok(Self { kind, has_footer, batches })
    }

    pub fn count_rows(self) -> Result<u64, Cause> {
        self.batches.map(|batch| Ok(batch?.num_rows() as u64)).sum()
    }

    /// Writes its rows and then those of `next`. `unfit` makes the fault for a reason why they cannot be joined.
    pub fn join(self, next: Self, outlet: Outlet, unfit: impl Fn(&str) -> Fault) -> Result<(), Fault> {
        let schema = self.batches.schema();
        if schema.fields() != next.batches.schema().fields() {
            return Err(unfit("it has other columns or types than these messages"));
        }
        let all = Vec::from_iter(0..schema.fields().len());
        let style = Style { has_footer: self.has_footer, ..Style::default() };
        let mut sink = Target { kind: self.kind, threads: 1 }.sink(outlet, &schema, &all, &style)?;
        for batch in self.batches.chain(next.batches) {
            let batch = batch.map_err(|cause| unfit(&cause.to_string()))?;
            sink.write(&mut Portion { batch: Some(batch), ..Portion::default() })?;
        }
        sink.finish(b"")
    }
}
