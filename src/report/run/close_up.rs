//! Single rows around a rule's first change. Buckets show where errors are; this shows what one looks like.

use std::collections::VecDeque;

use super::sample::Sample;
use crate::data::table::Word;

const ROWS_BEFORE: usize = 24;
const ROWS: usize = 72;

pub struct CloseUp {
    pub rule: usize,
    pub key: usize,
    pub rows: Vec<(Word, Sample)>,
}

/// Those of one column.
pub struct CloseUps {
    /// The latest rows of each key.
    recent: Vec<VecDeque<(Word, Sample)>>,
    most: usize,
    pub taken: Vec<CloseUp>,
}

impl CloseUps {
    pub fn new(keys: usize, most: usize) -> Self {
        Self { recent: vec![VecDeque::new(); keys], most, taken: Vec::new() }
    }

    /// `rules` are those that changed the column in this row.
    #[inline]
    pub fn add(&mut self, key: usize, x: Word, sample: &Sample, rules: &[usize]) {
        let recent = &mut self.recent[key];
        for &rule in rules {
            if self.taken.len() < self.most && self.taken.iter().all(|close_up| close_up.rule != rule) {
                self.taken.push(CloseUp { rule, key, rows: recent.iter().copied().collect() });
            }
        }
        for close_up in self.taken.iter_mut().filter(|close_up| close_up.key == key && close_up.rows.len() < ROWS) {
            close_up.rows.push((x, *sample));
        }
        if recent.len() == ROWS_BEFORE {
            recent.pop_front();
        }
        recent.push_back((x, *sample));
    }
}
