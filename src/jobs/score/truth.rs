//! The dirty rows and cells, as a log tells them.

use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader};

use serde_json::Value;

use super::records::{self, Problem, row_number};
use crate::error::Fault;
use crate::io::bytes::{InputHandle, WaitingReader};
use crate::io::connector::Origin;
use crate::io::format::formula::unguard;
use crate::io::format::{Input, Kind};

const FIELDS: [&str; 6] = ["row", "rule", "error", "column", "before", "after"];

/// A row of the output, from 1, and a column's name.
pub type Cell = (u64, String);

#[derive(Default)]
pub struct Truth {
    pub rules: Vec<String>,
    rule_indices: HashMap<String, usize>,
    pub rows: HashMap<u64, DirtyRow>,
    pub cells: HashMap<Cell, DirtyCell>,
    /// Those that any record names.
    pub columns: BTreeSet<String>,
    pub drops: u64,
}

#[derive(Default)]
pub struct DirtyRow {
    pub rules: Vec<usize>,
    /// Whether a whole-tuple error hit it.
    pub as_a_whole: bool,
}

pub struct DirtyCell {
    pub rules: Vec<usize>,
    pub clean: String,
    is_clean_again: bool,
}

impl Truth {
    pub fn read(origin: &Origin) -> Result<Self, Fault> {
        let (mut truth, input) = (Self::default(), origin.open(&InputHandle::default())?);
        match input.kind {
            Kind::Csv => truth.read_csv(input, unguard)?,
            Kind::Jsonl => truth.read_jsonl(input)?,
            _ => truth.read_csv(records::as_csv(input)?, |cell| cell)?,
        }
        truth.columns = truth.cells.keys().map(|(_, column)| column.clone()).collect();
        truth.cells.retain(|_, cell| !cell.is_clean_again);
        Ok(truth)
    }

    /// 0 if there is none.
    pub fn last_row(&self) -> u64 {
        self.rows.keys().copied().max().unwrap_or(0)
    }

    fn read_csv(&mut self, input: Input, text_of: fn(&str) -> &str) -> Result<(), Fault> {
        let (name, mut layout) = (input.name.clone(), None);
        records::each(input, |fields| match layout {
            Some((width, _)) if width != fields.len() => {
                Err(format!("the header has {width} fields, and this line {}", fields.len()))
            }
            Some((_, places)) => self.add(<[usize; 6]>::map(places, |place| text_of(fields[place]))),
            None => {
                let mut places = [0; FIELDS.len()];
                for (place, wanted) in places.iter_mut().zip(FIELDS) {
                    *place = fields.iter().position(|&field| field == wanted).ok_or_else(|| lacks(wanted))?;
                }
                layout = Some((fields.len(), places));
                Ok(())
            }
        })?;
        layout.map(drop).ok_or_else(|| Fault::new(format!("{name}:1: {}", lacks(FIELDS[0]))))
    }

    fn read_jsonl(&mut self, input: Input) -> Result<(), Fault> {
        for (index, line) in BufReader::new(WaitingReader::new(input.bytes)).split(b'\n').enumerate() {
            let line = line.map_err(|cause| Fault::io("read", &input.name, &cause))?;
            if !line.trim_ascii().is_empty() {
                let added = self.add_object(&line);
                added.map_err(|problem| Fault::new(format!("{}:{}: {problem}", input.name, index + 1)))?;
            }
        }
        Ok(())
    }

    fn add_object(&mut self, line: &[u8]) -> Result<(), Problem> {
        let Ok(Value::Object(mut object)) = serde_json::from_slice(line) else {
            return Err("this is not a JSON object".to_owned());
        };
        let mut fields: [String; FIELDS.len()] = Default::default();
        for (field, wanted) in fields.iter_mut().zip(FIELDS) {
            *field = match object.get_mut(wanted).ok_or_else(|| lacks(wanted))?.take() {
                Value::Null => String::new(),
                Value::String(text) => text,
                other => other.to_string(),
            };
        }
        self.add(fields.each_ref().map(String::as_str))
    }

    fn add(&mut self, [row, rule, error, column, before, after]: [&str; 6]) -> Result<(), Problem> {
        if row.is_empty() && error == "drop" {
            self.drops += 1;
            return Ok(());
        }
        let (row, rule) = (row_number(row)?, self.index_of(rule));
        let dirty = self.rows.entry(row).or_default();
        note(&mut dirty.rules, rule);
        if matches!(error, "duplicate" | "delay" | "hold" | "cut_line" | "add") {
            dirty.as_a_whole = true;
            return Ok(());
        }
        let untouched = || DirtyCell { rules: Vec::new(), clean: before.to_owned(), is_clean_again: false };
        let cell = self.cells.entry((row, column.trim().to_owned())).or_insert_with(untouched);
        let changes_the_key = matches!(error, "omit" | "rename" | "retype");
        cell.is_clean_again = !cell.rules.is_empty() && !changes_the_key && after == cell.clean;
        note(&mut cell.rules, rule);
        Ok(())
    }

    fn index_of(&mut self, rule: &str) -> usize {
        self.rule_indices.get(rule).copied().unwrap_or_else(|| {
            self.rule_indices.insert(rule.to_owned(), self.rules.len());
            self.rules.push(rule.to_owned());
            self.rules.len() - 1
        })
    }
}

fn note(rules: &mut Vec<usize>, rule: usize) {
    if !rules.contains(&rule) {
        rules.push(rule);
    }
}

fn lacks(field: &str) -> Problem {
    format!("there is no `{field}`, so this is not a log as `pol run --log` writes it")
}
