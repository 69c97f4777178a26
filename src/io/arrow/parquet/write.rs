//! Encodes the fields that batches have, and copies the others from the input without decoding them.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{FieldRef, Schema, SchemaRef};
use parquet::arrow::add_encoded_arrow_schema_to_metadata;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::{KeyValue, RowGroupMetaData};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::reader::Length;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::schema::{columns_by_field, descriptor, storable};
use super::{STEP_BYTES, STEP_ROWS, Stored, in_parallel};
use crate::fault::Fault;
use crate::io::arrow::guard::decoding;
use crate::io::arrow::output::{Style, write_fault};
use crate::io::arrow::values::cast;
use crate::io::{Kind, Outlet, Portion, Sink};

/// A row group stays in memory until it is complete.
const GROUP_ROWS: usize = 1 << 20;
const GROUP_BYTES: usize = 64 << 20;

struct ParquetSink {
    name: String,
    file: SerializedFileWriter<Outlet>,
    factory: ArrowRowGroupWriterFactory,
    /// The fields that are encoded, each with its count of columns in the file.
    fields: Vec<(FieldRef, usize)>,
    /// For each column of the file, that of the input which it is a copy of.
    copies: Vec<Option<usize>>,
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
) -> Result<Box<dyn Sink>, Fault> {
    let name = outlet.name.clone();
    if let Some(stored) = &style.stored {
        let mut columns = stored.metadata.metadata().row_groups().iter().flat_map(RowGroupMetaData::columns);
        let is_within = |(start, length): (u64, u64)| start.saturating_add(length) <= stored.file.len();
        decoding(&stored.name, Kind::Parquet, || {
            columns.all(|column| is_within(column.byte_range())).then_some(()).ok_or("a column lies beyond its end")
        })?;
    }
    let sink = ParquetSink::new(outlet, schema, present, style, threads);
    Ok(Box::new(sink.map_err(|cause| write_fault(&name, &cause))?))
}

fn properties(schema: &Schema, style: &Style) -> WriterProperties {
    let pairs = schema.metadata().iter().map(|(key, value)| KeyValue::new(key.clone(), value.clone()));
    let mut builder = WriterProperties::builder()
        .set_compression(style.compression.unwrap_or(Compression::SNAPPY))
        .set_key_value_metadata(Some(pairs.collect()));
    if style.stored.is_some() {
        // Copied columns come without an index of their pages, and some readers want one for all or none.
        builder = builder.set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true);
    }
    let mut properties = builder.build();
    add_encoded_arrow_schema_to_metadata(schema, &mut properties);
    properties
}

impl ParquetSink {
    fn new(outlet: Outlet, schema: &Schema, present: &[usize], style: &Style, threads: usize) -> Result<Self> {
        let mut all = schema.fields().to_vec();
        for &at in present {
            all[at] = Arc::new(storable(&all[at])?);
        }
        let schema = Schema::new_with_metadata(all, schema.metadata().clone());
        let (encoded, properties) = (Arc::new(schema.project(present)?), Arc::new(properties(&schema, style)));
        let own = descriptor(&encoded)?;
        // The factory takes its columns from a file, and must not see those that are copied.
        let unwritten = SerializedFileWriter::new(std::io::sink(), own.root_schema_ptr(), properties.clone())?;
        let factory = ArrowRowGroupWriterFactory::try_new(&unwritten, encoded.clone())?;

        let theirs = style.stored.as_ref().map_or(&own, |stored| stored.metadata.parquet_schema());
        let (own_columns, their_columns) = (columns_by_field(&own), columns_by_field(theirs));
        let (mut types, mut copies) = (Vec::new(), Vec::new());
        for at in 0..schema.fields().len() {
            if let Ok(field) = present.binary_search(&at) {
                types.push(own.root_schema().get_fields()[field].clone());
                copies.extend(own_columns[field].iter().map(|_| None));
            } else {
                // The ids stand before the input's fields.
                let field = at + their_columns.len() - schema.fields().len();
                types.push(theirs.root_schema().get_fields()[field].clone());
                copies.extend(their_columns[field].iter().copied().map(Some));
            }
        }
        let root = Type::group_type_builder(theirs.name()).with_fields(types).build()?;
        let groups = style.stored.iter().flat_map(|stored| stored.metadata.metadata().row_groups());
        Ok(Self {
            name: outlet.name.clone(),
            file: SerializedFileWriter::new(outlet, Arc::new(root), properties)?,
            factory,
            fields: encoded.fields().iter().cloned().zip(own_columns.iter().map(Vec::len)).collect(),
            copies,
            stored: style.stored.clone(),
            groups: Vec::from_iter(groups.filter(|group| group.num_rows() > 0).cloned()).into_iter(),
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
                let leaves = compute_leaves(field, &cast(batch.column(index), field.data_type())?)?;
                encoders.iter_mut().zip(&leaves).try_for_each(|(encoder, leaf)| encoder.write(leaf))
            })
        })
    }

    fn end_group(&mut self) -> Result<()> {
        let (mut group, source) = (self.file.next_row_group()?, self.groups.next());
        let mut encoders = std::mem::take(&mut self.encoders).into_iter().flatten();
        for copy in &self.copies {
            let (Some(column), Some(source), Some(stored)) = (copy, &source, &self.stored) else {
                encoders.next().expect("each column is copied or encoded").close()?.append_to_row_group(&mut group)?;
                continue;
            };
            let metadata = source.column(*column).clone();
            let (bytes_written, rows_written) = (metadata.compressed_size() as u64, self.rows as u64);
            let column = ColumnCloseResult {
                bytes_written,
                rows_written,
                metadata,
                bloom_filter: None,
                column_index: None,
                offset_index: None,
            };
            group.append_column(&stored.file, column)?;
        }
        self.rows = 0;
        group.close().map(drop)
    }

    fn close(mut self) -> Result<Outlet> {
        if self.rows > 0 {
            self.encode()?;
            self.end_group()?;
        }
        // Taking the outlet would turn an error of this last write into mere text.
        self.file.flush()?;
        self.file.into_inner()
    }
}

impl Sink for ParquetSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        portion.batch.take().map_or(Ok(()), |batch| self.add(batch)).map_err(|cause| write_fault(&self.name, &cause))
    }

    fn finish(self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        let name = self.name.clone();
        self.close().map_err(|cause| write_fault(&name, &cause))?.finish()
    }
}
