//! `dedupe`: drops a row that repeats one of its key's last rows.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::clock::Windowing;
use super::keyed::{KeyedStep, Place, Queue};
use super::{Operation, Row, Setting};
use crate::data::table::{Column, Location, Type, bits, float};

pub struct Dedupe<'a> {
    setting: Setting<'a>,
    content: RefCell<Vec<u8>>,
}

/// The rows that a key has kept, so a run of repeats never pushes their original out.
#[derive(Default)]
pub struct Seen {
    all: HashSet<Arc<[u8]>>,
    oldest_first: VecDeque<Arc<[u8]>>,
}

impl Seen {
    fn keep_last(&mut self, rows: usize) {
        while self.oldest_first.len() > rows {
            self.oldest_first.pop_front().iter().for_each(|oldest| _ = self.all.remove(oldest));
        }
    }
}

impl Serialize for Seen {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.oldest_first.iter().map(AsRef::as_ref))
    }
}

impl<'de> Deserialize<'de> for Seen {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let oldest_first: VecDeque<_> = Vec::<Vec<u8>>::deserialize(deserializer)?.into_iter().map(Arc::from).collect();
        Ok(Self { all: oldest_first.iter().cloned().collect(), oldest_first })
    }
}

impl<'a> Dedupe<'a> {
    pub fn new(setting: Setting<'a>) -> Self {
        Self { setting, content: RefCell::default() }
    }

    /// Equal values give equal bytes, however they are spelled. Texts go by their spelling.
    fn describe(&self, row: &Row, content: &mut Vec<u8>) {
        content.clear();
        // A message that is sent twice has two timestamps, so a whole row is just its value.
        let is_whole = self.setting.columns.len() == self.setting.all_columns.len();
        let is_around = |column: &Column| is_whole && column.location == Location::Message;
        for &index in self.setting.columns.iter().filter(|&&index| !is_around(&self.setting.all_columns[index])) {
            let (column, cell) = (&self.setting.all_columns[index], row.cell(index));
            let (spelling, is_null) = (row.spelling(cell), column.ty.is_null(cell.word));
            let word = match column.ty {
                _ if is_null => column.ty.null(),
                Type::Float => bits(float(cell.word) + 0.0),
                _ => cell.word,
            };
            content.extend(word.to_le_bytes());
            let identity = column.identity(cell.word, spelling);
            let is_text = column.ty == Type::Text && !(is_null && column.is_null(spelling));
            let rest = if is_text { spelling } else { identity.as_deref().unwrap_or_default() };
            content.extend((rest.len() as u32).to_le_bytes());
            content.extend_from_slice(rest);
        }
        if is_whole {
            // Equal stamps in the two passes of a repeated hour are different times.
            if !self.setting.all_columns.iter().any(|column| is_around(column) && column.ty == Type::Time) {
                content.extend(row.time.to_le_bytes());
            }
            // A JSON object may have keys that are no columns.
            if let Some(&rest) = row.cells.get(self.setting.columns.len()) {
                content.extend_from_slice(row.spelling(rest));
            }
        }
    }
}

impl KeyedStep for Dedupe<'_> {
    type State = Seen;

    fn start(&self) -> Seen {
        Seen::default()
    }

    fn process(&self, seen: &mut Seen, place: Place, queue: &mut Queue) {
        let (row, content) = (&mut queue[place], &mut *self.content.borrow_mut());
        self.describe(row, content);
        if seen.all.contains(content.as_slice()) {
            row.note(self.setting.step, Operation::Flagged(None));
            return row.discard(self.setting.step);
        }
        seen.keep_last(self.setting.window.size - 1);
        let content = Arc::<[u8]>::from(content.as_slice());
        seen.all.insert(content.clone());
        seen.oldest_first.push_back(content);
    }

    fn windowing(&self) -> Windowing {
        Windowing::Moving
    }

    fn keep_last(&self, seen: &mut Seen, rows: usize, _: &mut Queue) {
        seen.keep_last(rows);
    }
}
