//! Which messages of a partition belong together: those of one message key, from one tombstone to the next.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::data::table::Word;
use crate::engine::repair::Row;

/// So many keys without one that comes again are likely to be the ids of messages.
const MANY_KEYS: u32 = 10_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Series {
    lives: HashMap<Vec<u8>, Life>,
    life_count: u32,
    has_repeats: bool,
    /// The key that the steps go by, for a life and the number of a declared key.
    numbers: HashMap<(u32, u32), u32>,
    /// The tombstones that are with the steps, each with the rows of its key that got ahead of it there.
    tombstones: HashMap<Word, Vec<Row>>,
    /// For a row that came after such a tombstone, the position of that.
    follows: HashMap<Word, Word>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Life {
    /// Messages without a key share the number 0.
    number: u32,
    /// The position of the tombstone after which it began.
    after: Option<Word>,
}

impl Series {
    fn begin(&mut self, key: &[u8], after: Option<Word>) -> Life {
        self.life_count += 1;
        let life = Life { number: self.life_count, after };
        self.lives.insert(key.to_vec(), life);
        life
    }

    /// Takes a row that has the number of its declared key. If message keys are kept `apart`, it gets its series' own.
    pub fn admit(&mut self, row: &mut Row, key: Option<&[u8]>, apart: bool) {
        let known = key.and_then(|key| self.lives.get(key).copied());
        self.has_repeats |= known.is_some();
        let life = known.or_else(|| key.filter(|_| apart).map(|key| self.begin(key, None))).unwrap_or_default();
        if let Some(tombstone) = life.after.filter(|position| self.tombstones.contains_key(position)) {
            self.follows.insert(row.position, tombstone);
        }
        if apart {
            let next = self.numbers.len() as u32 + 1;
            row.key = *self.numbers.entry((life.number, row.key)).or_insert(next);
        }
    }

    pub fn has_only_unique_keys(&self) -> bool {
        !self.has_repeats && self.life_count >= MANY_KEYS
    }

    /// Ends a key's series at a tombstone, which has a position if it goes through the steps.
    pub fn delete(&mut self, key: &[u8], position: Option<Word>) {
        self.begin(key, position);
        self.tombstones.extend(position.map(|position| (position, Vec::new())));
    }

    /// Holds back the rows that `reorder` has put ahead of their key's tombstone, which would then delete them.
    pub fn behind_tombstones(&mut self, done: Vec<Row>) -> Vec<Row> {
        if self.tombstones.is_empty() && self.follows.is_empty() {
            return done;
        }
        let mut free = Vec::with_capacity(done.len());
        for row in done {
            match self.follows.remove(&row.position).and_then(|position| self.tombstones.get_mut(&position)) {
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
