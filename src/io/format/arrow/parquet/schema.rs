//! The Parquet types of an output, which keep what those of the input say beyond Arrow's.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, IntervalUnit, Schema};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::{ParquetError, Result};
use parquet::schema::types::{BasicTypeInfo, SchemaDescriptor, Type, TypePtr};

use super::fields::{JSON, UUID, map_columns};
use super::leaves::{INTERVAL, leaves};
use super::nodes::{column_for, copied, group_for, map_nodes};
use crate::data::text::quote;
use crate::io::format::arrow::reshape::INT96_TEXT;

/// The type for a field that is encoded, which had the type `theirs` in a Parquet input.
pub fn encoded(field: &FieldRef, theirs: Option<&TypePtr>) -> Result<TypePtr> {
    let leaves = leaves(std::slice::from_ref(field));
    if leaves.iter().any(|leaf| matches!(leaf.data_type(), DataType::Union(..))) {
        let name = quote(field.name());
        return Err(ParquetError::General(format!("the column {name} is a union, which Parquet lacks")));
    }
    // All intervals have one type in Parquet, but the converter is only for those that the crate can encode.
    let schema = map_columns(&Schema::new([field.clone()]), |_, leaf| match leaf.data_type() {
        &INTERVAL => leaf.clone().with_data_type(DataType::Interval(IntervalUnit::DayTime)),
        _ => leaf.clone(),
    });
    let plain = ArrowSchemaConverter::new().convert(&schema)?.get_column_root_ptr(0);

    let (mut their_columns, mut their_groups) = (Vec::new(), Vec::new());
    if let Some(theirs) = theirs {
        map_nodes(&copied(theirs)?, &mut 0, &mut |(first, node)| {
            if node.is_primitive() { &mut their_columns } else { &mut their_groups }.push((first, node.clone()));
            Ok(node.clone())
        })?;
    }
    // Lists and maps have their layout from the converter, so only other groups keep their logical types.
    let is_container = |group: &Type| group.get_basic_info().converted_type() != ConvertedType::NONE;
    their_groups.retain(|(_, group)| group.get_basic_info().logical_type_ref().is_some() && !is_container(group));
    map_nodes(&plain, &mut 0, &mut |(first, own)| {
        if own.is_primitive() {
            return column(own, leaves[first], their_columns.get(first).map(|(_, column)| &**column));
        }
        let is_same = |(start, group): &&(usize, TypePtr)| *start == first && group.name() == own.name();
        match their_groups.iter().find(is_same).filter(|_| !is_container(own)) {
            Some((_, group)) => group_for(own, group.get_basic_info().logical_type_ref(), own.get_fields().to_vec()),
            None => Ok(own.clone()),
        }
    })
}

/// The converter's `own` column for a leaf, with what the leaf's extension or the input's column adds.
fn column(own: &TypePtr, leaf: &Field, theirs: Option<&Type>) -> Result<TypePtr> {
    let physical = own.get_physical_type();
    let is_stamp = matches!(leaf.data_type(), DataType::Timestamp(..)) || leaf.metadata().contains_key(INT96_TEXT);
    let kept = theirs.filter(|theirs| theirs.get_physical_type() == physical).map(Type::get_basic_info);
    let builder = match (leaf.extension_type_name(), leaf.data_type()) {
        _ if is_stamp && theirs.is_some_and(|theirs| theirs.get_physical_type() == Physical::INT96) => {
            column_for(own, Physical::INT96)
        }
        (Some(UUID), DataType::FixedSizeBinary(16)) => {
            column_for(own, physical).with_logical_type(Some(LogicalType::Uuid))
        }
        (Some(JSON), _) if physical == Physical::BYTE_ARRAY => {
            column_for(own, physical).with_logical_type(Some(LogicalType::Json))
        }
        _ if let Some(theirs) = kept.filter(|theirs| says_more(theirs, own.get_basic_info())) => {
            column_for(own, physical)
                .with_logical_type(theirs.logical_type_ref().cloned())
                .with_converted_type(theirs.converted_type())
        }
        _ => return Ok(own.clone()),
    };
    builder.build().map(Arc::new)
}

/// Arrow has no word for geometry, BSON or an enum, nor for whether a time of day is in UTC.
fn says_more(theirs: &BasicTypeInfo, own: &BasicTypeInfo) -> bool {
    match (own.logical_type_ref(), theirs.logical_type_ref()) {
        // That of a column of nulls, which rules have filled.
        (_, Some(LogicalType::Unknown)) => false,
        (Some(LogicalType::String), _) => theirs.converted_type() == ConvertedType::ENUM,
        (Some(LogicalType::Time(_)), Some(LogicalType::Time(_))) => true,
        (Some(LogicalType::Time(_)), None) => theirs.converted_type() != ConvertedType::NONE,
        (logical, _) => logical.is_none() && own.converted_type() == ConvertedType::NONE,
    }
}

/// For each field, the indices of its columns.
pub fn columns_by_field(schema: &SchemaDescriptor) -> Vec<Vec<usize>> {
    let mut columns = vec![Vec::new(); schema.root_schema().get_fields().len()];
    (0..schema.num_columns()).for_each(|column| columns[schema.get_column_root_idx(column)].push(column));
    columns
}
