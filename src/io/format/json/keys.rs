//! The keys that the sample and the schema know of, as a tree, and the columns that they make.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::Sort;
use crate::data::table::Column;

pub const ROOT: usize = 0;

#[derive(Clone, Default)]
pub struct Node {
    pub key: Box<[u8]>,
    pub parent: usize,
    pub children: HashMap<Box<[u8]>, usize>,
    pub column: Option<usize>,
    /// That of its first value that is neither null nor an object.
    pub sort: Option<Sort>,
    /// The node whose column it shares, being another spelling of a declared name.
    twin: Option<usize>,
    /// If it is an array, the node of each item that leads to a column, and else the root.
    pub items: Vec<usize>,
    /// How many items `[*]` reaches in it.
    pub most_items: Option<usize>,
    /// Which item of its parent it is, if it has no key.
    pub index: Option<usize>,
    /// Whether an array encloses it.
    pub is_inside: bool,
}

#[derive(Clone)]
pub struct Keys {
    pub nodes: Vec<Node>,
    /// Each column's node.
    pub columns: Vec<usize>,
    /// The columns that are in no array, and have columns in their items.
    pub arrays: Vec<usize>,
    /// The dotted paths of the columns.
    paths: HashSet<String>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], columns: Vec::new(), arrays: Vec::new(), paths: HashSet::new() }
    }
}

impl Keys {
    #[inline]
    pub fn child(&self, parent: usize, key: &[u8]) -> Option<usize> {
        self.nodes[parent].children.get(key).copied()
    }

    pub fn add(&mut self, parent: usize, key: &[u8]) -> usize {
        self.child(parent, key).unwrap_or_else(|| {
            let node = self.nodes.len();
            self.nodes[parent].children.insert(key.into(), node);
            self.nodes.push(Node {
                key: key.into(),
                parent,
                is_inside: self.nodes[parent].is_inside,
                ..Node::default()
            });
            node
        })
    }

    #[inline]
    pub fn item(&self, array: usize, index: usize) -> Option<usize> {
        self.nodes[array].items.get(index).copied().filter(|&node| node != ROOT)
    }

    pub fn add_item(&mut self, array: usize, index: usize) -> usize {
        self.item(array, index).unwrap_or_else(|| {
            let (node, items) = (self.nodes.len(), &mut self.nodes[array].items);
            items.resize(items.len().max(index + 1), ROOT);
            items[index] = node;
            self.nodes.push(Node { parent: array, index: Some(index), is_inside: true, ..Node::default() });
            node
        })
    }

    /// Adds a column after those that are settled, and gives a name for it that no other has.
    pub fn add_column(&mut self, node: usize) -> String {
        self.nodes[node].column = Some(self.columns.len());
        self.columns.push(node);
        let path = self.path(node);
        let is_new = self.nodes[node].is_inside || self.paths.insert(path.clone());
        if is_new { path } else { self.spelled(node, |key| serde_json::Value::from(&*key).to_string().into()) }
    }

    /// Adds a column that the sample lacks. Its dots may turn out to be nesting, or to be part of one key.
    pub fn declare(&mut self, name: &str) {
        let nested = name.split('.').fold(ROOT, |parent, key| self.add(parent, key.as_bytes()));
        if name.contains('.') && self.nodes[nested].children.is_empty() {
            let flat = self.add(ROOT, name.as_bytes());
            self.nodes[flat].twin = Some(nested);
        }
    }

    /// For each column, the sort of a value that takes the place of a null.
    pub fn sorts(&self, columns: &[Column]) -> Vec<Sort> {
        let sort = |(&node, column): (&usize, _)| self.nodes[node].sort.unwrap_or(Sort::for_column(column));
        self.columns.iter().zip(columns).map(sort).collect()
    }

    pub fn has_path(&self, path: &[u8]) -> bool {
        self.paths.contains(String::from_utf8_lossy(path).trim())
    }

    /// The keys that lead to a node, each spelled by `spell`, with dots between them.
    fn spelled(&self, node: usize, spell: impl Fn(Cow<'_, str>) -> Cow<'_, str>) -> String {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent));
        let (way, mut path) = (Vec::from_iter(upwards.take_while(|&node| node != ROOT)), String::new());
        for node in way.into_iter().rev().map(|node| &self.nodes[node]) {
            match node.index {
                Some(index) => path += &format!("[{index}]"),
                None if node.parent == ROOT => path += &spell(String::from_utf8_lossy(&node.key)),
                None => path += &format!(".{}", spell(String::from_utf8_lossy(&node.key))),
            }
        }
        path
    }

    pub fn path(&self, node: usize) -> String {
        self.spelled(node, |key| key).trim().to_owned()
    }

    /// Makes a column of each key that is not just a way to others, and gives their names.
    pub fn settle(&mut self) -> Vec<String> {
        self.columns.clear();
        for index in 1..self.nodes.len() {
            let Node { children, sort, twin, .. } = &self.nodes[index];
            self.nodes[index].column = match twin {
                Some(twin) => self.nodes[*twin].column,
                None if children.is_empty() || sort.is_some() => {
                    self.columns.push(index);
                    Some(self.columns.len() - 1)
                }
                None => None,
            };
        }
        let paths: Vec<String> = self.columns.iter().map(|&node| self.path(node)).collect();
        self.paths.clear();
        let shared: HashSet<&String> = paths.iter().filter(|&path| !self.paths.insert(path.clone())).collect();
        let name = |(path, &node): (&String, &usize)| {
            if shared.contains(path) { self.spelled(node, quoted_if_unclear) } else { path.clone() }
        };
        paths.iter().zip(&self.columns).map(name).collect()
    }
}

/// Tells the key `"a.b"` from `b` inside `a`, and `"a "` from `a`.
fn quoted_if_unclear(key: Cow<'_, str>) -> Cow<'_, str> {
    if key.contains('.') || key.trim() != key { serde_json::Value::from(&*key).to_string().into() } else { key }
}
