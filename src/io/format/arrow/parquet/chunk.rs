//! What the footer says of a column chunk that is copied or has been encoded.

use parquet::basic::SortOrder;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescPtr;

/// Whether the bounds hold in the order that the type defines, which is the only one that our footers name.
fn has_sound_bounds(statistics: &Statistics, column: &ColumnDescPtr) -> bool {
    let is_ordered = !matches!(column.sort_order(), SortOrder::UNDEFINED | SortOrder::INT96_TIMESTAMP);
    // The bounds leave NaN out, so readers that put it above all numbers would skip its rows.
    is_ordered && statistics.nan_count_opt().is_none_or(|count| count == 0)
}

/// Makes it a chunk of the output's `column`. One of an `unknown` type has no order to go by.
pub fn relabel(chunk: &mut ColumnCloseResult, column: ColumnDescPtr, is_unknown: bool) -> Result<()> {
    let old = &chunk.metadata;
    let statistics = old.statistics().filter(|statistics| !is_unknown && has_sound_bounds(statistics, &column));
    let mut new = ColumnChunkMetaData::builder(column)
        .set_compression_codec(old.compression_codec())
        .set_encodings_mask(*old.encodings_mask())
        .set_total_compressed_size(old.compressed_size())
        .set_total_uncompressed_size(old.uncompressed_size())
        .set_num_values(old.num_values())
        .set_data_page_offset(old.data_page_offset())
        .set_dictionary_page_offset(old.dictionary_page_offset())
        .set_unencoded_byte_array_data_bytes(old.unencoded_byte_array_data_bytes())
        .set_repetition_level_histogram(old.repetition_level_histogram().cloned())
        .set_definition_level_histogram(old.definition_level_histogram().cloned());
    match statistics {
        Some(statistics) => new = new.set_statistics(statistics.clone()),
        None => chunk.column_index = None,
    }
    if let Some(statistics) = old.geo_statistics() {
        new = new.set_geo_statistics(Box::new(statistics.clone()));
    }
    if let Some(counts) = old.page_encoding_stats() {
        new = new.set_page_encoding_stats(counts.clone());
    }
    chunk.metadata = new.build()?;
    Ok(())
}
