//! Reads an Avro schema.

use std::collections::HashMap;

use arrow_schema::{DataType, TimeUnit};
use serde_json::Value;

use super::skip::Skip;
use crate::data::text::quote;
use crate::io::format::binary::names::COLUMN_NAME;
use crate::io::format::binary::wire::Coding;
use crate::io::format::encoded::scalar::Scalar;
use crate::io::format::encoded::types::{Field, Node, Record, Shape, Types};

pub const COUNTED: Coding = Coding::Counted { is_zigzag: true };

pub struct Avro {
    pub(super) types: Types,
    /// For each node, where the schema has it, as a JSON pointer.
    pub(super) places: Vec<String>,
    pub(super) skips: Vec<Skip>,
}

impl Avro {
    /// `references` define the names that it uses, each after those that it uses itself. Fails with a clause.
    pub fn parse(text: &str, references: &[&str]) -> Result<Self, String> {
        let avro = Self { types: Types::default(), places: Vec::new(), skips: Vec::new() };
        let mut parser = Parser { avro, named: HashMap::new() };
        let mut root = 0;
        for text in references.iter().chain([&text]) {
            let schema = serde_json::from_str(text).map_err(|cause| format!("it is not JSON: {cause}"))?;
            root = parser.node(&schema, "", String::new())?;
        }
        let types = &mut parser.avro.types;
        if !types.branches(root).iter().all(|shape| matches!(shape, Shape::Record(_))) {
            // A record of one field has the bytes of that field.
            types.records.push(Record { fields: vec![Field::new("value", root)], is_open: false });
            root = types.add("record", Shape::Record(types.records.len() - 1));
        }
        types.root = root;
        parser.avro.skips = (0..types.nodes.len()).map(|node| Skip::of(types, node)).collect();
        Ok(parser.avro)
    }
}

struct Parser {
    avro: Avro,
    /// By their full names.
    named: HashMap<String, Node>,
}

fn text<'a>(schema: &'a Value, key: &str) -> Result<&'a str, String> {
    schema[key].as_str().ok_or_else(|| format!("a type or a field lacks its `{key}`"))
}

fn list<'a>(schema: &'a Value, key: &str) -> Result<&'a [Value], String> {
    schema[key].as_array().map(Vec::as_slice).ok_or_else(|| format!("a type lacks its `{key}`"))
}

fn full_name(name: &str, namespace: &str) -> String {
    if name.contains('.') || namespace.is_empty() { name.to_owned() } else { format!("{namespace}.{name}") }
}

impl Parser {
    fn node(&mut self, schema: &Value, namespace: &str, place: String) -> Result<usize, String> {
        let node = match schema {
            Value::String(name) => self.by_name(name, namespace)?,
            Value::Array(branches) => {
                let branch = |(index, branch)| self.node(branch, namespace, format!("{place}/{index}"));
                let branches: Vec<_> = branches.iter().enumerate().map(branch).collect::<Result<_, _>>()?;
                let nodes = branches.iter().map(|&branch| &self.avro.types.nodes[branch]);
                if nodes.clone().any(|node| matches!(node.shape, Shape::Union(_))) {
                    return Err("a union has a union as a branch".to_owned());
                }
                let name = nodes.map(|node| node.name.as_str()).collect::<Vec<_>>().join(" | ");
                Node { name, shape: Shape::Union(branches) }
            }
            _ if matches!(schema["type"], Value::Array(_) | Value::Object(_)) => {
                return self.node(&schema["type"], namespace, format!("{place}/type"));
            }
            _ => self.complex(schema, namespace, &place)?,
        };
        self.avro.places.push(place);
        Ok(self.avro.types.add(&node.name, node.shape))
    }

    fn by_name(&self, name: &str, namespace: &str) -> Result<Node, String> {
        let shape = match name {
            "null" => Shape::Null,
            "boolean" => Shape::Scalar(Scalar::Bool, Coding::Byte),
            "int" => Shape::Scalar(Scalar::INT, Coding::Zigzag),
            "long" => Shape::Scalar(Scalar::LONG, Coding::Zigzag),
            "float" => Shape::Scalar(Scalar::Single, Coding::Float),
            "double" => Shape::Scalar(Scalar::Double, Coding::Double),
            "bytes" => Shape::Scalar(Scalar::Bytes, COUNTED),
            "string" => Shape::Scalar(Scalar::Text, COUNTED),
            _ => {
                let named = self.named.get(&full_name(name, namespace)).or_else(|| self.named.get(name));
                return named.cloned().ok_or_else(|| format!("it does not define the type {}", quote(name)));
            }
        };
        Ok(Node { shape, name: name.to_owned() })
    }

    fn complex(&mut self, schema: &Value, namespace: &str, place: &str) -> Result<Node, String> {
        let kind = text(schema, "type")?;
        let own_name =
            || Ok::<_, String>(full_name(text(schema, "name")?, text(schema, "namespace").unwrap_or(namespace)));
        let shape = match kind {
            "array" => Shape::Array(self.node(&schema["items"], namespace, format!("{place}/items"))?),
            "map" => Shape::Map(self.node(&schema["values"], namespace, format!("{place}/values"))?),
            "record" | "error" => return self.record(schema, own_name()?, place),
            "enum" => {
                let is_plain = |symbol: &&str| !symbol.contains(|c: char| c.is_control() || c == '"' || c == '\\');
                let symbols = list(schema, "symbols")?.iter().zip(0..);
                let symbols =
                    symbols.map(|(symbol, number)| Some((symbol.as_str().filter(is_plain)?.to_owned(), number)));
                let symbols = symbols.collect::<Option<_>>().ok_or("a symbol of an enum is no name")?;
                Shape::Scalar(Scalar::Enum { symbols, is_open: false }, Coding::Zigzag)
            }
            "fixed" => {
                let size = schema["size"].as_u64().ok_or("a fixed type lacks its `size`")?;
                Shape::Scalar(Scalar::Bytes, Coding::Fixed(usize::try_from(size).unwrap_or(usize::MAX)))
            }
            _ => return Ok(logical(self.by_name(kind, namespace)?, schema)),
        };
        let node = logical(Node { shape, name: kind.to_owned() }, schema);
        if matches!(kind, "enum" | "fixed") {
            self.named.insert(own_name()?, node.clone());
        }
        Ok(node)
    }

    fn record(&mut self, schema: &Value, name: String, place: &str) -> Result<Node, String> {
        let index = self.avro.types.records.len();
        self.avro.types.records.push(Record::default());
        // Its fields may refer to it.
        let node = Node { shape: Shape::Record(index), name: name.clone() };
        self.named.insert(name.clone(), node.clone());
        let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
        for (number, field) in list(schema, "fields")?.iter().enumerate() {
            let node = self.node(&field["type"], namespace, format!("{place}/fields/{number}/type"))?;
            let name = text(field, COLUMN_NAME).or_else(|_| text(field, "name"))?;
            self.avro.types.records[index].fields.push(Field::new(name, node));
        }
        Ok(node)
    }
}

/// As the specification asks, a logical type that is unknown or does not fit its node is ignored.
fn logical(node: Node, schema: &Value) -> Node {
    let (Some(name), &Shape::Scalar(_, coding)) = (schema["logicalType"].as_str(), &node.shape) else { return node };
    let size = if let Coding::Fixed(size) = coding { Some(size) } else { None };
    let is_utc = !name.starts_with("local-");
    let scalar = match (node.name.as_str(), name.trim_start_matches("local-")) {
        ("int", "date") => Scalar::time(DataType::Date32, i32::MIN.into()..=i32::MAX.into()),
        ("int", "time-millis") => Scalar::TimeOfDay(3),
        ("long", "time-micros") => Scalar::TimeOfDay(6),
        ("long", "timestamp-millis") => Scalar::timestamp(TimeUnit::Millisecond, is_utc),
        ("long", "timestamp-micros") => Scalar::timestamp(TimeUnit::Microsecond, is_utc),
        ("long", "timestamp-nanos") => Scalar::timestamp(TimeUnit::Nanosecond, is_utc),
        ("string", "uuid") => Scalar::Uuid { is_packed: false },
        ("fixed", "uuid") if size == Some(16) => Scalar::Uuid { is_packed: true },
        ("bytes" | "fixed", "decimal") => match (schema["precision"].as_u64(), schema["scale"].as_u64().unwrap_or(0)) {
            (Some(digits @ 1..=76), scale) if scale <= digits && size.is_none_or(|size| size <= 32) => {
                let (digits, scale) = (digits as u8, scale as u8);
                let shape = Shape::Scalar(Scalar::Decimal { digits, scale, size }, coding);
                return Node { shape, name: format!("decimal({digits}, {scale})") };
            }
            _ => return node,
        },
        _ => return node,
    };
    Node { shape: Shape::Scalar(scalar, coding), name: name.to_owned() }
}
