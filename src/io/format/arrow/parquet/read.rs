//! Decodes the fields that are wanted, one row group after another.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{Schema, SchemaRef};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask, encode_arrow_schema};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;

use super::footer::{self, Footer, miscounted};
use super::leaves::converted;
use super::stored::Shared;
use super::{STEP_BYTES, STEP_ROWS, Stored, fields, in_parallel, keep_steps_mapped};
use crate::error::Fault;
use crate::io::format::arrow::guard::{decoding, seekable};
use crate::io::format::arrow::{Arrays, Source, Style};
use crate::io::format::{Input, Kind};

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
    arrays: Vec<ArrayRef>,
}

/// `first` is the schema of the input that this one follows.
pub fn open(Input { name, bytes, file, .. }: Input, first: Option<&Schema>) -> Result<(Box<dyn Source>, Style), Fault> {
    keep_steps_mapped();
    let file = Shared::new(seekable(&name, file, bytes)?);
    let stored = Arc::new(decoding(&name, Kind::Parquet, || load(&name, file, first))?);
    let mut columns = stored.metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
    let compression = columns.next().map(|column| column.compression());
    let style = Style { compression, stored: Some(stored.clone()), ..Style::default() };
    Ok((Box::new(ParquetSource::new(stored, None, 1)), style))
}

fn load(name: &str, file: Shared, first: Option<&Schema>) -> Result<Stored, ParquetError> {
    let footer = footer::read(&file)?;
    let schema = Arc::new(fields::of_file(&file, &footer, first)?);
    let Footer { metadata, descriptor, annotations } = footer;
    let is_hinted = fields::has_hint(metadata.file_metadata());
    // The crate takes the types to decode to from the hint.
    let hint = encode_arrow_schema(&fields::for_codec(&schema, &descriptor));
    let pairs = vec![KeyValue::new(ARROW_SCHEMA_META_KEY.to_owned(), hint)];
    let metadata = metadata.into_builder().set_key_value_metadata(Some(pairs)).build();
    let metadata = ArrowReaderMetadata::try_new(Arc::new(metadata), ArrowReaderOptions::new())?;
    Ok(Stored { name: name.to_owned(), file, metadata, schema, is_hinted, descriptor, annotations })
}

impl ParquetSource {
    fn new(stored: Arc<Stored>, wanted: Option<&[usize]>, threads: usize) -> Self {
        let wanted = wanted.map_or_else(|| (0..stored.metadata.schema().fields().len()).collect(), <[_]>::to_vec);
        Self { stored, wanted, threads, next_group: 0, rows_left: 0, step: 0, shares: Vec::new() }
    }

    /// False if there is none left.
    fn begin_group(&mut self) -> Result<bool, Fault> {
        let Stored { name, file, metadata, .. } = &*self.stored;
        let Some(group) = metadata.metadata().row_groups().get(self.next_group) else { return Ok(false) };
        self.rows_left = group.num_rows() as usize;
        let row_bytes = (group.total_byte_size().max(0) as usize / self.rows_left.max(1)).max(8 * self.wanted.len());
        self.step = (STEP_BYTES / row_bytes.max(1)).clamp(1, STEP_ROWS);
        let share = |fields: &[usize]| {
            let decoder = ParquetRecordBatchReaderBuilder::new_with_metadata(file.clone(), metadata.clone())
                .with_projection(ProjectionMask::roots(metadata.parquet_schema(), fields.iter().copied()))
                .with_row_groups(vec![self.next_group])
                .with_batch_size(self.step);
            Ok::<_, ParquetError>(Share { fields: fields.to_vec(), decoder: decoder.build()?, arrays: Vec::new() })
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
        self.stored.schema.clone()
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault> {
        while self.rows_left == 0 {
            if !self.begin_group()? {
                return Ok(None);
            }
        }
        let (rows, Stored { name, schema, .. }) = (self.step.min(self.rows_left), &*self.stored);
        self.rows_left -= rows;
        let threads = if rows * self.wanted.len() < STEP_ROWS { 1 } else { self.threads };
        in_parallel(self.shares.iter_mut(), threads, |share| {
            decoding(name, Kind::Parquet, || {
                let batch = share.decoder.next().transpose()?.filter(|batch| batch.num_rows() == rows);
                for (array, &field) in batch.ok_or_else(miscounted)?.columns().iter().zip(&share.fields) {
                    share.arrays.push(converted(array, schema.field(field).data_type())?);
                }
                Ok::<_, ParquetError>(())
            })
        })?;
        let mut fields = vec![None; self.stored.metadata.schema().fields().len()];
        for share in &mut self.shares {
            share.fields.iter().zip(share.arrays.drain(..)).for_each(|(&field, array)| fields[field] = Some(array));
        }
        Ok(Some(Arrays { fields, rows }))
    }

    fn restrict(&mut self, fields: Option<&[usize]>, threads: usize) -> bool {
        *self = Self::new(self.stored.clone(), fields, threads);
        true
    }
}
