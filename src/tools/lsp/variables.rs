//! Where each `$name` is declared, and from where it can be seen.

use std::collections::HashSet;
use std::ops::Range;

use super::analysis::{Analysis, OWN};
use super::reading::{Reading, Role};
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::Place;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Param,
    Let,
    /// Of a def.
    Parameter,
    /// What a def is called `on`.
    Columns,
}

pub struct Variable {
    pub mark: usize,
    pub sort: Sort,
    scope: Range<usize>,
}

impl Sort {
    pub fn in_words(self) -> &'static str {
        match self {
            Sort::Param => "A param",
            Sort::Let => "A value",
            Sort::Parameter => "A parameter of this def",
            Sort::Columns => "The columns on which this def is called",
        }
    }
}

impl Reading<'_> {
    /// The variable that this mark declares, if it does.
    pub fn declaration(&self, mark: usize) -> Option<Variable> {
        let entry = self.entry(mark).filter(|_| self.roles[mark] == Role::Variable)?;
        let is_typed = self.marks.get(mark + 1).is_some_and(|next| next.text == ":");
        let (sort, scope) = match (self.opener(entry)?, self.keyword_before(mark)) {
            (_, Some("param")) => (Sort::Param, 0..self.marks.len()),
            (_, Some("let")) => (Sort::Let, entry.marks.end..entry.siblings.end),
            ("def", Some("on")) => (Sort::Columns, entry.marks.clone()),
            ("def", _) if is_typed => (Sort::Parameter, mark..entry.marks.end),
            _ => return None,
        };
        Some(Variable { mark, sort, scope })
    }

    /// Those that can be used at a mark, the nearest first, without those that they hide.
    pub fn variables(&self, at: usize) -> Vec<Variable> {
        let ancestors = std::iter::successors(self.entry(at), |entry| Some(&self.entries[entry.parent?]));
        // Defs, tests, preparations and experiments see the file's params, but not its `let`s.
        let is_apart = matches!(
            ancestors.last().and_then(|top| self.opener(top)),
            Some("def" | "test" | "prepare" | "experiment")
        );
        let is_barred = |variable: &Variable| {
            is_apart && variable.sort == Sort::Let && self.entry(variable.mark).is_some_and(|e| e.place == Place::File)
        };
        let mut visible: Vec<Variable> = self.all(Role::Variable).filter_map(|mark| self.declaration(mark)).collect();
        visible.retain(|variable| variable.scope.contains(&at) && !is_barred(variable));
        visible.sort_by_key(|variable| (variable.sort == Sort::Param, std::cmp::Reverse(variable.mark)));
        let mut names = HashSet::new();
        visible.retain(|variable| names.insert(self.marks[variable.mark].text));
        visible
    }

    /// The variable that the `$name` at a mark stands for.
    pub fn resolve(&self, at: usize) -> Option<Variable> {
        let is_meant = |variable: &Variable| self.marks[variable.mark].text == self.marks[at].text;
        self.declaration(at).or_else(|| self.variables(at).into_iter().find(is_meant))
    }
}

impl Variable {
    /// As far as it is written or the checker found it.
    pub fn type_name<'a>(&self, reading: &Reading<'a>, analysis: &'a Analysis) -> Option<&'a str> {
        let mark = &reading.marks[self.mark];
        match self.sort {
            Sort::Parameter => {
                (reading.roles.get(self.mark + 2) == Some(&Role::Type)).then(|| reading.marks[self.mark + 2].text)
            }
            _ => {
                let span = Span { file: OWN, start: mark.start as u32, end: mark.end() as u32 };
                analysis.checked.variables.get(&span).map(String::as_str)
            }
        }
    }
}
