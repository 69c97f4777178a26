//! Reaching into structs, and changing what is in them.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{ArrowError, DataType, Field, FieldRef};

/// The key of metadata that marks a text as the unchanged INT96 stamps of a Parquet file.
pub const INT96_TEXT: &str = "pol:int96";

/// The fields of a nested type.
pub fn children(data_type: &DataType) -> Option<&[FieldRef]> {
    use DataType::*;
    match data_type {
        Struct(fields) => Some(fields),
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) | Map(item, _) => {
            Some(std::slice::from_ref(item))
        }
        _ => None,
    }
}

/// The array at a path within structs, with a null wherever one of them is null.
pub fn descend(array: &ArrayRef, path: &[usize]) -> ArrayRef {
    path.iter().fold(array.clone(), |array, &index| members(array.as_struct()).swap_remove(index))
}

fn members(structs: &StructArray) -> Vec<ArrayRef> {
    let Some(nulls) = structs.nulls() else { return structs.columns().to_vec() };
    let is_null = arrow_array::BooleanArray::new(!nulls.inner(), None);
    // Only the types that have no nulls of their own refuse them.
    let masked = |member: &ArrayRef| arrow_select::nullif::nullif(member, &is_null).unwrap_or_else(|_| member.clone());
    structs.columns().iter().map(masked).collect()
}

/// The field with a nullable `leaf` type at a path. A value may arrive in a struct that was null, and then the other
/// members are null, so they become nullable too.
pub fn retyped(field: &Field, path: &[usize], leaf: &DataType) -> Field {
    let (DataType::Struct(fields), Some((&index, path))) = (field.data_type(), path.split_first()) else {
        let mut field = field.clone().with_data_type(leaf.clone()).with_nullable(true).with_dict_is_ordered(false);
        // A polluted value need not be JSON any more, or among the values that Polars lists for an enum.
        field.metadata_mut().retain(|key, _| !key.starts_with("ARROW:extension:") && !key.starts_with("_PL_ENUM"));
        field.metadata_mut().remove(INT96_TEXT);
        return field;
    };
    let member = |(at, member): (usize, &FieldRef)| {
        let member = member.as_ref().clone().with_nullable(member.is_nullable() || field.is_nullable());
        if at == index { retyped(&member, path, leaf) } else { member }
    };
    field.clone().with_data_type(DataType::Struct(fields.iter().enumerate().map(member).collect()))
}

/// The array with another at a path, in a field that is [`retyped`] for it.
pub fn replaced(array: &ArrayRef, field: &Field, path: &[usize], leaf: ArrayRef) -> Result<ArrayRef, ArrowError> {
    let (DataType::Struct(fields), Some((&index, path))) = (field.data_type(), path.split_first()) else {
        return Ok(leaf);
    };
    let mut members = members(array.as_struct());
    members[index] = replaced(&members[index], &fields[index], path, leaf)?;
    let nulls = array.nulls().zip(members[index].nulls()).map(|(old, new)| NullBuffer::new(old.inner() | new.inner()));
    // Other members may be yet to get their new types.
    let typed =
        |(field, member): (&FieldRef, &ArrayRef)| field.as_ref().clone().with_data_type(member.data_type().clone());
    Ok(Arc::new(StructArray::try_new(fields.iter().zip(&members).map(typed).collect(), members, nulls)?))
}
