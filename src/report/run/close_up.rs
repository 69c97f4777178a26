//! Single rows around a rule's first change. Buckets show where errors are; this shows what one looks like.

use std::collections::VecDeque;

use super::sample::Sample;
use crate::data::table::Word;

const ROWS_BEFORE: usize = 24;
const ROWS: usize = 72;

pub struct CloseUp {
    /// Among the rules of its track.
    pub rule: usize,
    /// That of the changed row in the input.
    pub position: Word,
    pub rows: Vec<(Word, Sample)>,
}

/// Those of one column at one key.
pub struct CloseUps {
    recent: VecDeque<(Word, Sample)>,
    most: usize,
    /// The rules of those that are taken, as a sample has them.
    rules: u32,
    pub taken: Vec<CloseUp>,
}

impl CloseUps {
    pub fn new(most: usize) -> Self {
        Self { recent: VecDeque::new(), most, rules: 0, taken: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, position: Word, x: Word, sample: &Sample) {
        while self.taken.len() < self.most && sample.rules & !self.rules != 0 {
            let rule = (sample.rules & !self.rules).trailing_zeros() as usize;
            self.rules |= 1 << rule;
            self.taken.push(CloseUp { rule, position, rows: self.recent.iter().copied().collect() });
        }
        for close_up in self.taken.iter_mut().filter(|close_up| close_up.rows.len() < ROWS) {
            close_up.rows.push((x, *sample));
        }
        if self.taken.len() < self.most {
            if self.recent.len() == ROWS_BEFORE {
                self.recent.pop_front();
            }
            self.recent.push_back((x, *sample));
        }
    }
}
