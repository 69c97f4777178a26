//! The Arrow fields that a file's columns are read as, and those that Parquet can store.

use std::sync::Arc;

use arrow_schema::extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, parquet_to_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};
use serde_json::json;

use super::footer::Footer;
use super::int96::Precision;
use super::leaves::{INTERVAL, RAW, leaves, map_leaves};
use super::stored::Shared;
use crate::io::format::arrow::reshape::INT96_TEXT;

pub const UUID: &str = "arrow.uuid";
pub const JSON: &str = "arrow.json";

/// The schema with what `change` makes of each leaf and the index of its column.
pub fn map_columns(schema: &Schema, mut change: impl FnMut(usize, &Field) -> Field) -> Schema {
    let mut count = 0;
    let mut change = |leaf: &Field| {
        count += 1;
        change(count - 1, leaf)
    };
    let fields: Vec<_> = schema.fields().iter().map(|field| Arc::new(map_leaves(field, &mut change))).collect();
    Schema::new_with_metadata(fields, schema.metadata().clone())
}

/// Whether the writer left Arrow's schema in the footer.
pub fn has_hint(footer: &FileMetaData) -> bool {
    footer.key_value_metadata().into_iter().flatten().any(|pair| pair.key == ARROW_SCHEMA_META_KEY)
}

/// The schema of a file. Its INT96 columns take the types of the `first` input if they can.
pub fn of_file(file: &Shared, footer: &Footer, first: Option<&Schema>) -> Result<Schema> {
    let (descriptor, metadata) = (&footer.descriptor, footer.metadata.file_metadata());
    let mut is_hinted = has_hint(metadata);
    let schema = parquet_to_arrow_schema(descriptor, metadata.key_value_metadata()).or_else(|_| {
        // A program that changed the columns has passed on a hint that does not fit them.
        is_hinted = false;
        let pairs =
            metadata.key_value_metadata().into_iter().flatten().filter(|pair| pair.key != ARROW_SCHEMA_META_KEY);
        parquet_to_arrow_schema(descriptor, Some(&pairs.cloned().collect()))
    })?;
    let precision = |index| {
        (descriptor.column(index).physical_type() == Physical::INT96).then(|| Precision::of(file, footer, index))
    };
    let precisions =
        (0..descriptor.num_columns()).map(|index| precision(index).transpose()).collect::<Result<Vec<_>>>()?;
    let earlier = first.map(|first| leaves(first.fields())).unwrap_or_default();
    Ok(map_columns(&schema, |index, leaf| {
        let leaf = without_encoding(leaf);
        match &precisions[index] {
            Some(precision) => {
                let hint = is_hinted.then(|| leaf.data_type().clone());
                of_int96(leaf, precision, [earlier.get(index).map(|leaf| leaf.data_type().clone()), hint])
            }
            None => of_column(leaf, &descriptor.column(index)),
        }
    }))
}

fn of_int96(leaf: Field, precision: &Precision, preferred: [Option<DataType>; 2]) -> Field {
    let zone = if let DataType::Timestamp(_, zone) = leaf.data_type() { zone.clone() } else { None };
    let usual = [TimeUnit::Microsecond, TimeUnit::Nanosecond].map(|unit| DataType::Timestamp(unit, zone.clone()));
    let mut types = preferred.into_iter().flatten().chain(usual);
    match types.find(|data_type| data_type.is_string() || precision.fits(data_type)) {
        Some(timestamp @ DataType::Timestamp(..)) => leaf.with_data_type(timestamp),
        _ => {
            let metadata = leaf.metadata().clone().with(INT96_TEXT, "");
            leaf.with_data_type(DataType::Utf8).with_metadata(metadata)
        }
    }
}

/// Adds what the crate leaves out of a column's logical type.
fn of_column(leaf: Field, column: &ColumnDescriptor) -> Field {
    // GeoArrow spells out the default of Parquet, and takes a PROJJSON as an object.
    let crs = |crs: &Option<String>| {
        let crs = crs.as_deref().unwrap_or("OGC:CRS84");
        serde_json::from_str(crs).ok().filter(serde_json::Value::is_object).unwrap_or_else(|| crs.into())
    };
    let (name, details) = match (column.logical_type_ref(), column.converted_type()) {
        _ if leaf.data_type().is_null() => return leaf,
        (_, ConvertedType::INTERVAL) => return leaf.with_data_type(INTERVAL),
        (_, ConvertedType::ENUM) if *leaf.data_type() == DataType::Binary => {
            return leaf.with_data_type(DataType::Utf8);
        }
        _ if leaf.extension_type_name().is_some() => return leaf,
        (_, ConvertedType::JSON) => (JSON, String::new()),
        (Some(LogicalType::Uuid), _) => (UUID, String::new()),
        (Some(LogicalType::Geometry(geometry)), _) => {
            ("geoarrow.wkb", json!({ "crs": crs(&geometry.crs) }).to_string())
        }
        (Some(LogicalType::Geography(geography)), _) => {
            let edges = geography.algorithm.unwrap_or_default().to_string().to_lowercase();
            ("geoarrow.wkb", json!({ "crs": crs(&geography.crs), "edges": edges }).to_string())
        }
        _ => return leaf,
    };
    let metadata =
        leaf.metadata().clone().with(EXTENSION_TYPE_NAME_KEY, name).with(EXTENSION_TYPE_METADATA_KEY, details);
    leaf.with_metadata(metadata)
}

/// Parquet encodes values in its own way. Only dictionaries of strings or bytes come back from it, as in PyArrow.
fn without_encoding(leaf: &Field) -> Field {
    use DataType::*;
    match leaf.data_type() {
        Dictionary(_, values) if values.is_string() || matches!(**values, Binary | LargeBinary | BinaryView) => {
            leaf.clone()
        }
        Dictionary(_, values) => leaf.clone().with_data_type(values.as_ref().clone()),
        RunEndEncoded(_, values) => leaf
            .clone()
            .with_data_type(values.data_type().clone())
            .with_nullable(leaf.is_nullable() || values.is_nullable()),
        _ => leaf.clone(),
    }
}

/// Parquet has no seconds and no dates in milliseconds, and other readers would see bare numbers.
pub fn storable(field: &Field) -> Field {
    map_leaves(field, &mut |leaf| {
        let plain = without_encoding(leaf);
        let data_type = match plain.data_type() {
            values if values != leaf.data_type() => return storable(&plain),
            DataType::Timestamp(TimeUnit::Second, zone) => DataType::Timestamp(TimeUnit::Millisecond, zone.clone()),
            DataType::Time32(TimeUnit::Second) => DataType::Time32(TimeUnit::Millisecond),
            DataType::Date64 => DataType::Date32,
            other => other.clone(),
        };
        // The encoder lists a dictionary's values as they first appear.
        plain.with_data_type(data_type).with_dict_is_ordered(false)
    })
}

/// The schema with the types that the crate decodes to and encodes from, for a file with this `descriptor`.
pub fn for_codec(schema: &Schema, descriptor: &SchemaDescriptor) -> Schema {
    map_columns(schema, |index, leaf| match leaf.data_type() {
        DataType::Null => leaf.clone(),
        other if *other == INTERVAL || descriptor.column(index).physical_type() == Physical::INT96 => {
            leaf.clone().with_data_type(RAW)
        }
        _ => leaf.clone(),
    })
}

/// The schema for other readers. Text for INT96 is ours alone.
pub fn hint(schema: &Schema) -> Schema {
    map_columns(schema, |_, leaf| {
        let mut leaf = leaf.clone();
        // Parquet's logical types say the same, and Polars 1.30 refuses a file for any extension.
        if matches!(leaf.extension_type_name(), Some(UUID | JSON)) {
            leaf.metadata_mut().retain(|key, _| key != EXTENSION_TYPE_NAME_KEY && key != EXTENSION_TYPE_METADATA_KEY);
        }
        match leaf.metadata_mut().remove(INT96_TEXT) {
            Some(_) => leaf.with_data_type(DataType::Timestamp(TimeUnit::Nanosecond, None)),
            None => leaf,
        }
    })
}
