//! Finding columns by name.

use std::collections::HashMap;
use std::ops::Index;

use super::Declarations;
use crate::compiler::diagnostic::Span;
use crate::data::table::{
    Column, Declared, Location, MESSAGE_TIMESTAMP, MessagePart, Type, goes_with_date, joined_time,
};
use crate::data::text::{listing, nearest, quote};
use crate::error::Fault;

/// A name matches exactly, or else by a unique match that ignores case.
#[derive(Default)]
pub(super) struct NameIndex {
    exact: HashMap<String, usize>,
    folded: HashMap<String, Option<usize>>,
}

impl NameIndex {
    fn of<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut by_name = Self::default();
        names.into_iter().enumerate().for_each(|(index, name)| by_name.add(name, index));
        by_name
    }

    fn add(&mut self, name: &str, index: usize) {
        self.exact.entry(name.to_owned()).or_insert(index);
        self.folded.entry(name.to_lowercase()).and_modify(|unique| *unique = None).or_insert(Some(index));
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let name = name.trim();
        self.exact.get(name).copied().or_else(|| *self.folded.get(&name.to_lowercase())?)
    }
}

/// The one among `names` that `name` means: the same, or else the only one that differs just in case.
pub fn column_named(name: &str, names: impl Iterator<Item = impl AsRef<str>>) -> Option<usize> {
    NameIndex::of(&names.map(|name| name.as_ref().to_owned()).collect::<Vec<_>>()).find(name)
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
    let (by_name, mut matched) = (NameIndex::of(names), vec![None; names.len()]);
    for declared in schema {
        by_name.find(&declared.name).into_iter().for_each(|index| matched[index] = Some(declared));
    }
    matched
}

/// Names are trimmed, so no real column has this one.
const STAND_IN: &str = " ";

/// Columns, each with the place that names it.
pub(super) type Selection = Vec<(usize, Span)>;

pub(super) fn indices(selection: &Selection) -> Vec<usize> {
    selection.iter().map(|&(column, _)| column).collect()
}

pub(super) struct Columns {
    pub all: Vec<Column>,
    pub by_name: NameIndex,
    pub has_schema: bool,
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
            if let Some(part) = MessagePart::named(&entry.name) {
                return part.column(&entry.name, declarations.declared(), &declarations.zone);
            }
            let mut column = Column::typed(&entry.name, entry.ty, entry.decimals, &declarations.zone);
            column.declared = true;
            column
        };
        let all = columns.unwrap_or_else(|| declarations.declared().iter().map(of_schema).collect());
        Self { by_name: NameIndex::of(all.iter().map(|column| &column.name)), all, has_schema, open }
    }

    /// The columns that `all` stands for. An item must be declared to be one of them.
    pub fn visible(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.all.len()).filter(|&index| match &self.all[index] {
            Column { location: Location::Message, .. } => false,
            Column { location, declared, .. } => *declared || (!self.has_schema && location.is_in_row()),
        })
    }

    /// The columns that may be the event time without a declaration. A partition is one only if no other is, and
    /// a message's timestamp only if its value has none.
    pub fn times(&self) -> impl Iterator<Item = usize> {
        let all = self
            .visible()
            .filter(|&index| self.all[index].ty == Type::Time && self.all[index].location == Location::Row);
        let has_others = all.clone().any(|index| !self.all[index].is_partition);
        let is_stamp = |&index: &usize| self.all[index].location == Location::Message && all.clone().next().is_none();
        let stamp = self.by_name.find(MESSAGE_TIMESTAMP).filter(is_stamp);
        all.filter(move |&index| !(has_others && self.all[index].is_partition)).chain(stamp)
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
        let known = self.by_name.exact.get(STAND_IN).copied();
        known.unwrap_or_else(|| self.assume(STAND_IN))
    }

    /// Adds a column of which nothing is known.
    pub fn assume(&mut self, name: &str) -> usize {
        self.add(Column::typed(name, Type::Unknown, None, &crate::data::time::Zone::default()))
    }

    pub fn add(&mut self, column: Column) -> usize {
        self.by_name.add(&column.name, self.all.len());
        self.all.push(column);
        self.all.len() - 1
    }
}
