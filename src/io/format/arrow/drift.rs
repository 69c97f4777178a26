//! Record batches in which fields have come, gone, or changed their name or type.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use arrow_array::{Array, ArrayRef, RecordBatch, StructArray};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};

use super::columns::{leaves, of_values};
use super::guard::build_fault;
use super::values::{Builder, cast};
use super::{Style, Value, metadata};
use crate::data::table::{Column, Type};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::{ByteSink, Outlet, SchemaChange, Target, changed_names};

/// For each column, the type of `retype` that it has in this schema, if any.
pub fn plain_types(schema: &Schema, columns: &[Column]) -> Vec<Option<Type>> {
    let leaves = leaves(schema.fields());
    let exact = leaves.iter().map(|leaf| (leaf.name.clone(), leaf));
    let by_name: HashMap<_, _> = leaves.iter().map(|leaf| (leaf.name.to_lowercase(), leaf)).chain(exact).collect();
    let leaf = |name: &String| by_name.get(name).or_else(|| by_name.get(&name.to_lowercase()));
    let plain = |column: &Column| match of_values(&leaf(&column.name)?.data_type) {
        DataType::Int64 => Some(Type::Int),
        DataType::Float64 => Some(Type::Float),
        DataType::Boolean => Some(Type::Bool),
        other => other.is_string().then_some(Type::Text),
    };
    columns.iter().map(plain).collect()
}

/// The files of a folder may differ in the case of a name.
fn is_named(name: &str, wanted: &str) -> bool {
    name == wanted || name.to_lowercase() == wanted.to_lowercase()
}

fn array_of(mut texts: Builder, ty: Type) -> Result<ArrayRef, ArrowError> {
    let texts = texts.finish(&DataType::Utf8)?;
    match ty {
        Type::Int => cast(&texts, &DataType::Int64),
        Type::Float => cast(&texts, &DataType::Float64),
        Type::Bool => cast(&texts, &DataType::Boolean),
        Type::Time => {
            let times = cast(&texts, &DataType::Timestamp(TimeUnit::Microsecond, None))?;
            Ok(Arc::new(times.as_primitive::<TimestampMicrosecondType>().clone().with_timezone("UTC")))
        }
        _ => Ok(texts),
    }
}

/// What happens to the leaf at a path.
struct LeafChange<'a> {
    path: Vec<usize>,
    change: &'a SchemaChange,
    values: Option<ArrayRef>,
}

/// Nothing if the field is gone. `changes` are those within it, whose paths go on at `depth`.
fn changed_field(
    field: &FieldRef,
    array: &ArrayRef,
    changes: &[&LeafChange<'_>],
    depth: usize,
) -> Option<(FieldRef, ArrayRef)> {
    let (mut field, mut array) = (field.as_ref().clone(), array.clone());
    if changes.iter().any(|change| change.path.len() > depth) {
        let (fields, members, nulls) = array.as_struct().clone().into_parts();
        let (fields, members): (Vec<_>, _) = changed_fields(&fields, &members, changes, depth).flatten().unzip();
        array = Arc::new(StructArray::try_new(fields.into(), members, nulls).ok()?);
        return Some((field.with_data_type(array.data_type().clone()).into(), array));
    }
    for LeafChange { change, values, .. } in changes {
        match (change, values) {
            (SchemaChange::Rename(.., name), _) => field.set_name(name),
            (_, Some(values)) => {
                (field, array) = (Field::new(field.name(), values.data_type().clone(), true), values.clone())
            }
            _ => return None,
        }
    }
    Some((field.into(), array))
}

fn changed_fields<'a>(
    fields: &'a [FieldRef],
    arrays: &'a [ArrayRef],
    changes: &'a [&LeafChange<'_>],
    depth: usize,
) -> impl Iterator<Item = Option<(FieldRef, ArrayRef)>> {
    fields.iter().zip(arrays).enumerate().map(move |(at, (field, array))| {
        let within: Vec<_> = changes.iter().copied().filter(|change| change.path[depth] == at).collect();
        changed_field(field, array, &within, depth + 1)
    })
}

/// The batch with its changes, and for each of its fields the one that it is but for names, if any.
fn changed(
    batch: &RecordBatch,
    changes: &[SchemaChange],
    mut values: &[u8],
) -> Result<(RecordBatch, Vec<Option<usize>>), Fault> {
    let types = Vec::from_iter(changes.iter().filter_map(|change| match change {
        SchemaChange::Retype(_, ty) | SchemaChange::Add(_, ty) => Some(*ty),
        _ => None,
    }));
    let mut builders = Vec::from_iter(types.iter().map(|_| Builder::new(&DataType::Utf8)));
    while !values.is_empty() {
        builders.iter_mut().for_each(|builder| builder.add(Value::take(&mut values)));
    }
    let mut arrays = builders.into_iter().zip(types).map(|(texts, ty)| array_of(texts, ty).map_err(build_fault));
    let (schema, mut in_leaves, mut added) = (batch.schema(), Vec::new(), Vec::new());
    let (leaves, mut renamed) = (leaves(schema.fields()), Vec::new());
    for change in changes {
        let (name, values) = match change {
            SchemaChange::Omit(_, name) | SchemaChange::Rename(_, name, _) => (name, None),
            SchemaChange::Retype(name, _) | SchemaChange::Add(name, _) => (name, arrays.next().transpose()?),
        };
        if let (SchemaChange::Add(..), Some(values)) = (change, &values) {
            added.push((Arc::new(Field::new(name, values.data_type().clone(), true)), values.clone()));
            renamed.push(change.clone());
            continue;
        }
        let exact = leaves.iter().position(|leaf| leaf.name == *name);
        let at = exact.or_else(|| leaves.iter().position(|leaf| is_named(&leaf.name, name)));
        let at = at.ok_or_else(|| Fault::new(format!("{} is no field of the output", quote(name))))?;
        renamed.extend(match change {
            SchemaChange::Rename(_, _, new) => {
                let own = leaves[at].path.len() > 1;
                let prefix = name.rsplit_once('.').filter(|_| own).map(|(above, _)| format!("{above}."));
                Some(SchemaChange::Rename(at, name.clone(), prefix.unwrap_or_default() + new))
            }
            _ => values.is_none().then(|| SchemaChange::Omit(at, name.clone())),
        });
        in_leaves.push(LeafChange { path: leaves[at].path.clone(), change, values });
    }
    changed_names(&Vec::from_iter(leaves.into_iter().map(|leaf| leaf.name)), &renamed)?;

    let all = Vec::from_iter(&in_leaves);
    let kept = Vec::from_iter(changed_fields(schema.fields(), batch.columns(), &all, 0));
    let has_same_leaves =
        |at: &usize| all.iter().all(|it| it.path[0] != *at || matches!(it.change, SchemaChange::Rename(..)));
    let origins = (0..kept.len()).filter(|&at| kept[at].is_some()).map(|at| Some(at).filter(has_same_leaves));
    let origins = origins.chain(added.iter().map(|_| None)).collect();
    let (fields, arrays): (Vec<_>, Vec<_>) = kept.into_iter().flatten().chain(added).unzip();
    let metadata = metadata::for_fields(&schema, &fields);
    let batch = RecordBatch::try_new(Arc::new(Schema::new_with_metadata(fields, metadata)), arrays);
    Ok((batch.map_err(build_fault)?, origins))
}

/// `values` has a [`Value`] of text for each field that is added or has a new type, row by row.
pub fn changed_batch(batch: &RecordBatch, changes: &[SchemaChange], values: &[u8]) -> Result<RecordBatch, Fault> {
    if changes.is_empty() { Ok(batch.clone()) } else { Ok(changed(batch, changes, values)?.0) }
}

/// A sink for batches of `schema` once they have these changes.
pub fn changed_sink(
    (target, outlet): (Target, Outlet),
    schema: &SchemaRef,
    style: &Style,
    changes: &[SchemaChange],
) -> Result<Box<dyn ByteSink>, Fault> {
    let (empty, kept) = changed(&RecordBatch::new_empty(schema.clone()), changes, &[])?;
    let before = style.origins_of(schema.fields().len());
    let style = Style { origins: Some(kept.into_iter().map(|at| before[at?]).collect()), ..style.clone() };
    let schema = if changes.is_empty() { schema } else { empty.schema_ref() };
    target.sink(outlet, schema, &Vec::from_iter(0..schema.fields().len()), &style)
}
