//! Which messages of a partition belong together: those of one message key, from one tombstone to the next.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::data::table::Word;
use crate::engine::repair::Row;

/// So many keys without one that comes again are likely to be the ids of messages.
const MANY_KEYS: u32 = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Series {
    generations: HashMap<Vec<u8>, Generation>,
    generation_count: u32,
    has_repeats: bool,
    /// The key that the steps go by, for a generation and the number of a declared key.
    numbers: BTreeMap<(u32, u32), u32>,
    number_count: u32,
    /// The tombstones that are with the steps, each with the rows of its key that got ahead of it there.
    tombstones: HashMap<Word, Vec<Row>>,
    /// For a row that came after such a tombstone, the position of that.
    follows: HashMap<Word, Word>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Generation {
    /// Messages without a key share the number 0.
    number: u32,
    /// The position of the tombstone after which it began.
    after: Option<Word>,
}

impl Series {
    fn begin(&mut self, key: &[u8], after: Option<Word>) -> Generation {
        self.generation_count += 1;
        let generation = Generation { number: self.generation_count, after };
        self.generations.insert(key.to_vec(), generation);
        generation
    }

    /// Takes a row that has the number of its declared key. If message keys are kept `apart`, it gets its series' own.
    pub fn admit(&mut self, row: &mut Row, key: Option<&[u8]>, apart: bool) {
        let known = key.and_then(|key| self.generations.get(key).copied());
        self.has_repeats |= known.is_some();
        let generation = known.or_else(|| key.filter(|_| apart).map(|key| self.begin(key, None))).unwrap_or_default();
        if let Some(tombstone) = generation.after.filter(|position| self.tombstones.contains_key(position)) {
            self.follows.insert(row.position, tombstone);
        }
        if apart {
            row.key = *self.numbers.entry((generation.number, row.key)).or_insert(self.number_count + 1);
            self.number_count = self.number_count.max(row.key);
        }
    }

    pub fn has_only_unique_keys(&self) -> bool {
        !self.has_repeats && self.generation_count >= MANY_KEYS
    }

    /// Ends a key's series at a tombstone, which has a position if it goes through the steps. Gives the keys
    /// that the steps knew it by.
    pub fn delete(&mut self, key: &[u8], position: Option<Word>) -> Vec<u32> {
        let ended = self.generations.get(key).map(|ended| (ended.number, 0)..=(ended.number, u32::MAX));
        self.begin(key, position);
        self.tombstones.extend(position.map(|position| (position, Vec::new())));
        ended.map_or(Vec::new(), |ended| self.numbers.extract_if(ended, |_, _| true).map(|(_, key)| key).collect())
    }

    /// Holds back the rows that `reorder` has put ahead of their key's tombstone, which would then delete them.
    pub fn behind_tombstones(&mut self, done: Vec<Row>) -> Vec<Row> {
        if self.tombstones.is_empty() && self.follows.is_empty() {
            return done;
        }
        let mut free = Vec::with_capacity(done.len());
        for row in done {
            let follows = self.follows.get(&row.position).copied();
            if !row.is_added() {
                self.follows.remove(&row.position);
            }
            match follows.and_then(|position| self.tombstones.get_mut(&position)) {
                Some(waiting) => waiting.push(row),
                None => {
                    let waiting = self.tombstones.remove(&row.position).unwrap_or_default();
                    free.push(row);
                    free.extend(waiting);
                }
            }
        }
        free
    }
}
