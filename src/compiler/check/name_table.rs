//! The names that statements have taken so far.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast;

#[derive(Default)]
pub(super) struct Names {
    pub taken: HashSet<String>,
    /// That of each statement met so far.
    pub in_order: Vec<String>,
    /// The last suffix given to each name that was wanted more than once.
    suffixes: HashMap<String, usize>,
    /// What goes before the name of an unnamed statement: empty, or ending in a dot.
    pub prefix: String,
    /// The full name of each statement that is named in the file or the def in hand.
    pub written: HashMap<String, String>,
    /// The statements and streams met so far, with the rules within each.
    pub rules_within: HashMap<String, Range<usize>>,
    pub written_at: HashMap<String, Span>,
    /// Names that `fired` uses for statements that may come later.
    pub awaited: Vec<(String, Span)>,
}

impl Names {
    /// `wanted`, or else the first of `wanted_2`, `wanted_3` and so on that is free.
    pub fn claim(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while !self.taken.insert(name.clone()) {
            let suffix = self.suffixes.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{wanted}_{suffix}");
        }
        name
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    /// The name of a statement that is called `base` unless it has one of its own.
    pub fn of(&mut self, written: Option<&ast::Name>, base: &str) -> String {
        let own = written.and_then(|name| self.written.get(&name.value)).cloned();
        let name = own.unwrap_or_else(|| self.claim(format!("{}{base}", self.prefix)));
        self.in_order.push(name.clone());
        name
    }
}
