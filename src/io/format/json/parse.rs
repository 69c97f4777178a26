//! The general way to find a line's values, which looks up every key.

use std::ops::Range;

use super::keys::{Keys, ROOT};
use super::syntax::{self, Flaw, Member};
use super::value;
use crate::data::text::quote;

/// What a value is to the table.
#[derive(Clone, Copy, Default)]
pub struct Role {
    pub column: Option<u32>,
    /// How many objects enclose it.
    pub depth: u8,
    /// Whether an object here would be one value, and not the way to others.
    pub takes_objects: bool,
}

pub enum Malformed {
    Syntax(Flaw),
    Twice(String),
    Confusable(String),
    TooLong { array: String, length: usize, most: usize },
}

impl From<Flaw> for Malformed {
    fn from(flaw: Flaw) -> Self {
        Malformed::Syntax(flaw)
    }
}

impl Malformed {
    /// As a clause.
    pub fn describe(&self, bytes: &[u8], line: Range<usize>) -> String {
        match self {
            Malformed::Syntax(flaw) => flaw.describe(bytes, line),
            Malformed::Twice(path) => format!("it has the key {} twice, and only one can be the cell", quote(path)),
            Malformed::TooLong { array, length, most } => format!(
                "its array {} has {length} items, and `[*]` reaches {most} unless `input {{ items {} }}` allows more",
                quote(array),
                length.next_power_of_two()
            ),
            Malformed::Confusable(path) => {
                format!("its key {} is nested or spelled otherwise than the column of that name", quote(path))
            }
        }
    }
}

#[derive(Default)]
pub struct Parser {
    /// The last line's values, from left to right.
    pub values: Vec<(Range<usize>, Role)>,
    /// The path of its first value that is neither null nor in a column.
    pub stray: Option<Vec<u8>>,
    path: Vec<u8>,
    scratch: Vec<u8>,
    /// For each node, the `count` at which it was last met.
    met: Vec<u64>,
    count: u64,
}

impl Parser {
    pub fn parse(&mut self, keys: &Keys, bytes: &[u8], line: Range<usize>) -> Result<(), Malformed> {
        self.values.clear();
        self.path.clear();
        self.met.resize(keys.nodes.len(), 0);
        (self.stray, self.count) = (None, self.count + 1);
        syntax::line(bytes, line, |start| self.object(keys, bytes, start, Some(ROOT), 0))
    }

    fn object(
        &mut self,
        keys: &Keys,
        bytes: &[u8],
        start: usize,
        parent: Option<usize>,
        depth: usize,
    ) -> Result<usize, Malformed> {
        let outer = self.path.len();
        syntax::object(bytes, start, depth, |Member { key, value: at }| {
            let key = value::text(&bytes[key], &mut self.scratch);
            let node = parent.and_then(|parent| keys.child(parent, key));
            self.path.truncate(outer);
            self.path.extend((depth > 0).then_some(&b'.').into_iter().chain(key));
            let column = node.and_then(|node| keys.nodes[node].column);
            if let Some(own) = column.map(|column| keys.columns[column]).or(node)
                && std::mem::replace(&mut self.met[own], self.count) == self.count
            {
                return Err(Malformed::Twice(String::from_utf8_lossy(&self.path).into_owned()));
            }
            let takes_objects = node.is_some_and(|node| keys.nodes[node].children.is_empty());
            if bytes[at] == b'{' && !takes_objects {
                return self.object(keys, bytes, at, node, depth + 1);
            }
            if node.is_none() && keys.has_path(&self.path) {
                return Err(Malformed::Confusable(String::from_utf8_lossy(&self.path).into_owned()));
            }
            if column.is_none() && bytes[at] != b'n' && self.stray.is_none() {
                self.stray = Some(self.path.clone());
            }
            let end = syntax::value(bytes, at, depth + 1)?;
            let role = Role { column: column.map(|column| column as u32), depth: depth as u8 + 1, takes_objects };
            self.values.push((at..end, role));
            Ok(end)
        })
    }
}
