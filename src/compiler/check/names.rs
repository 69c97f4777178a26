//! The names of statements, by which the log, the draws and `fired` know them.

use std::collections::HashMap;

use super::checker::Checker;
use super::codes;
use super::modules::seen_before;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::{self, Statement, StatementKind};
use crate::compiler::syntax::column_source;
use crate::data::text::nearest;

fn collect_written<'a>(statement: &'a Statement, names: &mut Vec<&'a ast::Name>) {
    names.extend(&statement.name);
    match &statement.kind {
        StatementKind::Block { body, otherwise, .. } => {
            body.iter().chain(otherwise.as_deref()).for_each(|inner| collect_written(inner, names));
        }
        StatementKind::Choice { branches, .. } => {
            branches.iter().for_each(|branch| collect_written(&branch.statement, names))
        }
        StatementKind::Rule(_) | StatementKind::Let { .. } => {}
    }
}

impl Checker<'_> {
    /// Claims the written names of a file or a def, before any unnamed statement can take one of them.
    pub fn claim_written<'s>(
        &mut self,
        statements: impl IntoIterator<Item = &'s Statement>,
    ) -> HashMap<String, String> {
        let mut names = Vec::new();
        statements.into_iter().for_each(|statement| collect_written(statement, &mut names));
        self.check_unique(names.iter().copied(), "statement");
        let prefix = self.names.prefix.clone();
        let claim = |name: &ast::Name| (name.value.clone(), self.names.claim(format!("{prefix}{}", name.value)));
        names.into_iter().map(claim).collect()
    }

    pub fn check_unique<'s>(&mut self, names: impl IntoIterator<Item = &'s ast::Name>, what: &str) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(first) = seen_before(&mut seen, &name.value, name.span) {
                let message = format!("another {what} is already called `{}`", name.value);
                self.report(Diagnostic::new(&codes::REPEATED_NAME, name.span, message).related(first, "first here"));
            }
        }
    }

    /// Within `check`, unnamed statements take `name` as their prefix.
    pub fn prefixed<T>(&mut self, name: Option<&str>, check: impl FnOnce(&mut Self) -> T) -> T {
        let Some(name) = name else { return check(self) };
        let outer = std::mem::replace(&mut self.names.prefix, format!("{name}."));
        let result = check(self);
        self.names.prefix = outer;
        result
    }

    /// The full name of the statement that `fired` asks about.
    pub fn statement_named(&mut self, name: &str, span: Span, may_come_later: bool) -> String {
        let full = self.names.written.get(name).map_or(name, String::as_str).to_owned();
        let is_earlier = self.names.rules_within.contains_key(&full) && full != self.here.statement;
        if may_come_later {
            self.names.awaited.push((full.clone(), span));
        } else if !is_earlier && self.names.taken.contains(&full) {
            let message = format!("`{name}` has not run yet when this is asked");
            let help = "move it up, or ask about earlier tuples with `max_age`";
            self.report(Diagnostic::new(&codes::UNKNOWN_STATEMENT, span, message).help(help));
        } else if !is_earlier {
            self.unknown_statement(name, span);
        }
        full
    }

    pub fn check_awaited(&mut self) {
        for (name, span) in std::mem::take(&mut self.names.awaited) {
            if !self.names.rules_within.contains_key(&name) {
                self.unknown_statement(&name, span);
            }
        }
    }

    fn unknown_statement(&mut self, name: &str, span: Span) {
        let meant = nearest_key(name, self.names.taken.iter()).map(column_source);
        let fault = Diagnostic::new(&codes::UNKNOWN_STATEMENT, span, format!("no statement is called `{name}`"));
        self.report(fault.suggest(span, meant).or_help(|| format!("name one by writing `{name}:` before it")));
    }
}

/// Like [`nearest`], for names that come in no fixed order.
pub(super) fn nearest_key<'a>(word: &str, known: impl Iterator<Item = &'a String>) -> Option<&'a str> {
    let mut names: Vec<&str> = known.map(String::as_str).collect();
    names.sort_unstable();
    nearest(word, names)
}
