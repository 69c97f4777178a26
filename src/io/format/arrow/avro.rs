//! Any other format as an Avro file, by way of the record batches that Parquet is made of.

use std::collections::HashSet;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal256Type, Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_schema::{ArrowError, DataType, Field, Fields, SchemaRef, TimeUnit};
use serde_json::{Value, json};

use crate::error::Fault;
use crate::io::format::binary::container::{BlockSink, Header};
use crate::io::format::binary::names::{allowed_name, field_named};
use crate::io::format::binary::wire::{put_counted, put_zigzag, shortest};
use crate::io::format::{ByteSink, Outlet, Portion};

pub fn sink(outlet: Outlet, schema: &SchemaRef) -> Result<Box<dyn ByteSink>, Fault> {
    let (name, header) = (outlet.name.clone(), Header::new(record(schema.fields(), &mut 0).to_string()));
    Ok(Box::new(BatchSink { name, fields: schema.fields().clone(), blocks: Box::new(BlockSink::new(outlet, header)?) }))
}

/// The nearest type that Avro has.
fn nearest(data_type: &DataType) -> DataType {
    use DataType::*;
    match data_type {
        Int8 | Int16 | UInt8 | UInt16 => Int32,
        UInt32 => Int64,
        UInt64 => Decimal256(20, 0),
        Float16 => Float32,
        &(Decimal32(digits, scale @ 0..) | Decimal64(digits, scale @ 0..) | Decimal128(digits, scale @ 0..)) => {
            Decimal256(digits, scale)
        }
        Date64 => Date32,
        Timestamp(TimeUnit::Second, zone) => Timestamp(TimeUnit::Millisecond, zone.clone()),
        Time32(_) => Time64(TimeUnit::Microsecond),
        LargeBinary | BinaryView | FixedSizeBinary(_) => Binary,
        Dictionary(_, values) => nearest(values),
        LargeList(item) | FixedSizeList(item, _) | ListView(item) | LargeListView(item) => List(item.clone()),
        Boolean
        | Int32
        | Int64
        | Float32
        | Float64
        | Decimal256(_, 0..)
        | Date32
        | Timestamp(..)
        | Binary
        | List(_)
        | Struct(_)
        | Map(..)
        | Time64(TimeUnit::Microsecond) => data_type.clone(),
        _ => Utf8,
    }
}

/// `count` is that of the records so far, each of which needs a name of its own.
fn record(fields: &Fields, count: &mut usize) -> Value {
    let name = if *count == 0 { "Row".to_owned() } else { format!("Row{count}") };
    *count += 1;
    let mut taken = HashSet::new();
    let field = |field: &Arc<Field>| {
        let mut name = allowed_name(field.name());
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        let mut entry = json!({"name": "", "type": type_of(field, count)});
        if is_nullable(field) {
            entry["default"] = Value::Null;
        }
        field_named(&mut entry, name, field.name());
        entry
    };
    json!({"type": "record", "name": name, "fields": fields.iter().map(field).collect::<Vec<_>>()})
}

fn is_nullable(field: &Field) -> bool {
    field.is_nullable() || field.data_type().is_null()
}

/// The key and the value of a map's entries.
fn entry_fields(entries: &Field) -> &Fields {
    let DataType::Struct(fields) = entries.data_type() else { unreachable!("Arrow's maps hold structs") };
    fields
}

fn type_of(field: &Field, count: &mut usize) -> Value {
    let logical = |base: &str, name: &str| json!({"type": base, "logicalType": name});
    let plain = match nearest(field.data_type()) {
        DataType::Boolean => json!("boolean"),
        DataType::Int32 => json!("int"),
        DataType::Int64 => json!("long"),
        DataType::Float32 => json!("float"),
        DataType::Float64 => json!("double"),
        DataType::Binary => json!("bytes"),
        DataType::Date32 => logical("int", "date"),
        DataType::Time64(_) => logical("long", "time-micros"),
        DataType::Timestamp(unit, zone) => {
            let unit = ["millis", "millis", "micros", "nanos"][unit as usize];
            logical("long", &format!("{}timestamp-{unit}", if zone.is_some() { "" } else { "local-" }))
        }
        DataType::Decimal256(digits, scale) => {
            json!({"type": "bytes", "logicalType": "decimal", "precision": digits, "scale": scale})
        }
        DataType::List(item) => json!({"type": "array", "items": type_of(&item, count)}),
        DataType::Map(entries, _) => json!({"type": "map", "values": type_of(&entry_fields(&entries)[1], count)}),
        DataType::Struct(fields) => record(&fields, count),
        _ => json!("string"),
    };
    if is_nullable(field) { json!(["null", plain]) } else { plain }
}

/// Appends the value of one row.
type Encoder = Box<dyn Fn(usize, &mut Vec<u8>)>;

fn cast(array: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(array, to, &CastOptions { safe: false, ..CastOptions::default() })
}

fn encoder(field: &Field, array: &dyn Array) -> Result<Encoder, ArrowError> {
    let array = cast(array, &nearest(field.data_type()))?;
    let (nulls, own) = (array.logical_nulls(), array.clone());
    let plain: Encoder = match array.data_type() {
        DataType::Boolean => Box::new(move |row, out| out.push(own.as_boolean().value(row).into())),
        DataType::Float32 => {
            Box::new(move |row, out| out.extend(own.as_primitive::<Float32Type>().value(row).to_le_bytes()))
        }
        DataType::Float64 => {
            Box::new(move |row, out| out.extend(own.as_primitive::<Float64Type>().value(row).to_le_bytes()))
        }
        DataType::Binary => Box::new(move |row, out| put_counted(own.as_binary::<i32>().value(row), true, out)),
        DataType::Utf8 => {
            Box::new(move |row, out| put_counted(own.as_string::<i32>().value(row).as_bytes(), true, out))
        }
        DataType::Decimal256(..) => Box::new(move |row, out| {
            put_counted(&shortest(own.as_primitive::<Decimal256Type>().value(row)), true, out);
        }),
        DataType::List(item) => {
            let list = array.as_list::<i32>();
            blocks(list.value_offsets().to_vec(), vec![encoder(item, list.values())?])
        }
        DataType::Map(entries, _) => {
            let (map, key) = (array.as_map(), Field::new("key", DataType::Utf8, false));
            let parts = vec![encoder(&key, map.keys())?, encoder(&entry_fields(entries)[1], map.values())?];
            blocks(map.value_offsets().to_vec(), parts)
        }
        DataType::Struct(fields) => members(fields, array.as_struct())?,
        _ => {
            let ints = cast(&array, &DataType::Int64)?;
            Box::new(move |row, out| put_zigzag(ints.as_primitive::<Int64Type>().value(row), out))
        }
    };
    if !is_nullable(field) {
        return Ok(plain);
    }
    Ok(Box::new(move |row, out| {
        let is_null = nulls.as_ref().is_some_and(|nulls| nulls.is_null(row));
        put_zigzag((!is_null).into(), out);
        if !is_null {
            plain(row, out);
        }
    }))
}

fn members(fields: &Fields, array: &StructArray) -> Result<Encoder, ArrowError> {
    let parts = fields.iter().zip(array.columns()).map(|(field, array)| encoder(field, array));
    let parts = parts.collect::<Result<Vec<_>, _>>()?;
    Ok(Box::new(move |row, out| parts.iter().for_each(|part| part(row, out))))
}

fn blocks(offsets: Vec<i32>, parts: Vec<Encoder>) -> Encoder {
    Box::new(move |row, out| {
        let items = offsets[row] as usize..offsets[row + 1] as usize;
        if !items.is_empty() {
            put_zigzag(items.len() as i64, out);
        }
        items.for_each(|item| parts.iter().for_each(|part| part(item, out)));
        out.push(0);
    })
}

struct BatchSink {
    name: String,
    fields: Fields,
    blocks: Box<BlockSink>,
}

impl ByteSink for BatchSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let Some(batch) = portion.batch.take() else { return Ok(()) };
        let (rows, mut record) = (batch.num_rows(), Vec::new());
        let encode = members(&self.fields, &batch.into()).map_err(|cause| {
            Fault::new(format!("cannot write {} as Avro: {cause}", self.name)).help("write Parquet or Arrow")
        })?;
        (0..rows).try_for_each(|row| {
            record.clear();
            encode(row, &mut record);
            self.blocks.add(&record)
        })
    }

    fn finish(self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.blocks.finish(trailer)
    }
}
