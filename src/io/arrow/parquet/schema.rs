//! Where the types of Parquet and Arrow differ in ways that the `parquet` crate does not bridge.

use std::sync::Arc;

use arrow_schema::extension::{EXTENSION_TYPE_METADATA_KEY, EXTENSION_TYPE_NAME_KEY};
use arrow_schema::{DataType, Field, FieldRef, Schema, TimeUnit};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::LogicalType;
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use crate::fault::quote;

const EXTENSIONS: [(&str, LogicalType); 2] = [("arrow.uuid", LogicalType::Uuid), ("arrow.json", LogicalType::Json)];

/// The schema with Arrow's extension types on the fields that the file marks as UUIDs or JSON.
pub fn with_extensions(schema: &Schema, stored: &SchemaDescriptor) -> Schema {
    let field = |(field, stored): (&FieldRef, &TypePtr)| {
        let (mut field, logical) = (Field::clone(field), stored.get_basic_info().logical_type_ref());
        let extension = EXTENSIONS.iter().find(|(_, known)| logical == Some(known));
        if let (Some((name, _)), None) = (extension, field.extension_type_name()) {
            field.metadata_mut().insert(EXTENSION_TYPE_NAME_KEY.to_owned(), (*name).to_owned());
            field.metadata_mut().insert(EXTENSION_TYPE_METADATA_KEY.to_owned(), String::new());
        }
        field
    };
    let fields: Vec<_> = schema.fields().iter().zip(stored.root_schema().get_fields()).map(field).collect();
    Schema::new_with_metadata(fields, schema.metadata().clone())
}

/// The other way round.
pub fn descriptor(schema: &Schema) -> Result<SchemaDescriptor> {
    let plain = ArrowSchemaConverter::new().convert(schema)?;
    let marked = |(field, plain): (&FieldRef, &TypePtr)| {
        let extension = EXTENSIONS.iter().find(|(name, _)| field.extension_type_name() == Some(name));
        let (Some((_, logical)), Type::PrimitiveType { basic_info, physical_type, type_length, .. }) =
            (extension, &**plain)
        else {
            return Ok(plain.clone());
        };
        let builder = Type::primitive_type_builder(plain.name(), *physical_type)
            .with_repetition(basic_info.repetition())
            .with_id(basic_info.has_id().then(|| basic_info.id()))
            .with_length(*type_length);
        builder.with_logical_type(Some(logical.clone())).build().map(Arc::new)
    };
    let fields = schema.fields().iter().zip(plain.root_schema().get_fields()).map(marked).collect::<Result<_>>()?;
    Ok(SchemaDescriptor::new(Arc::new(Type::group_type_builder(plain.name()).with_fields(fields).build()?)))
}

/// Parquet has no seconds and no dates in milliseconds, and other readers would see bare numbers.
pub fn storable(field: &Field) -> Result<Field> {
    let data_type = match field.data_type() {
        DataType::Timestamp(TimeUnit::Second, zone) => DataType::Timestamp(TimeUnit::Millisecond, zone.clone()),
        DataType::Date64 => DataType::Date32,
        DataType::Struct(fields) => {
            DataType::Struct(fields.iter().map(|field| storable(field)).collect::<Result<_>>()?)
        }
        DataType::List(item) => DataType::List(Arc::new(storable(item)?)),
        DataType::LargeList(item) => DataType::LargeList(Arc::new(storable(item)?)),
        DataType::Union(..) => {
            return Err(ParquetError::General(format!(
                "the column {} is a union, which Parquet lacks",
                quote(field.name())
            )));
        }
        other => other.clone(),
    };
    // The encoder lists a dictionary's values as they first appear.
    Ok(field.clone().with_data_type(data_type).with_dict_is_ordered(false))
}

/// For each field, the indices of its columns.
pub fn columns_by_field(schema: &SchemaDescriptor) -> Vec<Vec<usize>> {
    let mut columns = vec![Vec::new(); schema.root_schema().get_fields().len()];
    (0..schema.num_columns()).for_each(|column| columns[schema.get_column_root_idx(column)].push(column));
    columns
}
