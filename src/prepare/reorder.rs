//! `reorder`: holds each row until its key's watermark has passed it, and lets earlier ones go ahead meanwhile.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::line::PATIENCE;
use super::{Deed, Row, Stage};
use crate::table::{NULL, Word};

/// Bounds the memory where the event time stands still.
const MOST_HELD: usize = 1_000_000;

pub struct Reorder {
    step: usize,
    lateness: Word,
    /// In the order in which they will leave.
    held: VecDeque<Row>,
    keys: HashMap<u32, Progress>,
    taken: usize,
}

#[derive(Clone, Copy)]
struct Progress {
    latest: Word,
    /// How many rows the step had taken when this key was last heard of.
    heard_at: usize,
    held: usize,
}

/// Whether the row has a place in time.
fn is_timed(row: &Row) -> bool {
    row.is_kept() && row.time != NULL
}

impl Reorder {
    pub fn new(step: usize, lateness: Word) -> Self {
        Self { step, lateness, held: VecDeque::new(), keys: HashMap::new(), taken: 0 }
    }

    fn admit(&mut self, mut row: Row) {
        self.taken += 1;
        if !is_timed(&row) {
            return self.held.push_back(row);
        }
        let progress = self.keys.entry(row.key).or_insert(Progress { latest: row.time, heard_at: 0, held: 0 });
        let before = *progress;
        *progress = Progress { latest: before.latest.max(row.time), heard_at: self.taken, held: before.held + 1 };
        let place = self.place_for(&row, before);
        let (has_moved, is_late) = (place < self.held.len(), before.latest - row.time > self.lateness);
        for (_, deed) in [(has_moved || is_late, Deed::Flagged(None)), (has_moved, Deed::Moved), (is_late, Deed::Late)]
            .into_iter()
            .filter(|(applies, _)| *applies)
        {
            row.note(self.step, deed);
        }
        self.held.insert(place, row);
    }

    /// Ahead of its key's later rows. It also passes those of other keys that are later by at most the lateness, which
    /// sorts keys that share a clock, and leaves alone those that come one after another.
    fn place_for(&self, row: &Row, progress: Progress) -> usize {
        let timed_before = |end: usize| (0..end).rev().filter(|&at| is_timed(&self.held[at]));
        let mut place = self.held.len();
        if row.time < progress.latest {
            let own = timed_before(place).filter(|&at| self.held[at].key == row.key).take(progress.held);
            place = own.take_while(|&at| self.held[at].time > row.time).last().unwrap_or(place);
        }
        let is_just_later = |&at: &usize| (1..=self.lateness).contains(&(self.held[at].time - row.time));
        timed_before(place).take_while(is_just_later).last().unwrap_or(place)
    }

    fn is_due(&self, row: &Row) -> bool {
        let Some(progress) = self.keys.get(&row.key).filter(|_| is_timed(row)) else { return true };
        progress.latest - row.time >= self.lateness
            || self.taken - progress.heard_at > PATIENCE.max(2 * self.keys.len())
            || self.held.len() > MOST_HELD
    }
}

impl Stage for Reorder {
    fn take(&mut self, rows: Vec<Row>, done: &mut Vec<Row>) {
        for row in rows {
            self.admit(row);
            while self.held.front().is_some_and(|first| self.is_due(first)) {
                let row = self.held.pop_front().expect("it was just seen");
                self.keys.get_mut(&row.key).filter(|_| is_timed(&row)).into_iter().for_each(|key| key.held -= 1);
                done.push(row);
            }
        }
    }

    fn finish(&mut self, done: &mut Vec<Row>) {
        done.extend(self.held.drain(..));
    }
}
