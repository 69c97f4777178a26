//! Some columns of a table in any format, held as their cells' texts. Each cell is read by itself, so no type that
//! the first rows suggest can refuse a later one.

use std::collections::BTreeSet;
use std::path::Path;

use super::measures::Value;
use crate::compiler::planner;
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, NULL, Type, float};
use crate::data::text::{choice_help, quote};
use crate::engine::Batch;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::Demand;
use crate::pipeline::{Failure, Job, Source};

pub struct Table {
    pub name: String,
    pub rows: usize,
    /// All of them, also those that are not held.
    pub names: Vec<String>,
    pub columns: Vec<Cells>,
    /// Where the first malformed row stands, and what is wrong with it. Its cells are null.
    pub malformed: Option<String>,
}

pub struct Cells {
    pub name: String,
    column: Column,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Table {
    pub fn read(origin: &Origin, is_wanted: impl Fn(&str) -> bool) -> Result<Self, Failure> {
        Self::with_columns(origin, &BTreeSet::new(), is_wanted)
    }

    /// With those of the `logged` columns that JSON has only when asked: late keys, and items in place of their arrays.
    pub fn with_columns(
        origin: &Origin,
        logged: &BTreeSet<String>,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Self, Failure> {
        let (mut scenario, job) = (Parsed::new(Path::new(""), "time null"), Job::on(vec![origin.clone()]));
        scenario.declarations.reach.names.extend(logged.iter().cloned());
        let mut source = Source::open(&scenario, &job)?;
        let plan = planner::columns(&scenario.check(source.environment(source.kind))?.0, &[]);
        source.reader.prepare(&plan, Demand::Everything, 1);
        let names: Vec<_> = plan.columns.iter().map(|column| column.name.trim().to_owned()).collect();
        let arrays: BTreeSet<_> = plan.columns.iter().filter_map(|column| column.location.within()).collect();
        let is_told_by_items = |index: &usize| arrays.contains(index) && !logged.contains(&names[*index]);
        let wanted: Vec<_> =
            (0..names.len()).filter(|index| is_wanted(&names[*index]) && !is_told_by_items(index)).collect();
        let empty = |&index: &usize| {
            let (name, column) = (names[index].clone(), plan.columns[index].despite_strays());
            Cells { name, column, text: Vec::new(), ends: Vec::new() }
        };
        let (mut columns, mut malformed) = (wanted.iter().map(empty).collect::<Vec<_>>(), None);
        let (mut chunk, mut batch) = (source.new_chunk(), Batch::default());
        while let Some(first) = source.read(&mut *chunk)? {
            batch.begin(&plan, first, chunk.rows());
            chunk.decode(&plan, &mut batch);
            if let Some(&bad) = batch.bad.iter().min().filter(|_| malformed.is_none()) {
                malformed = Some(format!("{}: {}", chunk.place(bad.row as usize), chunk.malformation(bad)));
            }
            for (&index, Cells { column, text, ends, .. }) in wanted.iter().zip(&mut columns) {
                for row in 0..chunk.rows() {
                    let start = text.len();
                    chunk.cell(row, index, text);
                    if chunk.is_null(row, index, column, &text[start..]) {
                        text.truncate(start);
                    }
                    ends.push(text.len());
                }
            }
        }
        Ok(Self { name: origin.name(), rows: source.rows as usize, names, columns, malformed })
    }

    pub fn find(&self, name: &str) -> Option<&Cells> {
        self.columns.iter().find(|cells| cells.name == name)
    }

    /// The columns that an option names.
    pub fn chosen(&self, option: &str, names: &[String]) -> Result<Vec<&Cells>, Fault> {
        let unknown = |name: &str| {
            let known: Vec<_> = self.names.iter().map(String::as_str).collect();
            let message = format!("{option} names {}, and {} has no such column", quote(name), self.name);
            Fault::new(message).help(choice_help(name, &known)).in_usage()
        };
        names.iter().map(|name| self.find(name).ok_or_else(|| unknown(name))).collect()
    }

    pub fn expect_well_formed(&self) -> Result<(), Fault> {
        self.malformed.clone().map_or(Ok(()), |message| Err(Fault::new(message)))
    }
}

impl Cells {
    /// Empty for a null. Rows count from 0.
    pub fn text(&self, row: usize) -> &[u8] {
        &self.text[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn quoted(&self, row: usize) -> String {
        quote(&String::from_utf8_lossy(self.text(row)))
    }

    pub fn is_time(&self) -> bool {
        self.column.ty == Type::Time
    }

    /// Whether its first rows read in one way only.
    pub fn is_evident(&self) -> bool {
        self.column.doubt.is_none()
    }

    /// It may be an infinity or NaN.
    pub fn number(&self, text: &[u8]) -> Option<f64> {
        let plain = || fast_float2::parse(text).ok();
        let styled = || self.column.read_float(text).map(float);
        if self.column.decimal_mark() == b'.' { plain().or_else(styled) } else { styled().or_else(plain) }
    }

    pub fn value(&self, row: usize) -> Value<'_> {
        self.value_of(self.text(row))
    }

    /// What a text would mean in this column.
    pub fn value_of<'a>(&self, text: &'a [u8]) -> Value<'a> {
        let word = |word| if word == NULL { Value::Null } else { Value::Word(word) };
        let number = |x: f64| if x.is_finite() { Value::Number(x) } else { Value::Null };
        match self.column.ty {
            _ if self.column.is_null(text) => Value::Null,
            Type::Time | Type::Bool => self.column.read(text).map_or(Value::Text(text), word),
            _ => self.number(text).map_or(Value::Text(text), number),
        }
    }

    /// The same for cells of one value, however they are spelled, and for no two long numbers.
    pub fn identity(&self, row: usize) -> (u64, &[u8]) {
        match self.value(row) {
            Value::Number(x) if x.abs() < 1e15 => ((x + 0.0).to_bits(), b"number"),
            Value::Word(word) => (word as u64, b"word"),
            _ => (u64::MAX, self.text(row)),
        }
    }
}
