//! The rows of the open windows, column by column.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::data::table::{NULL, Type, Word};
use crate::data::text::excerpt;
use crate::jobs::profile::cell::{self, Labels};
use crate::jobs::profile::load::Load;
use crate::jobs::profile::setup::Setup;
use crate::jobs::profile::sketch::mix;

#[derive(Default, Serialize, Deserialize)]
pub struct Buffer {
    /// How many rows came before these.
    pub forgotten: u64,
    pub rows: Vec<Row>,
    pub cells: Vec<Vec<Word>>,
    /// For each of the user's rules; nothing where it is null.
    pub verdicts: Vec<Vec<Option<bool>>>,
    pub labels: Labels,
    /// Each key's name, by its number.
    pub keys: Vec<String>,
    numbers: HashMap<u64, u32>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Row {
    pub is_bad: bool,
    pub key: u32,
    pub partition: i32,
    pub fingerprint: u64,
    pub time: Word,
    /// Null if the stream has arrival times and this row has none.
    pub arrival: Option<Word>,
    /// The rest is filled in once the row has its place in the stream.
    pub tick: Word,
    pub is_timely: Option<bool>,
    pub is_in_order: Option<bool>,
    pub is_repeat: bool,
    /// How many of its key's tuples seem to be missing right before it.
    pub missing: u64,
}

impl Buffer {
    pub fn add(&mut self, setup: &Setup, load: &Load) {
        let (batch, first) = (&load.batch, self.rows.len());
        self.cells.resize_with(setup.columns().len(), Vec::new);
        self.verdicts.resize_with(setup.rules.len(), Vec::new);
        for (at, (column, cells)) in setup.columns().iter().zip(&load.cells).enumerate() {
            self.cells[at].extend_from_slice(cells);
            if column.ty == Type::Text {
                let changes = (0..cells.len()).filter(|&row| row == 0 || cells[row] != cells[row - 1]);
                changes.for_each(|row| cell::label(&mut self.labels, cells[row], batch.inputs[at][row], &batch.texts));
            }
        }
        self.verdicts.iter_mut().for_each(|verdicts| verdicts.resize(first + batch.rows(), None));
        for event in &batch.events {
            let rule = setup.machine.plan.actions[event.action as usize].subject;
            self.verdicts[rule][first + event.row as usize] = Some(event.value != 0);
        }
        self.rows.resize(first + batch.rows(), Row { is_bad: true, time: NULL, ..Row::default() });
        for row in batch.good_rows().into_iter().flatten() {
            self.rows[first + row] = Row {
                key: self.key(setup, load, row),
                partition: load.partition,
                fingerprint: load.fingerprints[row],
                time: if setup.has_time { batch.times[row] } else { NULL },
                arrival: load.arrival(setup, row),
                ..Row::default()
            };
        }
    }

    fn key(&mut self, setup: &Setup, load: &Load, row: usize) -> u32 {
        let identity = |column: usize| load.identities[column].get(row).copied().flatten();
        let word = |column: usize| identity(column).map_or(load.cells[column][row], |identity| identity.hash);
        let cells = || setup.machine.plan.key.iter().map(|&column| (column, word(column)));
        *self.numbers.entry(cells().fold(0, |hash, (_, cell)| mix(hash ^ cell as u64))).or_insert_with(|| {
            let value = |column: usize, cell: Word| match identity(column) {
                Some(identity) => excerpt(&load.batch.texts.bytes(identity.label)).into(),
                None => cell::value(setup.columns()[column].ty, cell, &self.labels),
            };
            let name = |(column, cell): (usize, Word)| match value(column, cell) {
                Value::String(text) => text,
                Value::Null => String::new(),
                other => other.to_string().trim_end_matches(".0").to_owned(),
            };
            self.keys.push(cells().map(name).collect::<Vec<_>>().join(", "));
            self.keys.len() as u32 - 1
        })
    }

    /// Drops the first rows, and the labels that only they had.
    pub fn forget(&mut self, setup: &Setup, count: usize) {
        self.forgotten += count as u64;
        self.rows.drain(..count);
        self.cells.iter_mut().for_each(|cells| drop(cells.drain(..count)));
        self.verdicts.iter_mut().for_each(|verdicts| drop(verdicts.drain(..count)));
        let texts = self.cells.iter().zip(setup.columns()).filter(|(_, column)| column.ty == Type::Text);
        let in_use: HashSet<Word> = texts.flat_map(|(cells, _)| cells).copied().collect();
        self.labels.retain(|cell, _| in_use.contains(cell));
    }
}
