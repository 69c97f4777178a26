//! Encodes the fields that batches have, and copies the others from the input without decoding them.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, StringArray};
use arrow_schema::{FieldRef, Schema, SchemaRef};
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::Length;
use parquet::file::writer::SerializedFileWriter;

use super::chunk::relabel;
use super::footer::{self, Annotation, Output};
use super::layout::Layout;
use super::leaves::converted;
use super::schema::columns_by_field;
use super::{STEP_BYTES, STEP_ROWS, Stored, in_parallel};
use crate::error::Fault;
use crate::io::format::arrow::Style;
use crate::io::format::arrow::guard::{decoding, write_fault};
use crate::io::format::{ByteSink, Kind, Outlet, Portion};

/// A row group stays in memory until it is complete.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 64 << 20;

struct ParquetSink {
    name: String,
    file: SerializedFileWriter<Output>,
    factory: ArrowRowGroupWriterFactory,
    /// The fields that are encoded, each with its count of columns in the file.
    fields: Vec<(FieldRef, usize)>,
    /// For each column of the file, that of the input which it is a copy of.
    copies: Vec<Option<usize>>,
    annotations: Vec<Option<Annotation>>,
    /// The input, if columns are copied from it.
    stored: Option<Arc<Stored>>,
    /// The input's row groups that are yet to be written, if the output's must be the same.
    groups: std::vec::IntoIter<RowGroupMetaData>,
    /// Of the row group in hand.
    encoders: Vec<Vec<ArrowColumnWriter>>,
    rows: usize,
    waiting: Vec<RecordBatch>,
    waiting_rows: usize,
    waiting_bytes: usize,
    threads: usize,
}

pub fn sink(
    outlet: Outlet,
    schema: &SchemaRef,
    present: &[usize],
    style: &Style,
    threads: usize,
) -> Result<Box<dyn ByteSink>, Fault> {
    let name = outlet.name.clone();
    if let Some(stored) = style.stored.as_ref().filter(|_| style.copies) {
        let mut columns = stored.metadata.metadata().row_groups().iter().flat_map(RowGroupMetaData::columns);
        let is_within = |(start, length): (u64, u64)| start.saturating_add(length) <= stored.file.len();
        decoding(&stored.name, Kind::Parquet, || {
            columns.all(|column| is_within(column.byte_range())).then_some(()).ok_or("a column lies beyond its end")
        })?;
    }
    let sink = ParquetSink::new(outlet, schema, present, style, threads);
    Ok(Box::new(sink.map_err(|cause| write_fault(&name, &cause))?))
}

impl ParquetSink {
    fn new(outlet: Outlet, schema: &Schema, present: &[usize], style: &Style, threads: usize) -> Result<Self> {
        let Layout { descriptor, copies, annotations, encoded, encoded_descriptor, properties } =
            Layout::new(schema, present, style)?;
        let properties = Arc::new(properties);
        // The factory takes its columns from a file, and must not see those that are copied.
        let unwritten =
            SerializedFileWriter::new(std::io::sink(), encoded_descriptor.root_schema_ptr(), properties.clone())?;
        let column_counts = columns_by_field(&encoded_descriptor).into_iter().map(|columns| columns.len());
        let stored = style.stored.clone().filter(|_| style.copies);
        let groups = stored.iter().flat_map(|stored| stored.metadata.metadata().row_groups());
        Ok(Self {
            name: outlet.name.clone(),
            file: SerializedFileWriter::new(Output::new(outlet), descriptor.root_schema_ptr(), properties)?,
            factory: ArrowRowGroupWriterFactory::try_new(&unwritten, encoded.clone())?,
            fields: encoded.fields().iter().cloned().zip(column_counts).collect(),
            copies,
            annotations,
            groups: Vec::from_iter(groups.filter(|group| group.num_rows() > 0).cloned()).into_iter(),
            stored,
            encoders: Vec::new(),
            rows: 0,
            waiting: Vec::new(),
            waiting_rows: 0,
            waiting_bytes: 0,
            threads,
        })
    }

    fn add(&mut self, mut batch: RecordBatch) -> Result<()> {
        while batch.num_rows() > 0 {
            let limit = self.groups.as_slice().first().map_or(GROUP_ROWS, |group| group.num_rows() as usize);
            let count = batch.num_rows().min(limit - self.rows);
            let part = batch.slice(0, count);
            batch = batch.slice(count, batch.num_rows() - count);
            let sizes = part.columns().iter().map(|array| array.to_data().get_slice_memory_size().unwrap_or(0));
            self.waiting_bytes += sizes.sum::<usize>();
            (self.rows, self.waiting_rows) = (self.rows + count, self.waiting_rows + count);
            self.waiting.push(part);
            if self.rows == limit || self.waiting_rows >= STEP_ROWS || self.waiting_bytes >= STEP_BYTES {
                self.encode()?;
                let bytes: usize = self.encoders.iter().flatten().map(ArrowColumnWriter::memory_size).sum();
                if self.rows == limit || (self.stored.is_none() && bytes >= GROUP_BYTES) {
                    self.end_group()?;
                }
            }
        }
        Ok(())
    }

    fn encode(&mut self) -> Result<()> {
        if self.encoders.is_empty() {
            let mut encoders = self.factory.create_column_writers(self.file.flushed_row_groups().len())?.into_iter();
            self.encoders = self.fields.iter().map(|(_, count)| encoders.by_ref().take(*count).collect()).collect();
        }
        let (batches, fields) = (std::mem::take(&mut self.waiting), &self.fields);
        let threads = if self.waiting_rows * fields.len() < STEP_ROWS { 1 } else { self.threads };
        (self.waiting_rows, self.waiting_bytes) = (0, 0);
        in_parallel(self.encoders.iter_mut().enumerate(), threads, |(index, encoders)| {
            let field = &fields[index].0;
            batches.iter().try_for_each(|batch| {
                let leaves = compute_leaves(field, &allocated(converted(batch.column(index), field.data_type())?)?)?;
                encoders.iter_mut().zip(&leaves).try_for_each(|(encoder, leaf)| encoder.write(leaf))
            })
        })
    }

    fn end_group(&mut self) -> Result<()> {
        let columns = self.file.schema_descr().columns().to_vec();
        let (mut group, source) = (self.file.next_row_group()?, self.groups.next());
        let mut encoders = std::mem::take(&mut self.encoders).into_iter().flatten();
        for ((column, copy), annotation) in columns.into_iter().zip(&self.copies).zip(&self.annotations) {
            let (Some(copy), Some(source), Some(stored)) = (copy, &source, &self.stored) else {
                let mut chunk = encoders.next().expect("each column is copied or encoded").close()?;
                relabel(chunk.close_mut(), column, annotation.is_some())?;
                chunk.append_to_row_group(&mut group)?;
                continue;
            };
            let metadata = source.column(*copy).clone();
            let (bytes_written, rows_written) = (metadata.compressed_size() as u64, self.rows as u64);
            let mut chunk = ColumnCloseResult {
                bytes_written,
                rows_written,
                metadata,
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            relabel(&mut chunk, column, annotation.is_some())?;
            group.append_column(&stored.file, chunk)?;
        }
        self.rows = 0;
        group.close().map(drop)
    }

    fn close(mut self) -> Result<Outlet> {
        if self.rows > 0 {
            self.encode()?;
            self.end_group()?;
        }
        footer::write(self.file, self.annotations)
    }
}

/// Texts that are all empty point to no memory, which makes the encoder's comparisons of them slow.
fn allocated(array: ArrayRef) -> Result<ArrayRef> {
    let Some(texts) = array.as_string_opt::<i32>().filter(|texts| texts.values().is_empty()) else { return Ok(array) };
    Ok(Arc::new(StringArray::try_new(texts.offsets().clone(), vec![0_u8].into(), texts.nulls().cloned())?))
}

impl ByteSink for ParquetSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        portion.batch.take().map_or(Ok(()), |batch| self.add(batch)).map_err(|cause| write_fault(&self.name, &cause))
    }

    fn finish(self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        let name = self.name.clone();
        self.close().map_err(|cause| write_fault(&name, &cause))?.finish()
    }
}
