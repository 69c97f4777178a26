//! `reorder`: holds each row until its key's watermark has passed it, and lets earlier ones go ahead meanwhile.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::line::PATIENCE;
use super::{Deed, Row, Stage};
use crate::table::{NULL, Word};

/// Bounds the memory where the event time stands still.
const MOST_HELD: usize = 1_000_000;
/// After so many late rows in a row, a key's time has begun anew. Else one stamp far ahead would stop all sorting.
const MOST_LATE: usize = 1_000;

pub struct Reorder {
    step: usize,
    lateness: Word,
    /// In the order in which they will leave.
    held: VecDeque<Held>,
    keys: HashMap<u32, Progress>,
    taken: usize,
}

struct Held {
    row: Row,
    /// How many rows the step had taken with this one.
    turn: usize,
}

#[derive(Clone, Copy)]
struct Progress {
    latest: Word,
    /// The turns at which the key's time began, and at which it was last heard of.
    began: usize,
    heard: usize,
    /// Of its rows since then.
    held: usize,
    late_in_a_row: usize,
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
        let turn = self.taken;
        if !is_timed(&row) {
            return self.held.push_back(Held { row, turn });
        }
        let is_late = |progress: &Progress| progress.latest - row.time > self.lateness;
        let fresh = Progress { latest: row.time, began: turn, heard: turn, held: 0, late_in_a_row: 0 };
        let progress = self.keys.entry(row.key).or_insert(fresh);
        let before = if progress.late_in_a_row == MOST_LATE && is_late(progress) { fresh } else { *progress };
        let is_late = is_late(&before);
        *progress = Progress {
            latest: before.latest.max(row.time),
            heard: turn,
            held: before.held + 1,
            late_in_a_row: if is_late { before.late_in_a_row + 1 } else { 0 },
            ..before
        };
        let place = self.place_for(&row, before);
        let has_moved = place < self.held.len();
        for (_, deed) in [(has_moved || is_late, Deed::Flagged(None)), (has_moved, Deed::Moved), (is_late, Deed::Late)]
            .into_iter()
            .filter(|(applies, _)| *applies)
        {
            row.note(self.step, deed);
        }
        self.held.insert(place, Held { row, turn });
    }

    /// Ahead of its key's later rows. It also passes those of other keys that are later by at most the lateness, which
    /// sorts keys that share a clock, and leaves alone those that come one after another.
    fn place_for(&self, row: &Row, progress: Progress) -> usize {
        let held = |at: usize| &self.held[at].row;
        let timed_before = |end: usize| (0..end).rev().filter(|&at| is_timed(held(at)));
        let mut place = self.held.len();
        if row.time < progress.latest {
            let own = timed_before(place).filter(|&at| held(at).key == row.key).take(progress.held);
            place = own.take_while(|&at| held(at).time > row.time).last().unwrap_or(place);
        }
        let is_just_later = |&at: &usize| (1..=self.lateness).contains(&(held(at).time - row.time));
        timed_before(place).take_while(is_just_later).last().unwrap_or(place)
    }

    /// Takes the first row, if it is due.
    fn release(&mut self) -> Option<Row> {
        let (Held { row, turn }, patience) = (self.held.front()?, PATIENCE.max(2 * self.keys.len()));
        if let Some(progress) = self.keys.get_mut(&row.key).filter(|key| is_timed(row) && *turn >= key.began) {
            let is_quiet = self.taken - progress.heard > patience;
            if progress.latest - row.time < self.lateness && !is_quiet && self.held.len() <= MOST_HELD {
                return None;
            }
            progress.held -= 1;
        }
        self.held.pop_front().map(|held| held.row)
    }
}

impl Stage for Reorder {
    fn take(&mut self, rows: Vec<Row>, done: &mut Vec<Row>) {
        for row in rows {
            self.admit(row);
            done.extend(std::iter::from_fn(|| self.release()));
        }
    }

    fn finish(&mut self, done: &mut Vec<Row>) {
        done.extend(self.held.drain(..).map(|held| held.row));
    }
}
