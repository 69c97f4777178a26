//! What can be said of a tuple as it comes: whether it is late, out of order or a repeat, and what is missing before it.

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::buffer::Row;
use crate::data::table::{NULL, Word};
use crate::jobs::profile::options::Cut;

/// A key's usual interval is the median of so many of its last steps, once it has taken a few.
const STEPS: usize = 15;
const FEWEST_STEPS: usize = 3;

/// So many of a key's last gaps can still be filled by late tuples.
const OPEN_GAPS: usize = 64;

#[derive(Serialize, Deserialize)]
pub struct Arrivals {
    /// The greatest event time so far.
    pub clock: Word,
    /// The greatest tick so far. A wall clock may go back, and this does not.
    pub tick: Word,
    /// By partition and key.
    histories: HashMap<(i32, u32), History>,
    /// The last tick of each recent fingerprint.
    seen: HashMap<u64, Word>,
    sweep_at: usize,
}

#[derive(Serialize, Deserialize)]
struct History {
    previous: Word,
    greatest: Word,
    /// A ring.
    steps: [Word; STEPS],
    taken: usize,
    gaps: VecDeque<Gap>,
}

#[derive(Serialize, Deserialize)]
struct Gap {
    /// The times on either side.
    ends: (Word, Word),
    /// That of the row after it.
    position: Word,
}

impl History {
    /// How many tuples the usual interval would have put into a step, if that is more than 1.5 times as long.
    fn missing_in(&mut self, step: Word) -> u64 {
        let (mut steps, mut missing) = (self.steps, 0);
        let steps = &mut steps[..self.taken.min(STEPS)];
        let shorter = steps.iter().filter(|&&other| 3 * other < 2 * step).count();
        if steps.len() >= FEWEST_STEPS && 2 * shorter > steps.len() {
            let usual = *steps.select_nth_unstable(steps.len() / 2).1;
            missing = ((step + usual / 2) / usual - 1).max(1) as u64;
        }
        self.steps[self.taken % STEPS] = step;
        self.taken += 1;
        missing
    }
}

impl Default for Arrivals {
    fn default() -> Self {
        Self { clock: NULL, tick: NULL, histories: HashMap::default(), seen: HashMap::default(), sweep_at: 0 }
    }
}

impl Arrivals {
    pub fn is_far_behind(&self, cut: Cut, time: Word) -> bool {
        let far = if cut.by_time { cut.size } else { cut.late };
        time != NULL && time + far < self.clock
    }

    pub fn restart(&mut self, cut: Cut) {
        (self.clock, self.tick) = (NULL, NULL);
        self.histories.values_mut().for_each(|history| (history.greatest, history.gaps) = (NULL, VecDeque::new()));
        if cut.by_time {
            self.seen.clear();
        }
    }

    /// Fills in the rest of a row, and gives its tick.
    pub fn mark(&mut self, cut: Cut, axis: &Axis, row: &mut Row, position: Word) -> Word {
        if row.time > self.clock {
            (self.clock, self.tick) = (row.time, self.tick.max(axis.tick(row.time)));
        }
        row.tick = if cut.by_time { self.tick } else { position };
        if !row.is_bad {
            row.is_repeat = self.is_repeat(cut, row.fingerprint, row.tick);
        }
        if row.time != NULL {
            let time = row.time;
            let (arrival, sent) = row.arrival.map_or((self.clock, time), |arrival| (arrival, axis.rising(time)));
            row.is_timely = (arrival != NULL).then(|| arrival - sent <= cut.late);
            let first =
                || History { previous: time, greatest: time, steps: [0; STEPS], taken: 0, gaps: VecDeque::new() };
            let history = self.histories.entry((row.partition, row.key)).or_insert_with(first);
            row.is_in_order = Some(time >= history.previous);
            if time > history.greatest && history.greatest != NULL {
                row.missing = history.missing_in(time - history.greatest);
                if row.missing > 0 {
                    history.gaps.drain(..history.gaps.len().saturating_sub(OPEN_GAPS - 1));
                    history.gaps.push_back(Gap { ends: (history.greatest, time), position });
                }
            }
            (history.previous, history.greatest) = (time, history.greatest.max(time));
        }
        row.tick
    }

    /// The position of the row before which a late one, now marked, was missed.
    pub fn gap_filled_by(&self, row: &Row) -> Option<Word> {
        if row.time == NULL || row.time >= self.clock || row.is_repeat {
            return None;
        }
        let gaps = &self.histories.get(&(row.partition, row.key))?.gaps;
        let mut later = gaps.iter().rev().take_while(|gap| row.time < gap.ends.1);
        later.find(|gap| gap.ends.0 < row.time).map(|gap| gap.position)
    }

    /// Looks back by the length of a window, so that a border does not hide a repeat.
    fn is_repeat(&mut self, cut: Cut, fingerprint: u64, tick: Word) -> bool {
        let oldest = tick.saturating_sub(cut.size);
        if self.seen.len() >= self.sweep_at {
            self.seen.retain(|_, seen| *seen >= oldest);
            self.sweep_at = 2 * self.seen.len() + 1024;
        }
        self.seen.insert(fingerprint, tick).is_some_and(|seen| seen >= oldest)
    }
}
