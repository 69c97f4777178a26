//! What one pass over an input shows: the facts by which faults are chosen, sized and placed.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::declarations::Declarations;
use super::{Polluter, Row, condition};
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::{column_source, text_source};
use crate::data::role::{Role, RoleEvidence};
use crate::data::table::{Column, NULL, Type, Word};
use crate::engine::{Batch, repair};
use crate::io::connector::Origin;
use crate::io::format::{Demand, Kind};
use crate::pipeline::{Failure, Job, Loader, Source};

/// How many different values are remembered, over all columns.
const MOST_VALUES: usize = 2 << 20;
/// How many rows, keys and steps are kept as samples.
const SAMPLE: usize = 1000;

pub struct Table {
    pub name: String,
    pub kind: Kind,
    pub polluter: Polluter,
    pub columns: Vec<Facts>,
    /// The usual time from a row to its key's next; nothing if rows cannot be late.
    pub step: Option<i64>,
    /// Whether no row has the event time of its key's row before.
    pub has_distinct_times: bool,
    /// The usual count of rows from a row to its key's next.
    pub stride: usize,
    /// Each row's key, numbered as they first appear.
    pub keys: Vec<u32>,
    /// What holds for the rows of each of the first keys.
    key_conditions: Vec<String>,
    declarations: Declarations,
}

/// Those of one column.
pub struct Facts {
    pub name: String,
    pub ty: Type,
    pub role: Role,
    /// Whether the event time or the key uses it.
    pub identifies: bool,
    /// Whether rules can write to it.
    pub is_plain: bool,
    /// Whether its stamps are dates, and whether they lack an offset.
    pub has_only_dates: bool,
    pub is_local: bool,
    /// Whether its type in a typed input holds less than a number or a time may be.
    pub is_narrow: bool,
    pub is_whole: bool,
    pub is_unique: bool,
    /// The extremes of its numbers.
    pub least: f64,
    pub greatest: f64,
    /// Its commonest value: the word, and the cell.
    pub commonest: (Word, String),
    /// Its first rows that are not null.
    pub filled: Vec<Row>,
    /// For the fingerprint of each cell, its first row and its count.
    pub values: HashMap<u64, (Row, u32)>,
    /// Whether there were too many to remember.
    pub has_more_values: bool,
    most: u32,
    evidence: RoleEvidence,
}

impl Facts {
    fn new(column: &Column, identifies: bool) -> Self {
        Self {
            name: column.name.clone(),
            ty: column.ty,
            role: Role::Measurement,
            identifies,
            is_plain: !column.name.is_empty() && !column.is_opaque,
            has_only_dates: column.has_only_dates,
            is_local: column.stamps.are_local,
            is_narrow: column.narrow.is_some(),
            is_whole: column.ty.is_number(),
            is_unique: true,
            least: f64::INFINITY,
            greatest: f64::NEG_INFINITY,
            commonest: (NULL, String::new()),
            filled: Vec::new(),
            values: HashMap::default(),
            has_more_values: false,
            most: 0,
            evidence: RoleEvidence::new(column),
        }
    }

    fn add(&mut self, row: &repair::Row, at: usize, room: usize) {
        let (word, cell, position) = (row.word(at), row.spelling(row.cell(at)), row.position as Row);
        if self.ty.is_null(word) {
            return;
        }
        if self.ty.is_number() {
            let number = row.number(at, self.ty);
            self.is_whole &= number.fract() == 0.0;
            (self.least, self.greatest) = (self.least.min(number), self.greatest.max(number));
            if row.key == 0 {
                self.evidence.add(number);
            }
        }
        self.filled.extend((self.filled.len() < SAMPLE).then_some(position));
        let fingerprint = FixedState::default().hash_one(cell);
        if self.values.len() >= room && !self.values.contains_key(&fingerprint) {
            self.has_more_values = true;
            return;
        }
        let (first, count) = self.values.entry(fingerprint).or_insert((position, 0));
        self.is_unique &= *first == position;
        *count += 1;
        if *count > self.most {
            self.most = *count;
            if self.commonest.1.as_bytes() != cell {
                self.commonest = (word, String::from_utf8_lossy(cell).into_owned());
            }
        }
    }

    pub fn source(&self) -> String {
        column_source(&self.name)
    }
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

impl Table {
    /// `given` has the user's declarations, which may be `is_shared` with other inputs.
    pub fn read(input: &Origin, given: &Parsed, is_shared: bool) -> Result<Self, Failure> {
        let job = Job::on(vec![input.clone()]);
        let declarations = Declarations::find(&job, given, is_shared)?;
        let polluter = Polluter::new(input, &declarations.source(|_| true))?;
        let scenario = declarations.parsed();
        let mut source = Source::open(&scenario, &job)?;
        let (program, _) = scenario.check(source.environment(source.kind))?;
        let identifying = [program.time.as_ref().map(|time| time.columns()).unwrap_or_default(), program.key.clone()];
        let identifying = identifying.concat();
        let facts = |(at, column)| Facts::new(column, identifying.contains(&at));
        let mut columns: Vec<_> = program.columns.iter().enumerate().map(facts).collect();
        let room = MOST_VALUES / columns.len().max(1);

        let mut loader = Loader::new(&program, (0..columns.len()).collect(), job.executor);
        source.reader.prepare(&loader.machine.plan, Demand::Everything, 1);
        let (mut chunk, mut batch) = (source.new_chunk(), Batch::default());
        let (mut keys, mut key_conditions, mut has_distinct_times) = (Vec::new(), Vec::new(), true);
        let (mut latest, mut steps, mut strides) = (Vec::<(Word, Word)>::new(), Vec::new(), Vec::new());
        while let Some(first_position) = source.read(&mut *chunk)? {
            for (at, row) in loader.load(&mut *chunk, &mut batch, first_position)?.iter_mut().enumerate() {
                // The loader counts keys from 1.
                row.key = row.key.saturating_sub(1);
                keys.push(row.key);
                if !row.is_kept() {
                    continue;
                }
                for (index, column) in columns.iter_mut().enumerate() {
                    column.is_plain &= !chunk.is_json(at, index);
                    column.add(row, index, room);
                }
                let Some(before) = latest.get_mut(row.key as usize) else {
                    latest.push((row.position, row.time));
                    key_conditions.extend((latest.len() <= SAMPLE).then(|| key_condition(row, &program.key, &columns)));
                    continue;
                };
                let (position, time) = std::mem::replace(before, (row.position, row.time));
                has_distinct_times &= time != row.time;
                strides.extend((strides.len() < SAMPLE).then_some((row.position - position) as usize));
                steps.extend((steps.len() < SAMPLE && time != NULL && row.time > time).then(|| row.time - time));
            }
        }
        columns.iter_mut().for_each(|column| column.role = column.evidence.role());
        let (step, stride) = (median(steps).filter(|_| !program.is_newest_first), median(strides).unwrap_or(1));
        let (name, kind) = (input.name(), source.kind);
        Ok(Self { name, kind, polluter, columns, step, has_distinct_times, stride, keys, key_conditions, declarations })
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    pub fn rows(&self) -> usize {
        self.keys.len()
    }

    pub fn key_of(&self, row: Row) -> u32 {
        self.keys[row as usize - 1]
    }

    /// The rows of a row's key, from that one on.
    pub fn following(&self, first: Row) -> impl Iterator<Item = Row> {
        (first..=self.rows() as Row).filter(move |&row| self.key_of(row) == self.key_of(first))
    }

    /// What follows a rule that is to hit these rows, which are in order.
    pub fn guard(&self, rows: &[Row]) -> String {
        const SHORT: usize = 100;
        if rows.len() == self.rows() {
            return String::new();
        }
        let plain = condition(rows, "@id");
        let of_one_key = || {
            let (first, last) = (rows[0], rows[rows.len() - 1]);
            let is_stretch = self.following(first).take(rows.len()).eq(rows.iter().copied());
            let key = self.key_conditions.get(self.key_of(first) as usize).filter(|_| is_stretch)?;
            Some(format!("@id between {first} and {last} and {key}"))
        };
        format!(" when {}", (plain.len() > SHORT).then(of_one_key).flatten().unwrap_or(plain))
    }

    /// The declarations that rules on these columns need.
    pub(super) fn declarations(&self, used: &[usize]) -> String {
        let named = self.columns.iter().enumerate().filter(|(at, column)| column.identifies || used.contains(at));
        let names: foldhash::HashSet<&str> = named.map(|(_, column)| column.name.as_str()).collect();
        self.declarations.source(|name| names.contains(name))
    }
}

fn key_condition(row: &repair::Row, key: &[usize], columns: &[Facts]) -> String {
    let part = |&at: &usize| {
        let (column, cell) = (columns[at].source(), text_source(&String::from_utf8_lossy(row.spelling(row.cell(at)))));
        match columns[at].ty {
            ty if ty.is_null(row.word(at)) => format!("{column} is null"),
            Type::Text => format!("{column} == {cell}"),
            _ => format!("text({column}) == {cell}"),
        }
    };
    key.iter().map(part).collect::<Vec<_>>().join(" and ")
}
