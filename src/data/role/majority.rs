//! Whether a column mostly holds one value, of late or as a habit.

use serde::{Deserialize, Serialize};

/// The recent rows are counted in blocks as long as the default window.
const BLOCK: u64 = 1008;

/// Until a block has so many values, the one before speaks for it.
const TELLING: u64 = 250;

/// A value that the column has come back to so often is its resting state. A sensor that was stuck once has none.
const HABIT: u64 = 3;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Majority {
    rows: u64,
    ever: Frequent,
    block: Frequent,
    last_block: Option<bool>,
}

/// Metwally's Space-Saving, in which a value that makes up more than a quarter keeps its counter.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Frequent {
    counters: [Counter; 4],
    values: u64,
    last: usize,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Counter {
    value: f64,
    /// With those of the values that had the counter before.
    votes: u64,
    count: u64,
    runs: u64,
}

impl Majority {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.rows > 0 && self.rows.is_multiple_of(BLOCK) {
            self.last_block = Some(self.is_recent());
            self.block = Frequent::default();
        }
        self.rows += 1;
        if !value.is_nan() {
            self.ever.add(value);
            self.block.add(value);
        }
    }

    pub fn exists(&self) -> bool {
        self.is_recent() || self.ever.majority().is_some_and(|counter| counter.runs >= HABIT)
    }

    fn is_recent(&self) -> bool {
        self.last_block.filter(|_| self.block.values < TELLING).unwrap_or_else(|| self.block.majority().is_some())
    }
}

impl Frequent {
    #[inline(always)]
    fn add(&mut self, value: f64) {
        let last = &mut self.counters[self.last];
        if last.value == value {
            *last = Counter { value, votes: last.votes + 1, count: last.count + 1, runs: last.runs.max(1) };
            self.values += 1;
            return;
        }
        let claim = |counter: &Counter| if counter.value == value { 0 } else { counter.votes + 1 };
        let place = (0..self.counters.len()).min_by_key(|&place| claim(&self.counters[place])).unwrap_or_default();
        let counter = &mut self.counters[place];
        let stays = u64::from(counter.value == value);
        let runs = (stays * (counter.runs + u64::from(place != self.last))).max(1);
        *counter = Counter { value, votes: counter.votes + 1, count: stays * counter.count + 1, runs };
        (self.values, self.last) = (self.values + 1, place);
    }

    fn majority(&self) -> Option<&Counter> {
        self.counters.iter().find(|counter| counter.count > 1 && 2 * counter.count > self.values)
    }
}
