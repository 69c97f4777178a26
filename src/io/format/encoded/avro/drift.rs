//! The schema of an Avro file in which fields come, go or change their name or type.

use serde_json::{Value, json};

use super::schema::Avro;
use crate::data::table::Type;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::SchemaChange;
use crate::io::format::binary::names::{allowed_name, field_named};
use crate::io::format::encoded::types::{Record, Shape};

pub const TYPES: [Type; 5] = [Type::Text, Type::Int, Type::Float, Type::Bool, Type::Time];

/// That of a new or retyped field.
pub fn nullable(ty: Type) -> Value {
    let plain = match ty {
        Type::Int => json!("long"),
        Type::Float => json!("double"),
        Type::Bool => json!("boolean"),
        Type::Time => json!({"type": "long", "logicalType": "timestamp-micros"}),
        _ => json!("string"),
    };
    json!(["null", plain])
}

/// Changes a schema whose fields are still where `avro` found them.
pub fn change(avro: &Avro, schema: &mut Value, changes: &[SchemaChange]) -> Result<(), Fault> {
    let mut omitted = Vec::new();
    for change in changes {
        let (SchemaChange::Omit(_, name)
        | SchemaChange::Rename(_, name, _)
        | SchemaChange::Retype(name, _)
        | SchemaChange::Add(name, _)) = change;
        if let SchemaChange::Add(_, ty) = change {
            let fields = schema.get_mut("fields").and_then(Value::as_array_mut);
            let mut field = json!({"name": "", "type": nullable(*ty), "default": null});
            field_named(&mut field, allowed_name(name), name);
            fields.ok_or_else(|| refusal(name, "the schema is no record"))?.push(field);
            continue;
        }
        for slot in avro.types.slots(name) {
            let place = field_of(avro, slot.node).map_err(|cause| refusal(name, cause))?;
            let field = schema.pointer_mut(place).expect("the node was read from there");
            match change {
                SchemaChange::Rename(.., new) => field_named(field, allowed_name(new), new),
                SchemaChange::Retype(_, ty) => (field["type"], field["default"]) = (nullable(*ty), Value::Null),
                _ => omitted.push(place),
            }
        }
    }
    // The others keep their places until all are found.
    omitted.iter().for_each(|place| _ = schema.pointer_mut(place).map(Value::take));
    settle_fields(schema)?;
    match Avro::parse(&schema.to_string(), &[]) {
        Ok(_) => Ok(()),
        Err(cause) => Err(Fault::new(format!(
            "a field that goes defines a type for others, so the output has no schema: {cause}"
        ))
        .help("write JSON Lines or Parquet")),
    }
}

fn refusal(column: &str, cause: &str) -> Fault {
    Fault::new(format!("an Avro file cannot take this change of {}, as {cause}", quote(column)))
        .help("write JSON Lines or Parquet")
}

/// Where the schema has the field of a node, unless a change there would be one of other columns too.
fn field_of(avro: &Avro, node: usize) -> Result<&str, &'static str> {
    let types = &avro.types;
    let holds = |node: usize| move |record: &Record| record.fields.iter().any(|field| field.node == node);
    let record = types.records.iter().position(holds(node)).ok_or("it is no field of a record")?;
    let place = avro.places[node].strip_suffix("/type").ok_or("the schema is no record")?;
    let is_within = |outer: usize| {
        types.records[outer].fields.iter().any(|field| {
            avro.places[field.node].strip_suffix("/type").is_some_and(|outer| place.starts_with(&format!("{outer}/")))
        })
    };
    let uses = |record: usize| {
        types.nodes.iter().filter(|node| matches!(node.shape, Shape::Record(used) if used == record)).count()
    };
    let is_shared = (0..types.records.len()).any(|outer| (outer == record || is_within(outer)) && uses(outer) > 1);
    if is_shared { Err("other fields have the same type of record") } else { Ok(place) }
}

/// Takes out the fields that have become nulls, and fails if a record has a name twice.
fn settle_fields(schema: &mut Value) -> Result<(), Fault> {
    if let Some(fields) = schema.get_mut("fields").and_then(Value::as_array_mut) {
        fields.retain(|field| !field.is_null());
        let names: Vec<_> = fields.iter().filter_map(|field| field.get("name")?.as_str()).collect();
        if let Some((_, twice)) = names.iter().enumerate().find(|&(at, name)| names[..at].contains(name)) {
            return Err(Fault::new(format!("the output would have two fields named {}", quote(twice)))
                .help("choose another name, or `omit` the other field"));
        }
    }
    match schema {
        Value::Array(parts) => parts.iter_mut().try_for_each(settle_fields),
        Value::Object(parts) => {
            parts.iter_mut().filter(|(key, _)| *key != "default").try_for_each(|(_, part)| settle_fields(part))
        }
        _ => Ok(()),
    }
}
