//! The keys that the sample and the schema know of, as a tree, and the columns that they make.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::Sort;

pub const ROOT: usize = 0;

#[derive(Default)]
pub struct Node {
    pub key: Box<[u8]>,
    pub parent: usize,
    pub children: HashMap<Box<[u8]>, usize>,
    pub column: Option<usize>,
    /// That of its first value that is neither null nor an object.
    pub sort: Option<Sort>,
    /// The node whose column it shares, being another spelling of a declared name.
    twin: Option<usize>,
}

pub struct Keys {
    pub nodes: Vec<Node>,
    /// Each column's node.
    pub columns: Vec<usize>,
    /// The dotted paths of the columns.
    paths: HashSet<String>,
}

impl Default for Keys {
    fn default() -> Self {
        Self { nodes: vec![Node::default()], columns: Vec::new(), paths: HashSet::new() }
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
            self.nodes.push(Node { key: key.into(), parent, ..Node::default() });
            node
        })
    }

    /// Adds a column that the sample lacks. Its dots may turn out to be nesting, or to be part of one key.
    pub fn declare(&mut self, name: &str) {
        let nested = name.split('.').fold(ROOT, |parent, key| self.add(parent, key.as_bytes()));
        if name.contains('.') && self.nodes[nested].children.is_empty() {
            let flat = self.add(ROOT, name.as_bytes());
            self.nodes[flat].twin = Some(nested);
        }
    }

    pub fn has_path(&self, path: &[u8]) -> bool {
        self.paths.contains(String::from_utf8_lossy(path).trim())
    }

    /// The keys that lead to a node, each spelled by `spell`, with dots between them.
    fn spelled(&self, node: usize, spell: impl Fn(Cow<'_, str>) -> Cow<'_, str>) -> String {
        let upwards = std::iter::successors(Some(node), |&node| Some(self.nodes[node].parent));
        let key = |node: usize| spell(String::from_utf8_lossy(&self.nodes[node].key));
        let mut keys: Vec<_> = upwards.take_while(|&node| node != ROOT).map(key).collect();
        keys.reverse();
        keys.join(".")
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
