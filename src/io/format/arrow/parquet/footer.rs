//! The footer of a file: read as leniently as other readers do, and written so that older ones understand it.

use std::io::{self, Write};

use parquet::errors::{ParquetError, Result};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    FileMetaData, FooterTail, ParquetMetaData, ParquetMetaDataBuilder, ParquetMetaDataOptions, ParquetMetaDataReader,
    RowGroupMetaData,
};
use parquet::file::reader::ChunkReader;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::SchemaDescPtr;

use super::nodes::for_codec;
use super::thrift::{Field, edited};
use crate::io::format::Outlet;

// Field ids and paths from `parquet.thrift`.
const SCHEMA_ELEMENTS: &[i16] = &[2];
const PHYSICAL_TYPE: i16 = 1;
const CHILD_COUNT: i16 = 5;
const LOGICAL_TYPE: i16 = 10;
const COLUMN_METADATA: &[i16] = &[4, 1, 3];
const DICTIONARY_OFFSET: i16 = 11;
const BLOOM_FILTER: [i16; 2] = [14, 15];
const COLUMN_ORDERS: &[i16] = &[7];
const TYPE_ORDER: i16 = 1;

const ZERO: [u8; 1] = [0];

/// A logical type as the footer has it, which need not be one that the crate knows.
pub type Annotation = Field;

pub struct Footer {
    /// With the schema [`for_codec`].
    pub metadata: ParquetMetaData,
    pub descriptor: SchemaDescPtr,
    /// One for each column.
    pub annotations: Vec<Option<Annotation>>,
}

pub fn read(file: &impl ChunkReader) -> Result<Footer> {
    let too_short = || ParquetError::General("its footer is incomplete".into());
    let tail_start = file.len().checked_sub(FOOTER_SIZE as u64).ok_or_else(too_short)?;
    let tail = FooterTail::try_from(&*file.get_bytes(tail_start, FOOTER_SIZE)?)?;
    if tail.is_encrypted_footer() {
        return Err(ParquetError::General("it is encrypted".into()));
    }
    let start = tail_start.checked_sub(tail.metadata_length() as u64).ok_or_else(too_short)?;
    let bytes = edited(&file.get_bytes(start, tail.metadata_length())?, COLUMN_METADATA, |fields| {
        // Some writers put 0 for no dictionary, or have their own use for the ids of the Bloom filter.
        fields.retain(|field| match field.id {
            DICTIONARY_OFFSET => field.value != ZERO,
            id => !BLOOM_FILTER.contains(&id),
        });
    })?;
    let mut annotations = Vec::new();
    edit_columns(&bytes, |fields| annotations.push(fields.iter().find(|field| field.id == LOGICAL_TYPE).cloned()))?;

    let descriptor = ParquetMetaDataReader::decode_schema(&bytes)?;
    let options = ParquetMetaDataOptions::new().with_schema(for_codec(&descriptor)?.into());
    let metadata = recounted(ParquetMetaDataReader::decode_metadata_with_options(&bytes, Some(&options))?)?;
    Ok(Footer { metadata, descriptor, annotations })
}

pub fn miscounted() -> ParquetError {
    ParquetError::General("its columns differ in length".into())
}

/// The rows are those of the row groups, since some writers leave the total at 0.
fn recounted(metadata: ParquetMetaData) -> Result<ParquetMetaData> {
    // Columns that are copied are never decoded, so this is all that speaks for their count of rows.
    let add = |sum: i64, group: &RowGroupMetaData| {
        let rows = group.num_rows();
        let fills_its_rows = group.columns().iter().all(|column| column.num_values() >= rows);
        sum.checked_add(rows).filter(|_| rows >= 0 && fills_its_rows)
    };
    let rows = metadata.row_groups().iter().try_fold(0, add).ok_or_else(miscounted)?;
    let old = metadata.file_metadata();
    let (pairs, orders) = (old.key_value_metadata().cloned(), old.column_orders().cloned());
    let new =
        FileMetaData::new(old.version(), rows, old.created_by().map(Into::into), pairs, old.schema_descr_ptr(), orders);
    Ok(ParquetMetaDataBuilder::new(new).set_row_groups(metadata.into_builder().take_row_groups()).build())
}

/// Applies `change` to the elements of the schema that are no groups.
fn edit_columns(footer: &[u8], mut change: impl FnMut(&mut Vec<Field>)) -> Result<Vec<u8>> {
    edited(footer, SCHEMA_ELEMENTS, |fields| {
        let has_children = fields.iter().any(|field| field.id == CHILD_COUNT && field.value != ZERO);
        if !has_children && fields.iter().any(|field| field.id == PHYSICAL_TYPE) {
            change(fields);
        }
    })
}

/// Passes a file's bytes on, but for its end, which [`write`] amends.
pub struct Output {
    outlet: Outlet,
    end: Option<Vec<u8>>,
}

impl Output {
    pub fn new(outlet: Outlet) -> Self {
        Self { outlet, end: None }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.end {
            Some(end) => end.write(bytes),
            None => self.outlet.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.outlet.flush()
    }
}

/// Ends the file. `annotations` has, for each column, one that the crate cannot write.
pub fn write(mut file: SerializedFileWriter<Output>, annotations: Vec<Option<Annotation>>) -> Result<Outlet> {
    file.flush()?;
    file.inner_mut().end = Some(Vec::new());
    let Output { mut outlet, end } = file.into_inner()?;
    let end = end.unwrap_or_default();
    let (body, tail) = end.split_at(end.len() - FOOTER_SIZE);
    let (indexes, footer) = body.split_at(body.len() - FooterTail::try_from(tail)?.metadata_length());

    // The crate gives floats and INT96 orders of their own, for which Polars up to 1.41 refuses the whole file.
    let footer = edited(footer, COLUMN_ORDERS, |order| order.iter_mut().for_each(|choice| choice.id = TYPE_ORDER))?;
    let mut annotations = annotations.into_iter();
    let footer = edit_columns(&footer, |fields| fields.extend(annotations.next().flatten()))?;
    for part in [indexes, &footer, &u32::try_from(footer.len())?.to_le_bytes(), b"PAR1"] {
        outlet.write_all(part)?;
    }
    Ok(outlet)
}
