//! Decodes the fields that are wanted, one row group after another.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;

use super::schema::with_extensions;
use super::stored::{Shared, Stored};
use super::{STEP_BYTES, STEP_ROWS, in_parallel};
use crate::fault::Fault;
use crate::io::arrow::guard::{decoding, seekable};
use crate::io::arrow::output::Style;
use crate::io::arrow::{Arrays, Source};
use crate::io::{Input, Kind};

struct ParquetSource {
    stored: Arc<Stored>,
    wanted: Vec<usize>,
    threads: usize,
    next_group: usize,
    /// Of the row group in hand: the rows that are left, how many a step takes, and a decoder for each share of fields.
    rows_left: usize,
    step: usize,
    shares: Vec<Share>,
}

struct Share {
    fields: Vec<usize>,
    decoder: ParquetRecordBatchReader,
    batch: Option<RecordBatch>,
}

pub fn open(Input { name, bytes, file, .. }: Input) -> Result<(Box<dyn Source>, Style), Fault> {
    let file = Shared::new(seekable(&name, file, bytes)?);
    let metadata = decoding(&name, Kind::Parquet, || {
        let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        let groups = metadata.metadata().row_groups();
        // Columns that are copied are never decoded, so this is all that speaks for their count of rows.
        let counts_agree = groups.iter().all(|group| {
            group.num_rows() >= 0 && group.columns().iter().all(|column| column.num_values() >= group.num_rows())
        });
        if counts_agree { Ok(metadata) } else { Err(miscounted()) }
    })?;
    let compression = metadata
        .metadata()
        .row_groups()
        .iter()
        .flat_map(|group| group.columns())
        .next()
        .map(|column| column.compression());
    let stored = Arc::new(Stored { name, file, metadata });
    let style = Style { compression, stored: Some(stored.clone()), has_footer: false };
    Ok((Box::new(ParquetSource::new(stored, None, 1)), style))
}

fn miscounted() -> ParquetError {
    ParquetError::General("its columns differ in length".into())
}

impl ParquetSource {
    fn new(stored: Arc<Stored>, wanted: Option<&[usize]>, threads: usize) -> Self {
        let wanted = wanted.map_or_else(|| (0..stored.metadata.schema().fields().len()).collect(), <[_]>::to_vec);
        Self { stored, wanted, threads, next_group: 0, rows_left: 0, step: 0, shares: Vec::new() }
    }

    /// False if there is none left.
    fn begin_group(&mut self) -> Result<bool, Fault> {
        let Stored { name, file, metadata } = &*self.stored;
        let Some(group) = metadata.metadata().row_groups().get(self.next_group) else { return Ok(false) };
        self.rows_left = group.num_rows() as usize;
        let row_bytes = (group.total_byte_size().max(0) as usize / self.rows_left.max(1)).max(8 * self.wanted.len());
        self.step = (STEP_BYTES / row_bytes.max(1)).clamp(1, STEP_ROWS);
        let share = |fields: &[usize]| {
            let decoder = ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), fields.iter().copied()))
                .with_row_groups(vec![self.next_group])
                .with_batch_size(self.step);
            Ok::<_, ParquetError>(Share { fields: fields.to_vec(), decoder: decoder.build()?, batch: None })
        };
        // More shares than threads even out columns that differ in cost.
        let shares = self.wanted.chunks(self.wanted.len().div_ceil(4 * self.threads).max(1));
        self.shares = decoding(name, Kind::Parquet, || shares.map(share).collect())?;
        self.next_group += 1;
        Ok(true)
    }
}

impl Source for ParquetSource {
    fn schema(&self) -> SchemaRef {
        Arc::new(with_extensions(self.stored.metadata.schema(), self.stored.metadata.parquet_schema()))
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault> {
        while self.rows_left == 0 {
            if !self.begin_group()? {
                return Ok(None);
            }
        }
        let (rows, name) = (self.step.min(self.rows_left), &self.stored.name);
        self.rows_left -= rows;
        let threads = if rows * self.wanted.len() < STEP_ROWS { 1 } else { self.threads };
        in_parallel(self.shares.iter_mut(), threads, |share| {
            decoding(name, Kind::Parquet, || {
                share.batch = share.decoder.next().transpose()?.filter(|batch| batch.num_rows() == rows);
                share.batch.as_ref().map(drop).ok_or_else(miscounted)
            })
        })?;
        let mut fields = vec![None; self.stored.metadata.schema().fields().len()];
        for share in &mut self.shares {
            let arrays = share.batch.take().into_iter().flat_map(|batch| batch.into_parts().1);
            share.fields.iter().zip(arrays).for_each(|(&field, array)| fields[field] = Some(array));
        }
        Ok(Some(Arrays { fields, rows }))
    }

    fn restrict(&mut self, fields: Option<&[usize]>, threads: usize) -> bool {
        *self = Self::new(self.stored.clone(), fields, threads);
        true
    }
}
