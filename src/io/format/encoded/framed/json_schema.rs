//! Reads what a JSON Schema asks of single values: their types, their bounds, and whether they must be there.

use std::collections::HashMap;
use std::sync::Arc;

use regex::Regex;
use serde_json::Value;

use crate::data::number;
use crate::io::format::binary::wire::{Coding, Cursor, Damage};
use crate::io::format::encoded::codec::{Codec, Leaf, View};
use crate::io::format::encoded::scalar::{New, Scalar};
use crate::io::format::encoded::types::{DEEPEST, Field, Record, Shape, Types};

pub struct JsonSchema(Types);

impl JsonSchema {
    /// `references` are other documents, each with the name by which `$ref` knows it. Fails with a clause.
    pub fn parse(text: &str, references: &[(String, String)]) -> Result<Self, String> {
        let read = |(name, text): (&str, &str)| match serde_json::from_str(text) {
            Ok(document) => Ok((name.to_owned(), document)),
            Err(cause) => Err(format!("it is not JSON: {cause}")),
        };
        let texts = [("", text)].into_iter().chain(references.iter().map(|(name, text)| (&**name, &**text)));
        let documents: Vec<_> = texts.map(read).collect::<Result<_, _>>()?;
        let types = Types { is_json: true, ..Types::default() };
        let mut parser = Parser { documents: &documents, types, known: HashMap::new(), depth: 0 };
        parser.types.root = parser.node((0, &documents[0].1));
        Ok(Self(parser.types))
    }
}

impl Codec for JsonSchema {
    fn types(&self) -> &Types {
        &self.0
    }

    fn show(&self, from: &mut Cursor<'_>, _: &[bool], view: &mut View) -> Result<(), Damage> {
        let text = from.take(from.bytes.len() - from.at)?;
        if text.trim_ascii().is_empty() {
            return Err("it is blank".into());
        }
        // A tab is to JSON what a line break is.
        view.text.extend(text.iter().map(|&byte| if matches!(byte, b'\r' | b'\n') { b'\t' } else { byte }));
        Ok(())
    }

    fn encode(&self, _: &Leaf, _: &[u8], _: Option<New<'_>>, _: &mut Vec<u8>) -> Option<()> {
        None
    }
}

/// A schema, and the index of its document.
type Part<'a> = (usize, &'a Value);

struct Parser<'a> {
    documents: &'a [(String, Value)],
    types: Types,
    /// The node of each schema that has been met, so that one may refer to itself.
    known: HashMap<*const Value, usize>,
    depth: usize,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

impl<'a> Parser<'a> {
    fn node(&mut self, part: Part<'a>) -> usize {
        if let Some(&node) = self.known.get(&std::ptr::from_ref(part.1)) {
            return node;
        }
        let node = self.types.add("any", Shape::Any);
        self.known.insert(part.1, node);
        self.depth += 1;
        let branches = if self.depth < DEEPEST { self.branches(&self.parts(part)) } else { Vec::new() };
        self.depth -= 1;
        if !branches.is_empty() {
            let names: Vec<_> = branches.iter().map(|&branch| self.types.nodes[branch].name.as_str()).take(8).collect();
            self.types.nodes[node].name = crate::data::text::truncated(&names.join(" | "), 80);
            self.types.nodes[node].shape = Shape::Union(branches);
        }
        node
    }

    /// A schema, and all that it takes in by `$ref` and `allOf`.
    fn parts(&self, first: Part<'a>) -> Vec<Part<'a>> {
        let (mut parts, mut waiting) = (Vec::<Part<'a>>::new(), vec![first]);
        while let Some((document, schema)) = waiting.pop() {
            if parts.iter().all(|(_, known)| !std::ptr::eq(*known, schema)) {
                parts.push((document, schema));
                waiting.extend(items(&schema["allOf"]).iter().rev().map(|part| (document, part)));
                waiting.extend(schema["$ref"].as_str().and_then(|target| self.resolve(document, target)));
            }
        }
        parts
    }

    fn resolve(&self, document: usize, target: &str) -> Option<Part<'a>> {
        let (name, pointer) = target.split_once('#').unwrap_or((target, ""));
        let is_named = |(own, schema): &(String, Value)| {
            own == name || schema["$id"] == name || own.ends_with(&format!("/{name}"))
        };
        let document = if name.is_empty() { document } else { self.documents.iter().position(is_named)? };
        Some((document, self.documents[document].1.pointer(pointer)?))
    }

    /// None if any value will do.
    fn branches(&mut self, parts: &[Part<'a>]) -> Vec<usize> {
        let get = |key: &str| parts.iter().find_map(|&(document, schema)| Some((document, schema.get(key)?)));
        let listed =
            get("enum").map(|(_, list)| items(list)).or(get("const").map(|(_, one)| std::slice::from_ref(one)));
        let names: Vec<&str> = match (get("type"), listed) {
            (Some((_, Value::String(name))), _) => vec![name],
            (Some((_, names)), _) => items(names).iter().filter_map(Value::as_str).collect(),
            (None, Some(listed)) => {
                let is_listed = |name: &&str| listed.iter().any(|value| type_of(value) == *name);
                ["null", "string", "number", "boolean"].into_iter().filter(is_listed).collect()
            }
            (None, None) => get("properties").map(|_| "object").into_iter().collect(),
        };
        let choices = get("oneOf").or(get("anyOf")).filter(|_| names.iter().all(|name| *name == "object"));
        let mut branches: Vec<_> = choices
            .into_iter()
            .flat_map(|(at, list)| items(list).iter().map(move |one| (at, one)))
            .map(|one| self.node(one))
            .collect();
        for name in names {
            let scalar = |scalar| Shape::Scalar(restricted(scalar, parts, listed), Coding::Byte);
            let shape = match name {
                "null" if listed.is_some_and(|listed| !listed.contains(&Value::Null)) => continue,
                "null" => Shape::Null,
                "boolean" => scalar(Scalar::Bool),
                "integer" => scalar(Scalar::LONG),
                "number" => scalar(Scalar::Double),
                "string" => scalar(Scalar::Text),
                "array" => Shape::Array(self.node(get("items").unwrap_or((0, &Value::Null)))),
                "object" => {
                    let values = get("additionalProperties").filter(|(_, values)| values.is_object());
                    match values.filter(|_| get("properties").is_none()) {
                        Some(values) => Shape::Map(self.node(values)),
                        None => self.record(parts),
                    }
                }
                _ => Shape::Any,
            };
            let is_listed = listed.is_some() && name != "null";
            let is_bounded = matches!(shape, Shape::Scalar(Scalar::Restricted(..), _));
            let name = if is_listed {
                "enum"
            } else if is_bounded {
                &format!("restricted {name}")
            } else {
                name
            };
            branches.push(self.types.add(name, shape));
        }
        branches
    }

    fn record(&mut self, parts: &[Part<'a>]) -> Shape {
        let is_required =
            |name: &str| parts.iter().flat_map(|(_, schema)| items(&schema["required"])).any(|one| one == name);
        let mut fields = Vec::new();
        for &(document, schema) in parts {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                fields.push(Field {
                    may_be_absent: !is_required(name),
                    ..Field::new(name, self.node((document, property)))
                });
            }
        }
        let is_open = parts.iter().all(|(_, schema)| schema["additionalProperties"] != false);
        self.types.records.push(Record { fields, is_open });
        Shape::Record(self.types.records.len() - 1)
    }
}

type Test = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// With the bounds that the parts set, and with no other values than the `listed` ones.
fn restricted(scalar: Scalar, parts: &[Part<'_>], listed: Option<&[Value]>) -> Scalar {
    let is_text = matches!(scalar, Scalar::Text);
    let entries = parts.iter().filter_map(|(_, schema)| schema.as_object()).flatten();
    let mut tests: Vec<Test> = entries.filter_map(|(key, value)| test(key, value, is_text)).collect();
    if let Some(listed) = listed.map(<[Value]>::to_vec) {
        let is = |value: &Value, text: &str| match value {
            Value::String(listed) => listed == text,
            Value::Bool(listed) => text.parse() == Ok(*listed),
            _ => value.as_f64().is_some_and(|listed| number::parse(text.as_bytes()) == Some(listed)),
        };
        tests.push(Box::new(move |text| listed.iter().any(|value| is(value, text))));
    }
    if tests.is_empty() {
        return scalar;
    }
    let passes = move |text: &[u8]| str::from_utf8(text).is_ok_and(|text| tests.iter().all(|test| test(text)));
    Scalar::Restricted(Box::new(scalar), Arc::new(passes))
}

fn test(key: &str, value: &Value, is_text: bool) -> Option<Test> {
    if let ("pattern", true) = (key, is_text) {
        let pattern = Regex::new(value.as_str()?).ok()?;
        return Some(Box::new(move |text| pattern.is_match(text)));
    }
    let (bound, holds): (f64, fn(f64, f64) -> bool) = match (key, is_text) {
        ("minimum", false) | ("minLength", true) => (value.as_f64()?, |x, bound| x >= bound),
        ("maximum", false) | ("maxLength", true) => (value.as_f64()?, |x, bound| x <= bound),
        ("exclusiveMinimum", false) => (value.as_f64()?, |x, bound| x > bound),
        ("exclusiveMaximum", false) => (value.as_f64()?, |x, bound| x < bound),
        ("multipleOf", false) => (value.as_f64()?, |x, step| number::same(x / step, (x / step).round())),
        _ => return None,
    };
    let measure =
        move |text: &str| if is_text { Some(text.chars().count() as f64) } else { number::parse(text.as_bytes()) };
    Some(Box::new(move |text| measure(text).is_some_and(|x| holds(x, bound))))
}
