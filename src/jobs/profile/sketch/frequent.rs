//! The most frequent words, after Misra and Gries, merged a batch at a time.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::data::table::Word;

/// A word that makes up more than one part in this many is never lost.
const ROOM: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Frequent {
    /// In the order of the words.
    entries: Vec<Entry>,
    /// The most by which any count falls short.
    error: u64,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Entry {
    word: Word,
    /// How often it came since it was last given up.
    seen: u64,
    credit: u64,
}

impl Frequent {
    /// Adds counts, in the order of their words. Nothing is given up until [`Frequent::compact`].
    pub fn add(&mut self, counts: &[(Word, u64)]) {
        self.entries.extend(counts.iter().map(|&(word, count)| Entry { word, seen: count, credit: count }));
        self.entries.sort_by_key(|entry| entry.word);
        self.entries.dedup_by(|later, first| {
            let is_same = later.word == first.word;
            if is_same {
                (first.seen, first.credit) = (first.seen + later.seen, first.credit + later.credit);
            }
            is_same
        });
    }

    pub fn compact(&mut self) {
        if self.entries.len() > ROOM {
            let mut credits: Vec<_> = self.entries.iter().map(|entry| Reverse(entry.credit)).collect();
            let Reverse(decrement) = *credits.select_nth_unstable(ROOM).1;
            self.entries.retain_mut(|entry| {
                entry.credit = entry.credit.saturating_sub(decrement);
                entry.credit > 0
            });
            self.error += decrement;
        }
    }

    pub fn has(&self, word: Word) -> bool {
        self.entries.binary_search_by_key(&word, |entry| entry.word).is_ok()
    }

    /// Leaves out those that a word which was given up might outnumber.
    pub fn top(&self, most: usize) -> Vec<(Word, u64)> {
        let certain = self.entries.iter().filter(|entry| entry.seen > self.error);
        let mut top: Vec<_> = certain.map(|entry| (entry.word, entry.seen)).collect();
        top.sort_by_key(|&(_, count)| Reverse(count));
        top.truncate(most);
        top
    }
}
