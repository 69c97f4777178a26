//! Files with different fields as one table.

use std::sync::Arc;

use arrow_array::{ArrayRef, UInt32Array, new_null_array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef};
use arrow_select::take::take;

use super::cells::Cells;
use super::columns::{self, Clock, Leaf, native, of_values, plain_type};
use super::guard::plain;
use super::patch::Patcher;
use super::rows::Rows;
use super::values::{Builder, cast};
use super::{Arrays, Style, Table, Value, convert, metadata};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::{Chunk, Ids, Target, Writer};

/// A type that holds the values of both, if there is one.
fn wider(a: &DataType, b: &DataType) -> Option<DataType> {
    use DataType::*;
    let digits = |data_type: &DataType| match data_type {
        Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) => Some(*scale),
        other => other.is_integer().then_some(0),
    };
    Some(match (of_values(a), of_values(b)) {
        _ if a == b || b.is_null() => a.clone(),
        (Null, _) => b.clone(),
        (a, b) if a == b => a.clone(),
        (a, b) if a.is_unsigned_integer() && b.is_unsigned_integer() => UInt64,
        (a, b) if a.is_integer() && b.is_integer() => Int64,
        (a, b) if let Some((a, b)) = digits(a).zip(digits(b)) => Decimal128(38, a.max(b)),
        (a, b) if a.is_numeric() && b.is_numeric() => Float64,
        (Timestamp(a, zone), Timestamp(b, other)) if zone.is_some() == other.is_some() => {
            Timestamp(*a.max(b), zone.clone())
        }
        (time @ Timestamp(_, None), Date32 | Date64) | (Date32 | Date64, time @ Timestamp(_, None)) => time.clone(),
        (a, b) if native(a).is_some() && native(b).is_some() => Utf8,
        _ => return None,
    })
}

/// How rules see a column whose files differ in its type. Numbers and times stay so if they become strings.
pub fn type_for_rules(earlier: &DataType, later: &DataType) -> DataType {
    let is_time = |data_type| Clock::of(of_values(data_type)).is_some();
    match wider(earlier, later) {
        Some(DataType::Utf8) if of_values(later).is_string() && !earlier.is_null() => earlier.clone(),
        Some(DataType::Utf8) if is_time(earlier) && is_time(later) => earlier.clone(),
        Some(wider) => wider,
        None => if native(earlier).is_none() { earlier } else { later }.clone(),
    }
}

pub fn column_of(name: &str, data_type: &DataType, sample: &[Vec<u8>], declarations: &Declarations) -> Column {
    let leaves = [Leaf { name: name.to_owned(), path: Vec::new(), data_type: data_type.clone() }];
    let is_sampled = !columns::in_need_of_sample(&leaves, declarations).is_empty();
    columns::columns(&leaves, &[if is_sampled { sample.to_vec() } else { Vec::new() }], declarations).remove(0)
}

impl Table {
    pub fn column_types(&self) -> Vec<DataType> {
        self.leaves.iter().map(|leaf| leaf.data_type.clone()).collect()
    }

    /// For each column. Strings are one type, however a writer has laid them out.
    pub fn type_names(&self) -> Vec<String> {
        let name = |leaf: &Leaf| match of_values(&leaf.data_type) {
            text if text.is_string() => "string".to_owned(),
            other if other.is_numeric() || other.is_null() || *other == DataType::Boolean => {
                other.to_string().to_lowercase()
            }
            other => other.to_string(),
        };
        self.leaves.iter().map(name).collect()
    }

    /// Without the metadata in which files of one table differ.
    pub fn bare_schema(&self) -> SchemaRef {
        Arc::new(Schema::new(self.schema.fields().clone()))
    }
}

fn position(fields: &[FieldRef], name: &str) -> Option<usize> {
    let alike = || fields.iter().position(|field| field.name().to_lowercase() == name.to_lowercase());
    fields.iter().position(|field| field.name() == name).or_else(alike)
}

fn no_union(name: &str) -> Fault {
    Fault::new(format!("the files differ in the type of {}, so one file cannot hold them all", quote(name)))
        .help("write a folder, or write CSV or JSON Lines")
}

pub struct Union {
    schema: SchemaRef,
    leaves: Arc<[Leaf]>,
    style: Style,
    /// For each field that is a partition, its column.
    partitions: Vec<Option<(usize, Column)>>,
}

impl Union {
    /// The output takes the style of the `first` file. The `columns` are those of all schemas, and then the partitions.
    pub fn new<'a>(
        first: &Table,
        schemas: impl Iterator<Item = &'a SchemaRef> + Clone,
        columns: &[Column],
    ) -> Result<Self, Fault> {
        let mut fields = first.schema.fields().to_vec();
        for schema in schemas.clone().skip(1) {
            for field in schema.fields() {
                let Some(at) = position(&fields, field.name()) else {
                    fields.push(field.clone());
                    continue;
                };
                let data_type =
                    wider(fields[at].data_type(), field.data_type()).ok_or_else(|| no_union(field.name()))?;
                if data_type != *fields[at].data_type() {
                    fields[at] = Field::new(fields[at].name(), data_type, true).into();
                }
            }
        }
        for field in &mut fields {
            let own =
                |schema: &SchemaRef| position(schema.fields(), field.name()).map(|at| schema.field(at).is_nullable());
            let is_nullable = schemas.clone().any(|schema| own(schema) != Some(false));
            *field = field.as_ref().clone().with_nullable(is_nullable).with_dict_is_ordered(false).into();
        }
        let is_kept =
            |at: &usize| first.schema.fields().get(*at).is_some_and(|own| own.data_type() == fields[*at].data_type());
        let mut origins = Vec::from_iter((0..fields.len()).map(|at| Some(at).filter(is_kept)));
        for column in columns.iter().skip(columns::leaves(&fields).len()) {
            let data_type = if column.has_only_dates { DataType::Date32 } else { plain_type(column) };
            fields.push(
                Field::new(&column.name, if column.doubt.is_some() { DataType::Utf8 } else { data_type }, true).into(),
            );
            origins.push(None);
        }
        let (leaves, mut partitions) = (columns::leaves(&fields), vec![None; fields.len()]);
        for (index, column) in columns.iter().enumerate() {
            let leaf =
                leaves.get(index).filter(|leaf| leaf.name == column.name).ok_or_else(|| no_union(&column.name))?;
            partitions[leaf.path[0]] = column.is_partition.then(|| (index, column.clone()));
        }
        let style = Style { origins: Some(origins), has_batches: true, ..first.style.clone() };
        let metadata = metadata::for_fields(&first.schema, &fields);
        Ok(Self {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            leaves: leaves.into(),
            style,
            partitions,
        })
    }

    pub fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Box<dyn Writer> {
        Box::new(Patcher::new((&self.schema, None), &self.leaves, plan, ids, target, self.style.clone()))
    }

    /// The rows of a file with this `schema`. `part` gives the value that its folders have for a column.
    pub fn widen<'a>(
        &self,
        rows: &dyn Chunk,
        schema: &Schema,
        part: impl Fn(usize) -> Option<&'a str>,
    ) -> Result<Box<dyn Chunk>, Fault> {
        let own: &Rows = rows.expect();
        let array = |(field, partition): (&FieldRef, &Option<(usize, Column)>)| {
            let (data_type, count) = (field.data_type(), own.arrays.rows);
            let array = position(schema.fields(), field.name()).and_then(|at| own.arrays.fields[at].as_ref());
            let array = match (array, partition.as_ref().and_then(|(index, column)| Some((part(*index)?, column)))) {
                (Some(array), _) if data_type.is_string() && !of_values(array.data_type()).is_string() => {
                    Cells::of(array).and_then(|cells| cast(&(Arc::new(cells.texts(count)?) as ArrayRef), data_type))
                }
                (Some(array), _) => cast(array, data_type),
                (None, Some((cell, column))) => repeated(cell, column, data_type, count),
                (None, None) => Ok(new_null_array(data_type, count)),
            };
            array.map(Some).map_err(|cause| {
                let (place, name) = (rows.place(0), quote(field.name()));
                Fault::new(format!(
                    "{place}: {name} does not fit the type that it has in other files: {}",
                    plain(&cause)
                ))
                .help("write a folder, or write CSV or JSON Lines")
            })
        };
        let fields = self.schema.fields().iter().zip(&self.partitions).map(array).collect::<Result<_, _>>()?;
        Ok(Box::new(own.with_arrays(Arrays { fields, rows: own.arrays.rows }, &self.leaves)))
    }
}

fn repeated(cell: &str, column: &Column, data_type: &DataType, count: usize) -> Result<ArrayRef, ArrowError> {
    let is_null = column.is_null(cell.as_bytes()) && !(cell.is_empty() && data_type.is_string());
    let value = if is_null { Some(Value::Null) } else { convert::value(cell.as_bytes(), column, data_type) };
    let mut builder = Builder::new(data_type);
    builder.add(value.ok_or_else(|| ArrowError::CastError(format!("it is {}", quote(cell))))?);
    take(&builder.finish(data_type)?, &UInt32Array::from_value(0, count), None)
}
