//! The types of a schema, whichever language it is written in.

use std::collections::HashSet;

use arrow_schema::DataType;

use super::scalar::{New, Scalar};
use crate::data::table::{Content, Type};
use crate::io::format::binary::wire::Coding;
use crate::io::format::json::write_string;

/// The JSON reader takes 128.
pub const DEEPEST: usize = 120;
/// A few types that use each other can have any number of paths, so an outline stops at this size.
const LONGEST_OUTLINE: usize = 256 << 10;
/// A profile takes the first items that all arrays have, up to this many, and an outline must not stand in its way.
const OUTLINED_ITEMS: usize = 4;

/// Nodes and records refer to each other by their indices. Each use of a type is a node of its own.
#[derive(Default)]
pub struct Types {
    pub nodes: Vec<Node>,
    pub records: Vec<Record>,
    /// A record, or a union of records.
    pub root: usize,
    /// Whether its records are JSON as they stand, so that they have no leaves and are changed as lines are.
    pub is_json: bool,
}

#[derive(Clone)]
pub struct Node {
    pub shape: Shape,
    /// As the schema calls it.
    pub name: String,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "registry"), allow(dead_code))]
pub enum Shape {
    Null,
    Scalar(Scalar, Coding),
    Record(usize),
    Array(usize),
    Map(usize),
    Union(Vec<usize>),
    Any,
}

#[derive(Default)]
pub struct Record {
    pub fields: Vec<Field>,
    /// Whether it may have other fields too.
    pub is_open: bool,
}

pub struct Field {
    pub name: String,
    /// Its `"name":`.
    pub key: Vec<u8>,
    pub node: usize,
    pub may_be_absent: bool,
}

impl Field {
    pub fn new(name: &str, node: usize) -> Self {
        let mut key = Vec::new();
        write_string(name.as_bytes(), &mut key);
        key.push(b':');
        Self { name: name.to_owned(), key, node, may_be_absent: false }
    }
}

/// Where the cells of a column are in a schema.
#[derive(Clone, Copy)]
pub struct Slot {
    pub node: usize,
    may_be_absent: bool,
    may_be_renamed: bool,
}

/// Whether a column's name, or the rest of one, is about the field `name`. Gives what follows that.
pub fn after<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    path.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

impl Types {
    pub fn add(&mut self, name: &str, shape: Shape) -> usize {
        self.nodes.push(Node { shape, name: name.to_owned() });
        self.nodes.len() - 1
    }

    /// The types among which a node chooses, or else itself.
    pub fn branches(&self, node: usize) -> Vec<&Shape> {
        let (mut found, mut waiting, mut seen) = (Vec::new(), vec![node], HashSet::new());
        while let Some(node) = waiting.pop() {
            match &self.nodes[node].shape {
                _ if !seen.insert(node) => {}
                Shape::Union(branches) => waiting.extend(branches.iter().rev()),
                shape => found.push(shape),
            }
        }
        found
    }

    /// Those of a column, such as `m.v` or `a[0].b`. Each record of a union may have one.
    pub fn slots(&self, column: &str) -> Vec<Slot> {
        let (path, mut slots, mut seen) = (format!(".{column}"), Vec::new(), HashSet::new());
        let plain = |node| Slot { node, may_be_absent: false, may_be_renamed: false };
        let mut waiting = vec![(plain(self.root), path.as_str())];
        while let Some((slot, path)) = waiting.pop() {
            if path.is_empty() {
                slots.push(slot);
                continue;
            }
            for shape in self.branches(slot.node).into_iter().filter(|_| !seen.contains(&(slot.node, path.len()))) {
                match (shape, path.strip_prefix('.')) {
                    (&Shape::Record(record), Some(path)) => {
                        let Record { fields, is_open } = &self.records[record];
                        waiting.extend(fields.iter().filter_map(|&Field { ref name, node, may_be_absent, .. }| {
                            let slot = Slot { node, may_be_absent, may_be_renamed: may_be_absent && *is_open };
                            Some((slot, after(path, name)?))
                        }));
                    }
                    // A key may have dots of its own.
                    (&Shape::Map(values), Some(path)) => {
                        let ends = path.match_indices(['.', '[']).map(|(at, _)| at).chain([path.len()]);
                        waiting.extend(ends.map(|end| (plain(values), &path[end..])));
                    }
                    (&Shape::Array(items), None) => {
                        waiting.extend(path.split_once(']').map(|(_, rest)| (plain(items), rest)));
                    }
                    _ => {}
                }
            }
            seen.insert((slot.node, path.len()));
        }
        // Of the ways to split a path at a map, those that go furthest into the values are meant.
        let is_nested = |slot: &Slot| self.branches(slot.node).iter().any(|shape| matches!(shape, Shape::Record(_)));
        if !slots.iter().all(is_nested) {
            slots.retain(|slot| !is_nested(slot));
        }
        slots
    }

    pub fn holds(&self, slot: Slot, content: Content<'_>) -> bool {
        let holds = |shape: &&Shape| match (shape, content) {
            (Shape::Any, _) | (Shape::Null, Content::Null) => true,
            (Shape::Scalar(scalar, _), Content::Value(text)) => scalar.store(New::spelled(text)).is_some(),
            (Shape::Scalar(scalar, _), Content::AnyText) => matches!(scalar, Scalar::Text),
            (Shape::Scalar(scalar, _), Content::Fraction) => !scalar.data_type().is_integer(),
            (Shape::Scalar(scalar, _), Content::Retyped(ty)) => match scalar.data_type() {
                DataType::Float64 => ty.is_number(),
                DataType::Int64 => ty == Type::Int,
                DataType::Boolean => ty == Type::Bool,
                _ => ty == Type::Text && matches!(scalar, Scalar::Text),
            },
            _ => false,
        };
        match content {
            Content::Retyped(_) if !self.is_json => false,
            Content::Neighbour => {
                self.is_json && self.records_of(self.root).iter().all(|&root| self.records[root].is_open)
            }
            Content::Absent => slot.may_be_absent,
            Content::Renamed => slot.may_be_renamed,
            _ => self.branches(slot.node).iter().any(holds),
        }
    }

    /// A line of JSON for each record that the root may be, with all its fields and no values. With those, a field
    /// is a column even if the sample does not show it.
    pub fn outlines(&self) -> Vec<Vec<u8>> {
        let outline = |record| {
            let mut line = Vec::new();
            self.outline(record, &mut Vec::new(), &mut line);
            line
        };
        self.records_of(self.root).into_iter().map(outline).collect()
    }

    fn records_of(&self, node: usize) -> Vec<usize> {
        let record = |shape: &Shape| if let Shape::Record(record) = *shape { Some(record) } else { None };
        self.branches(node).into_iter().filter_map(record).collect()
    }

    /// `outer` are the records that enclose it, and a mark for each such array.
    fn outline(&self, record: usize, outer: &mut Vec<Option<usize>>, out: &mut Vec<u8>) {
        outer.push(Some(record));
        out.push(b'{');
        for field in &self.records[record].fields {
            self.outline_values(field.node, &field.key, outer, out);
        }
        out.pop_if(|last| *last == b',');
        out.push(b'}');
        outer.pop();
    }

    /// A value after `key` for each record and array that the node may be, or else a null. The JSON reader gathers a
    /// key's columns from all the places where it stands.
    fn outline_values(&self, node: usize, key: &[u8], outer: &mut Vec<Option<usize>>, out: &mut Vec<u8>) {
        let start = out.len();
        for shape in self.branches(node) {
            match *shape {
                _ if outer.len() >= DEEPEST || out.len() > LONGEST_OUTLINE => continue,
                Shape::Record(record) if !outer.contains(&Some(record)) => {
                    out.extend_from_slice(key);
                    self.outline(record, outer, out);
                }
                Shape::Array(items) => {
                    let count = if outer.contains(&None) { 1 } else { OUTLINED_ITEMS };
                    out.extend(key.iter().chain(b"["));
                    outer.push(None);
                    (0..count).for_each(|_| self.outline_values(items, b"", outer, out));
                    outer.pop();
                    *out.last_mut().expect("it is a comma") = b']';
                }
                _ => continue,
            }
            out.push(b',');
        }
        if out.len() == start {
            out.extend(key.iter().chain(b"null,"));
        }
    }
}
