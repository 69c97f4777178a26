//! Other programs keep their own schema in a table's metadata, and trust it over the columns.

use arrow_schema::{DataType, Field, FieldRef, Metadata, Schema};
use serde_json::{Value, json};

const SPARK: &str = "org.apache.spark.sql.parquet.row.metadata";
const PANDAS: &str = "pandas";
/// The starts of keys with schemas that their readers can do without.
const OTHERS: [&str; 7] = [
    "parquet.avro.schema",
    "avro.schema",
    "parquet.proto.",
    "thrift.",
    "iceberg.schema",
    "dremio.arrow.schema",
    "huggingface",
];

/// The input's metadata for an output that has `ids` and then the input's fields as they are in `fields`.
pub fn updated(input: &Schema, ids: &[Field], fields: &[Field]) -> Metadata {
    let is_same =
        |old: &Field, new: &Field| old.data_type() == new.data_type() && old.is_nullable() == new.is_nullable();
    let pairs = input.fields().iter().map(FieldRef::as_ref).zip(fields);
    let changes: Vec<_> = pairs.filter(|(old, new)| !is_same(old, new)).collect();
    if ids.is_empty() && changes.is_empty() {
        return input.metadata().clone();
    }
    let entry = |(key, text): (&String, &String)| {
        let update = match key.as_str() {
            SPARK => update_spark,
            PANDAS => update_pandas,
            _ if OTHERS.iter().any(|start| key.starts_with(start)) => return None,
            _ => return Some((key.clone(), text.clone())),
        };
        // One that cannot be updated is left out.
        let mut schema = serde_json::from_str(text).ok()?;
        update(&mut schema, ids, &changes)?;
        Some((key.clone(), schema.to_string()))
    };
    input.metadata().iter().filter_map(entry).collect()
}

/// The input's metadata for an output in which fields have come, gone or changed. Spark can do without its schema, and
/// pandas keeps what it knows of the fields that have stayed.
pub fn for_fields(input: &Schema, fields: &[FieldRef]) -> Metadata {
    if input.fields()[..] == *fields {
        return input.metadata().clone();
    }
    let stays = |name: &Value| {
        let is_alike =
            |old: &FieldRef| fields.iter().any(|new| new.name() == old.name() && new.data_type() == old.data_type());
        input.fields().iter().any(|old| name == old.name().as_str() && is_alike(old))
    };
    let entry = |(key, text): (&String, &String)| match key.as_str() {
        PANDAS => {
            let mut schema: Value = serde_json::from_str(text).ok()?;
            schema.get_mut("columns")?.as_array_mut()?.retain(|entry| stays(&entry["field_name"]));
            schema.get_mut("index_columns")?.as_array_mut()?.retain(|index| !index.is_string() || stays(index));
            Some((key.clone(), schema.to_string()))
        }
        _ => (key != SPARK && !OTHERS.iter().any(|start| key.starts_with(start))).then(|| (key.clone(), text.clone())),
    };
    input.metadata().iter().filter_map(entry).collect()
}

fn named<'a>(entries: &'a mut [Value], key: &str, field: &Field) -> Option<&'a mut Value> {
    entries.iter_mut().find(|entry| entry[key] == **field.name())
}

/// What Spark, pandas and NumPy call the types that a run gives to columns.
fn type_names(data_type: &DataType) -> Option<[&'static str; 3]> {
    match data_type {
        DataType::Utf8 => Some(["string", "unicode", "object"]),
        DataType::Int64 => Some(["long", "int64", "int64"]),
        DataType::Float64 => Some(["double", "float64", "float64"]),
        DataType::Boolean => Some(["boolean", "bool", "bool"]),
        _ => None,
    }
}

fn update_spark(schema: &mut Value, ids: &[Field], changes: &[(&Field, &Field)]) -> Option<()> {
    let entries = schema.get_mut("fields")?.as_array_mut()?;
    for &(old, new) in changes {
        let entry = named(entries, "name", old)?;
        entry["nullable"] = new.is_nullable().into();
        match (old.data_type(), new.data_type()) {
            (old, new) if old == new => {}
            (DataType::Struct(old), DataType::Struct(new)) => {
                let members: Vec<_> = old.iter().zip(new).map(|(old, new)| (&**old, &**new)).collect();
                update_spark(&mut entry["type"], &[], &members)?;
            }
            (_, new) => entry["type"] = type_names(new)?[0].into(),
        }
    }
    let id = |id: &Field| {
        Some(json!({ "name": id.name(), "type": type_names(id.data_type())?[0], "nullable": false, "metadata": {} }))
    };
    entries.splice(..0, ids.iter().map(id).collect::<Option<Vec<_>>>()?);
    Some(())
}

fn update_pandas(schema: &mut Value, ids: &[Field], changes: &[(&Field, &Field)]) -> Option<()> {
    let entries = schema.get_mut("columns")?.as_array_mut()?;
    for &(old, new) in changes.iter().filter(|(old, new)| old.data_type() != new.data_type()) {
        if let Some(entry) = named(entries, "field_name", old) {
            *entry = pandas_entry(new, entry["name"].take());
        }
    }
    entries.splice(..0, ids.iter().map(|id| pandas_entry(id, id.name().as_str().into())));
    // pandas would parse the names of the ids as it does the others: as numbers, say, or as tuples.
    let levels = schema.get_mut("column_indexes")?.as_array_mut()?;
    let are_texts =
        matches!(&levels[..], [level] if level["pandas_type"] == "unicode" || level["pandas_type"] == "string");
    if !ids.is_empty() && !are_texts {
        levels.clear();
    }
    Some(())
}

fn pandas_entry(field: &Field, name: Value) -> Value {
    // PyArrow goes by the type of the column itself if that here is `object`.
    let [_, pandas, numpy] = type_names(field.data_type()).unwrap_or(["object"; 3]);
    json!({ "name": name, "field_name": field.name(), "pandas_type": pandas, "numpy_type": numpy, "metadata": null })
}
