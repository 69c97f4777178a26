//! The catalogue's faults on one table, and the scenarios that put them into some of its rows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::catalogue::{self, Entry, Kind, Uses};
use super::{Row, Table};
use crate::compiler::check::LIBRARIES;
use crate::compiler::diagnostic::FileId;
use crate::compiler::syntax::{self, ast::Item};
use crate::data::text::{choice_help, quote};
use crate::error::Fault;

/// The source of each def. A scenario holds those that it calls, as reading the whole library would slow every run.
pub(super) static DEFS: LazyLock<BTreeMap<String, &str>> = LazyLock::new(|| {
    let (_, text) = LIBRARIES.iter().find(|(name, _)| *name == "std/faults").expect("it is built in");
    let items = syntax::parse(text, FileId::default()).0.items;
    let defs = items.into_iter().filter_map(|item| match item.value {
        Item::Def(def) => Some((def.name.value, &text[item.span.start as usize..item.span.end as usize])),
        _ => None,
    });
    defs.collect()
});

/// A fault on its column, or on whole rows.
#[derive(Clone)]
pub struct Fitted {
    pub def: &'static str,
    pub kind: Kind,
    pub uses: Uses,
    pub column: Option<usize>,
    /// The rule, without a guard.
    pub rule: String,
    other: Option<usize>,
}

impl Fitted {
    fn new(Entry { def, arguments, kind, uses, other }: Entry, column: Option<usize>, table: &Table) -> Self {
        let arguments = if arguments.is_empty() { arguments } else { format!("({arguments})") };
        let target = column.map_or(String::new(), |at| format!(" on {}", table.columns[at].source()));
        Self { def, kind, uses, column, rule: format!("{def}{arguments}{target}"), other }
    }

    /// Gives a column ids that it has not had. If they are numbers, they lie beyond `greatest`.
    pub fn unknown(table: &Table, column: usize, greatest: Option<f64>) -> Self {
        let def = if greatest.is_some() { "unknown_id" } else { "unknown_code" };
        let arguments = greatest.map(catalogue::beyond_ids).unwrap_or_default();
        let entry = Entry { def, arguments, kind: Kind::Key, uses: Uses::FEW, other: None };
        Self::new(entry, Some(column), table)
    }
}

impl Table {
    /// The faults on its rows, then those on each column.
    pub fn faults(&self) -> Vec<Fitted> {
        let of_rows = catalogue::of_rows(self).into_iter().map(|entry| Fitted::new(entry, None, self));
        let of_column = |at| catalogue::of_column(self, at).into_iter().map(move |it| Fitted::new(it, Some(at), self));
        of_rows.chain((0..self.columns.len()).flat_map(of_column)).collect()
    }

    /// The scenario that puts each fault into its rows, which are in order.
    pub fn scenario(&self, seed: u64, changes: &[(&Fitted, Vec<Row>)]) -> String {
        let used: Vec<usize> = changes.iter().flat_map(|(fault, _)| [fault.column, fault.other]).flatten().collect();
        let defs: BTreeMap<_, _> = changes.iter().map(|(fault, _)| (fault.def, DEFS[fault.def])).collect();
        let mut text = if seed == 0 { String::new() } else { format!("seed {seed}\n") };
        text += &self.declarations(&used);
        text.extend(defs.values().map(|def| format!("\n{def}\n")));
        text.push('\n');
        text.extend(changes.iter().map(|(fault, rows)| format!("{}{}\n", fault.rule, self.guard(rows))));
        text
    }
}

/// Which faults the user wants. An empty list excludes none.
#[derive(Clone, Default)]
pub struct Filter {
    pub columns: Vec<String>,
    /// Names of faults or of kinds, like the next.
    pub only: Vec<String>,
    pub skip: Vec<String>,
}

impl Filter {
    /// Fails for a name that means nothing.
    pub fn check(&self, tables: &[Table]) -> Result<(), Fault> {
        let unknown = |name: &str, what: &str, known: &[&str]| {
            Err(Fault::new(format!("{} is no {what}", quote(name))).help(choice_help(name, known)).in_usage())
        };
        let columns: Vec<&str> = tables.iter().flat_map(|table| &table.columns).map(|it| it.name.as_str()).collect();
        if let Some(name) = self.columns.iter().find(|name| !columns.iter().any(|column| is_named(column, name))) {
            return unknown(name, "column", &columns);
        }
        let kinds = Kind::OF_CATALOGUE.map(Kind::name);
        let faults: Vec<&str> = kinds.into_iter().chain(DEFS.keys().map(String::as_str)).collect();
        let wrong = self.only.iter().chain(&self.skip).find(|name| !faults.contains(&name.as_str()));
        wrong.map_or(Ok(()), |name| unknown(name, "fault, nor a kind of fault", &faults))
    }

    pub fn takes(&self, fault: &Fitted, table: &Table) -> bool {
        let is_among = |names: &[String]| names.iter().any(|name| name == fault.def || name == fault.kind.name());
        let is_chosen = |at: usize| self.columns.iter().any(|name| is_named(&table.columns[at].name, name));
        let has_column = self.columns.is_empty() || fault.column.is_some_and(is_chosen);
        has_column && (self.only.is_empty() || is_among(&self.only)) && !is_among(&self.skip)
    }
}

fn is_named(column: &str, name: &str) -> bool {
    column.eq_ignore_ascii_case(name.trim())
}
