//! Finding columns by name.

use std::collections::HashMap;
use std::ops::Index;

use super::checker::Checker;
use super::{Declarations, codes};
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::SchemaEntry;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::table::{Column, Declared, Stray, Type, goes_with_date, joined_time, labels_totals};
use crate::data::text::{listing, nearest, quote};
use crate::error::Fault;

/// A name matches exactly, or else by a unique match that ignores case.
#[derive(Default)]
struct Finder {
    exact: HashMap<String, usize>,
    folded: HashMap<String, Option<usize>>,
}

impl Finder {
    fn of<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut finder = Self::default();
        names.into_iter().enumerate().for_each(|(index, name)| finder.add(name, index));
        finder
    }

    fn add(&mut self, name: &str, index: usize) {
        self.exact.entry(name.to_owned()).or_insert(index);
        self.folded.entry(name.to_lowercase()).and_modify(|unique| *unique = None).or_insert(Some(index));
    }

    fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim();
        self.exact.get(name).copied().or_else(|| *self.folded.get(&name.to_lowercase())?)
    }
}

/// The one among `names` that `name` means: the same, or else the only one that differs just in case.
pub fn column_named(name: &str, names: impl Iterator<Item = impl AsRef<str>>) -> Option<usize> {
    Finder::of(&names.map(|name| name.as_ref().to_owned()).collect::<Vec<_>>()).find(name)
}

/// The column that the value of a flag names.
pub fn column_of_flag(flag: &str, name: &str, columns: &[Column]) -> Result<usize, Fault> {
    let names = || columns.iter().map(|column| column.name.as_str());
    column_named(name, names()).ok_or_else(|| {
        let fault = Fault::new(format!("{flag} names {}, which is no column", quote(name))).in_usage();
        fault.help(match nearest(name, names()) {
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None => format!("the columns are {}", listing(names().map(quote), "and")),
        })
    })
}

/// For each of an input's columns, the schema's entry that names it.
pub fn match_schema<'a>(names: &[String], schema: &'a [Declared]) -> Vec<Option<&'a Declared>> {
    let (finder, mut matched) = (Finder::of(names), vec![None; names.len()]);
    for declared in schema {
        finder.find(&declared.name).into_iter().for_each(|index| matched[index] = Some(declared));
    }
    matched
}

/// Names are trimmed, so no real column has this one.
const STAND_IN: &str = " ";

pub(super) struct Columns {
    pub all: Vec<Column>,
    finder: Finder,
    has_schema: bool,
    /// Whether nothing is known of the input, so that every name is taken for a column.
    pub open: bool,
}

impl Index<usize> for Columns {
    type Output = Column;

    fn index(&self, column: usize) -> &Column {
        &self.all[column]
    }
}

impl Columns {
    pub fn new(columns: Option<Vec<Column>>, declarations: &Declarations) -> Self {
        let has_schema = declarations.schema.is_some();
        let open = columns.is_none() && !has_schema;
        let of_schema = |entry: &Declared| {
            let mut column = Column::typed(&entry.name, entry.ty, entry.decimals, &declarations.zone);
            column.declared = true;
            column
        };
        let all = columns.unwrap_or_else(|| declarations.declared().iter().map(of_schema).collect());
        Self { finder: Finder::of(all.iter().map(|column| &column.name)), all, has_schema, open }
    }

    /// The columns that the scenario may name.
    pub fn visible(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.all.len()).filter(|&index| self.all[index].declared || !self.has_schema)
    }

    /// The expression that gives a column of dates the time of day that another column holds.
    pub fn with_time_of_day(&self, date: usize) -> Option<String> {
        let dates = Some(&self.all[date]).filter(|column| column.has_only_dates)?;
        self.all.iter().enumerate().find_map(|(index, Column { name, clock, .. })| {
            let clock = clock.filter(|_| goes_with_date(name, index, date))?;
            Some(joined_time(&dates.name, dates.time_pattern(), name, clock))
        })
    }

    /// A column of unknown type, in place of one that is at fault.
    pub fn stand_in(&mut self) -> usize {
        let known = self.finder.exact.get(STAND_IN).copied();
        known.unwrap_or_else(|| self.assume(STAND_IN))
    }

    /// Adds a column of which nothing is known.
    pub fn assume(&mut self, name: &str) -> usize {
        self.finder.add(name, self.all.len());
        self.all.push(Column::typed(name, Type::Unknown, None, &crate::data::time::Zone::default()));
        self.all.len() - 1
    }
}

impl Checker<'_> {
    /// Finds a column whose cells the scenario does not read, as after `except`.
    pub fn find_column(&mut self, name: &str, span: Span) -> Option<usize> {
        let fault = |message| Diagnostic::new(&codes::UNKNOWN_COLUMN, span, message);
        let fault = match self.columns.finder.find(name) {
            Some(found) if self.columns[found].declared || !self.columns.has_schema => return Some(found),
            None if self.columns.open => return Some(self.columns.assume(name)),
            Some(found) => fault(format!("the column {} is not in the schema", quote(name))).help(format!(
                "add `{}: {}` to the schema",
                column_source(name),
                self.columns[found].ty
            )),
            // The schema's own entry has been reported.
            None if self.declarations.declared().iter().any(|declared| declared.name == name) => return None,
            None => self.unknown_column(name, span, self.columns.visible()),
        };
        self.report(fault);
        None
    }

    pub fn use_column(&mut self, name: &str, span: Span) -> Option<usize> {
        let column = self.find_column(name, span)?;
        self.settle_doubt(column, span);
        Some(column)
    }

    fn unknown_column(&self, name: &str, span: Span, among: impl Iterator<Item = usize> + Clone) -> Diagnostic {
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
            return Diagnostic::new(&codes::UNKNOWN_COLUMN, span, message).help(format!("write {choices}"));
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
            if self.columns.finder.find(&column.value).is_none() {
                let undeclared = (0..self.columns.all.len()).filter(|&index| !self.columns[index].declared);
                let mut fault = self.unknown_column(&column.value, column.span, undeclared);
                if fault.fix.is_none() {
                    let names = self.columns.all.iter().map(|column| quote(&column.name));
                    fault.help = Some(format!("the input's columns are {}", listing(names, "and")))
                        .filter(|_| !self.columns.all.is_empty());
                }
                self.report(fault);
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
        self.report(fault);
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
            _ => Diagnostic { help: reason_for_text(&self.columns[column]).or(fault.help), ..fault },
        }
    }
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
