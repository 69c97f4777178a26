//! Resolves the columns that a scenario names, and says why one is missing or unfit.

use super::checker::Checker;
use super::message::with_message_advice;
use super::{OF_INPUT, codes};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::SchemaEntry;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::{Column, Stray, Type, labels_totals};
use crate::data::text::{listing, nearest, quote};

impl Checker<'_> {
    /// Finds a column whose cells the scenario does not read, as after `except`.
    pub fn find_column(&mut self, name: &str, span: Span) -> Option<usize> {
        let found = match self.item_in_hand(name, span) {
            Some(item) => Some(item.map_err(|fault| self.report(fault)).ok()?),
            None => self
                .columns
                .by_name
                .find(name)
                .or_else(|| self.assume_item(name))
                .or_else(|| self.assume_message_part(name)),
        };
        let fault = match found {
            Some(found) if self.columns[found].declared || !self.columns.has_schema => return Some(found),
            None if self.columns.open => return Some(self.columns.assume(name)),
            Some(found) => self.undeclared(name, span, found),
            // The schema's own entry has been reported.
            None if self.declarations.declared().iter().any(|declared| declared.name == name) => return None,
            None => self.with_advice(self.unknown_column(name, span, self.columns.visible()), name),
        };
        self.report(fault);
        None
    }

    /// Like [`Checker::find_column`], where `[*]` may stand for every item.
    pub fn find_columns(&mut self, name: &str, span: Span) -> Option<Vec<usize>> {
        let items = self.items_named(name);
        if items.is_empty() {
            return self.find_column(name, span).map(|column| vec![column]);
        }
        if self.columns.has_schema && items.iter().any(|&item| !self.columns[item].declared) {
            self.report(self.undeclared(name, span, items[0]));
            return None;
        }
        Some(items)
    }

    fn with_advice(&self, fault: Diagnostic, name: &str) -> Diagnostic {
        with_message_advice(self.with_item_advice(fault, name.trim_start_matches(OF_INPUT)), name)
    }

    fn undeclared(&self, name: &str, span: Span, column: usize) -> Diagnostic {
        let entry = format!("{}: {}", column_source(name), self.columns[column].inferred_type());
        Diagnostic::new(&codes::UNKNOWN_COLUMN, span, format!("the column {} is not in the schema", quote(name)))
            .help(format!("add `{entry}` to the schema"))
            .offer_to_declare([format!("schema {{ {entry} }}")])
    }

    pub fn use_column(&mut self, name: &str, span: Span) -> Option<usize> {
        let column = self.find_column(name, span)?;
        self.settle_doubt(column, span);
        Some(column)
    }

    fn unknown_column(&self, name: &str, span: Span, among: impl Iterator<Item = usize> + Clone) -> Diagnostic {
        let name = name.strip_prefix(OF_INPUT).unwrap_or(name);
        let among = among.filter(|&index| !self.columns[index].name.starts_with(OF_INPUT));
        let names =
            || among.clone().map(|index| self.columns[index].name.as_str()).filter(|name| !name.trim().is_empty());
        let is_numbered = |other: &&str| {
            let number = other.rsplit_once('_').filter(|(stem, _)| stem.eq_ignore_ascii_case(name));
            number.is_some_and(|(_, number)| number.parse::<usize>().is_ok())
        };
        // A header that repeats a name gives such columns.
        if self.diagnostics.len() < 100 && names().filter(is_numbered).count() > 1 {
            let message = format!("more than one column goes by the name {}", quote(name));
            let choices = listing(names().filter(is_numbered).map(quote), "or");
            let fault = Diagnostic::new(&codes::UNKNOWN_COLUMN, span, message).help(format!("write {choices}"));
            return fault.offer(span, names().filter(is_numbered).map(column_source));
        }
        let is_variable = self.scopes.iter().any(|scope| scope.contains_key(name));
        // Suggestions cost a pass over all columns, and only the first few faults are shown.
        let meant = (self.diagnostics.len() < 100).then(|| nearest(name, names())).flatten();
        Diagnostic::new(&codes::UNKNOWN_COLUMN, span, format!("there is no column {}", quote(name)))
            .suggest(span, if is_variable { Some(format!("${name}")) } else { meant.map(column_source) })
            .or_help(|| match names().next() {
                None => "the input has no columns".to_owned(),
                Some(only) if self.columns.all.len() == 1 && only.contains(name) => format!(
                    "the only column is {}; if that is several, declare their delimiter, as in `input {{ delimiter \":\" }}`",
                    quote(only)
                ),
                Some(_) => format!(
                    "the columns are {}; a text goes in quotes, as in {}",
                    listing(names().map(quote), "and"),
                    text_source(name)
                ),
            })
    }

    pub fn check_schema(&mut self, entries: &[SchemaEntry]) {
        for SchemaEntry { column, .. } in entries {
            if self.columns.by_name.find(&column.value).is_none() && self.items_named(&column.value).is_empty() {
                let undeclared = (0..self.columns.all.len()).filter(|&index| !self.columns[index].declared);
                let mut fault = self.unknown_column(&column.value, column.span, undeclared);
                if fault.fix.is_none() {
                    let names = self.columns.all.iter().map(|column| quote(&column.name));
                    fault.help = Some(format!("the input's columns are {}", listing(names, "and")))
                        .filter(|_| !self.columns.all.is_empty());
                }
                self.report(self.with_advice(fault, &column.value));
            }
        }
    }

    /// A column that reads in several ways is a fault where it is first used.
    pub fn settle_doubt(&mut self, column: usize, span: Span) {
        let Some(doubt) = self.columns.all[column].doubt.take() else { return };
        let mut fault = Diagnostic::new(&codes::AMBIGUOUS_COLUMN, span, doubt.problem);
        if !doubt.declarations.is_empty() {
            fault = fault.help(format!("declare the reading: {}", doubt.declarations.join("  or  ")));
        }
        self.report(fault.offer_to_declare(doubt.declarations));
    }

    /// Explains a column's type where it is not the one wanted. One whose sample is all nulls gets that type instead.
    pub fn with_reason_for_type(&mut self, fault: Diagnostic, column: usize, wanted: Type) -> Diagnostic {
        if self.columns[column].empty && matches!(wanted, Type::Int | Type::Float | Type::Bool | Type::Time) {
            self.wanted_types.entry(column).or_insert(if wanted == Type::Int { Type::Float } else { wanted });
        }
        match self.columns[column].clock {
            Some(_) if wanted == Type::Time => {
                let joined = (0..self.columns.all.len()).find_map(|date| self.columns.with_time_of_day(date));
                Diagnostic { help: joined.map(|joined| format!("join date and time with `{joined}`")), ..fault }
            }
            _ => Diagnostic { help: reason_for_text(&self.columns[column]).or(fault.help), ..fault }
                .offer_to_declare(stray_as_null(&self.columns[column])),
        }
    }
}

/// The declaration that [`reason_for_text`] advises, if it takes the word for a missing value.
pub(super) fn stray_as_null(Column { name, stray, stamps, .. }: &Column) -> Option<String> {
    let Stray { word, .. } = stray.as_ref().filter(|_| stamps.unknown_zone.is_none())?;
    (!labels_totals(word) && word != name).then(|| format!("input {{ nulls {} }}", text_source(word)))
}

/// What made text of a column of numbers or times, and the way out.
pub(super) fn reason_for_text(Column { name, stray, stamps, .. }: &Column) -> Option<String> {
    if let Some(abbreviation) = &stamps.unknown_zone {
        return Some(format!("{} is text because {}", quote(name), crate::data::table::zone_advice(abbreviation)));
    }
    let Stray { word, ty, place } = stray.as_ref()?;
    let way_out = if labels_totals(word) || word == name {
        let row = if word == name { "a second header" } else { "totals" };
        let schema = format!("schema {{ {}: {ty} }}", column_source(name));
        format!("if that row is {row}, remove it, or declare `{schema}` and run with --on-bad-row pass")
    } else {
        format!("if that stands for a missing value, declare `input {{ nulls {} }}`", text_source(word))
    };
    let place = place.as_ref().map_or_else(String::new, |place| format!(" at {place}"));
    Some(format!("{} is text because it holds {}{place}; {way_out}", quote(name), quote(word)))
}
