//! Rebuilds a Parquet schema node by node, without what the crate cannot read or write.

use std::sync::Arc;

use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{BasicTypeInfo, PrimitiveTypeBuilder, SchemaDescriptor, Type, TypePtr};

/// A group or a column, and the index of its first column within its field.
type Node<'a> = (usize, &'a TypePtr);

fn id(info: &BasicTypeInfo) -> Option<i32> {
    info.has_id().then(|| info.id())
}

/// A column in the place of another, as yet without a logical type.
pub fn column_for(old: &Type, physical: Physical) -> PrimitiveTypeBuilder<'_> {
    let info = old.get_basic_info();
    let builder = Type::primitive_type_builder(old.name(), physical).with_repetition(info.repetition());
    let length = if let Type::PrimitiveType { type_length, .. } = old { *type_length } else { -1 };
    builder.with_id(id(info)).with_length(length)
}

pub fn group_for(old: &Type, logical: Option<&LogicalType>, fields: Vec<TypePtr>) -> Result<TypePtr> {
    let info = old.get_basic_info();
    let mut builder = Type::group_type_builder(old.name()).with_converted_type(info.converted_type());
    if info.has_repetition() {
        builder = builder.with_repetition(info.repetition());
    }
    builder.with_logical_type(logical.cloned()).with_id(id(info)).with_fields(fields).build().map(Arc::new)
}

/// The tree with what `change` makes of each node, children first. `columns` counts the columns so far.
pub fn map_nodes(
    node: &TypePtr,
    columns: &mut usize,
    change: &mut dyn FnMut(Node<'_>) -> Result<TypePtr>,
) -> Result<TypePtr> {
    let first = *columns;
    if node.is_primitive() {
        *columns += 1;
        return change((first, node));
    }
    let fields = node.get_fields().iter().map(|field| map_nodes(field, columns, change)).collect::<Result<_>>()?;
    change((first, &group_for(node, node.get_basic_info().logical_type_ref(), fields)?))
}

/// Whether the logical type is newer than the crate, which then cannot write it.
pub fn is_unknown(node: &Type) -> bool {
    matches!(node.get_basic_info().logical_type_ref(), Some(LogicalType::_Unknown { .. }))
}

fn without_unknown(node: &TypePtr) -> Result<TypePtr> {
    match &**node {
        _ if !is_unknown(node) => Ok(node.clone()),
        Type::PrimitiveType { physical_type, .. } => column_for(node, *physical_type).build().map(Arc::new),
        Type::GroupType { fields, .. } => group_for(node, None, fields.clone()),
    }
}

/// The schema for the crate's decoders and encoders. Pages of INT96 and INTERVAL are just those of 12 plain bytes.
pub fn for_codec(descriptor: &SchemaDescriptor) -> Result<SchemaDescriptor> {
    let root = map_nodes(&descriptor.root_schema_ptr(), &mut 0, &mut |(_, node)| {
        let info = node.get_basic_info();
        let is_raw = node.is_primitive()
            && info.logical_type_ref() != Some(&LogicalType::Unknown)
            && (node.get_physical_type() == Physical::INT96 || info.converted_type() == ConvertedType::INTERVAL);
        if is_raw {
            column_for(node, Physical::FIXED_LEN_BYTE_ARRAY).with_length(12).build().map(Arc::new)
        } else {
            without_unknown(node)
        }
    });
    root.map(SchemaDescriptor::new)
}

/// The type for a field that is copied.
pub fn copied(theirs: &TypePtr) -> Result<TypePtr> {
    map_nodes(theirs, &mut 0, &mut |(_, node)| without_unknown(node))
}
