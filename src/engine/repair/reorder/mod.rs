//! `reorder`: holds each row until its key's watermark has passed it, and lets earlier ones go ahead meanwhile.

mod lists;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use self::lists::{Id, List, Lists};
use super::keyed::IDLE_ROWS;
use super::silence::Front;
use super::{Input, Operation, Row, RowStatus};
use crate::data::table::{NULL, Word};

/// Bounds the memory where the event time stands still.
const MOST_HELD: usize = 1_000_000;
/// After so many late rows in a row, a key's time has begun anew. Else one stamp far ahead would stop all sorting.
const MOST_LATE: usize = 1_000;

#[derive(Serialize, Deserialize)]
pub struct Reorder {
    step: usize,
    lateness: Word,
    /// By their ids.
    held: Vec<Option<Held>>,
    free_ids: Vec<Id>,
    /// All that are held, in the order in which they will leave, and those of each key in the same order.
    queue: List,
    queue_entries: Lists,
    key_entries: Lists,
    keys: HashMap<u32, Progress>,
    taken: usize,
}

#[derive(Serialize, Deserialize)]
struct Held {
    row: Row,
    /// How many rows the step had taken with this one.
    turn: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Progress {
    latest: Word,
    /// The turns at which the key's time began, and at which it was last heard of.
    began: usize,
    heard: usize,
    /// Of its rows since then.
    held: usize,
    late_in_a_row: usize,
    /// Also those from before its time began anew.
    rows: List,
}

/// Whether the row has a place in time.
fn is_timed(row: &Row) -> bool {
    row.is_kept() && row.time != NULL
}

impl Reorder {
    pub fn new(step: usize, lateness: Word) -> Self {
        let (held, free_ids, queue_entries, key_entries, keys) = Default::default();
        Self { step, lateness, held, free_ids, queue: List::EMPTY, queue_entries, key_entries, keys, taken: 0 }
    }

    pub fn run(&mut self, input: Input, done: &mut Vec<Row>) {
        match input {
            Input::Rows(rows) => {
                for row in rows {
                    self.admit(row);
                    done.extend(std::iter::from_fn(|| self.release(false)));
                }
            }
            Input::End => done.extend(std::iter::from_fn(|| self.release(true))),
            Input::Silence => {
                // Its key's watermark moves up to it, so an earlier row that still comes is known to be late.
                if let Some((key, Some(until))) = self.front().map(|front| (front.row.key, front.until)) {
                    self.keys.entry(key).and_modify(|progress| progress.latest = progress.latest.max(until));
                }
                done.extend(self.release(true));
                done.extend(std::iter::from_fn(|| self.release(false)));
            }
            Input::StopLookingAhead => {}
        }
    }

    pub fn front(&self) -> Option<Front<'_>> {
        let id = (self.len() > 0).then(|| self.queue_entries.at(self.queue, 0))?;
        let Held { row, .. } = self.held[id as usize].as_ref()?;
        Some(Front { row, until: is_timed(row).then(|| row.time.saturating_add(self.lateness)) })
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.held.iter().flatten().map(|held| &held.row)
    }

    fn len(&self) -> usize {
        self.queue_entries.len(self.queue)
    }

    fn admit(&mut self, mut row: Row) {
        self.taken += 1;
        let (turn, end) = (self.taken, self.len());
        if row.status == RowStatus::EndOfKey {
            // Rows from before a key's time began wait for nothing.
            self.keys.entry(row.key).and_modify(|progress| progress.began = turn);
        }
        if !is_timed(&row) {
            self.hold(row, end);
            return;
        }
        let is_late = |progress: &Progress| progress.latest - row.time > self.lateness;
        let fresh = |rows| Progress { latest: row.time, began: turn, heard: turn, held: 0, late_in_a_row: 0, rows };
        let known = self.keys.get(&row.key).copied().unwrap_or(fresh(List::EMPTY));
        let before = if known.late_in_a_row == MOST_LATE && is_late(&known) { fresh(known.rows) } else { known };
        let is_late = is_late(&before);
        let mut progress = Progress {
            latest: before.latest.max(row.time),
            heard: turn,
            held: before.held + 1,
            late_in_a_row: if is_late { before.late_in_a_row + 1 } else { 0 },
            ..before
        };
        let (key, time) = (row.key, row.time);
        let (place, place_in_key) = self.places_for(time, before);
        let has_moved = place < end;
        if has_moved || is_late {
            row.note(self.step, Operation::Flagged(None));
        }
        if has_moved {
            row.note(self.step, Operation::Moved);
        }
        if is_late {
            row.note(self.step, Operation::Late);
        }
        let id = self.hold(row, place);
        self.key_entries.insert(&mut progress.rows, place_in_key, id, Some(time));
        self.keys.insert(key, progress);
    }

    fn hold(&mut self, row: Row, place: usize) -> Id {
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.held.push(None);
            self.held.len() as Id - 1
        });
        self.queue_entries.insert(&mut self.queue, place, id, is_timed(&row).then_some(row.time));
        self.held[id as usize] = Some(Held { row, turn: self.taken });
        id
    }

    /// A row's place in the queue, and among its key's rows.
    ///
    /// It goes ahead of its key's later rows. It also passes those of other keys that are later by at most the
    /// lateness, which sorts keys that share a clock, and leaves alone those that come one after another.
    fn places_for(&self, time: Word, Progress { latest, held, rows, .. }: Progress) -> (usize, usize) {
        let count = self.key_entries.len(rows);
        let in_queue = |own| match own {
            _ if own == count => self.len(),
            _ => self.queue_entries.place_of(self.key_entries.at(rows, own)),
        };
        let mut own = count;
        if time < latest {
            own = self.key_entries.pass_back(rows, count, &(time + 1..=Word::MAX)).max(count - held);
        }
        let just_later = time.saturating_add(1)..=time.saturating_add(self.lateness);
        let place = self.queue_entries.pass_back(self.queue, in_queue(own), &just_later);

        // Among those that it passes there may be rows of its key from before the time began anew.
        let mut fewest = self.key_entries.pass_back(rows, own, &just_later);
        while fewest < own {
            let middle = fewest.midpoint(own);
            if in_queue(middle) < place { fewest = middle + 1 } else { own = middle }
        }
        (place, own)
    }

    /// Takes the first row, if it is due or the input has ended.
    fn release(&mut self, has_ended: bool) -> Option<Row> {
        let (count, idle_rows) = (self.len(), IDLE_ROWS.max(2 * self.keys.len()));
        let id = (count > 0).then(|| self.queue_entries.at(self.queue, 0))?;
        let Held { row, turn } = self.held[id as usize].as_ref().expect("the queue names rows that are held");
        if let Some(progress) = self.keys.get_mut(&row.key).filter(|_| is_timed(row)) {
            if *turn >= progress.began {
                let is_quiet = self.taken - progress.heard > idle_rows;
                if progress.latest - row.time < self.lateness && !is_quiet && count <= MOST_HELD && !has_ended {
                    return None;
                }
                progress.held -= 1;
            }
            self.key_entries.remove_first(&mut progress.rows);
        }
        if row.status == RowStatus::EndOfKey {
            self.keys.remove(&row.key);
        }
        self.queue_entries.remove_first(&mut self.queue);
        self.free_ids.push(id);
        self.held[id as usize].take().map(|held| held.row)
    }
}
