//! What an operator knows of the wall clock on live input.
//!
//! The runner moves the clock, and only while the input has nothing more to read. So it stands still during a backlog,
//! and a slow machine makes it slow and never fast. It is plain data: the same state and clock give the same output.

use std::collections::VecDeque;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Batch;
use crate::data::table::{NULL, Word};
use crate::data::time::SECOND;

/// Rows that are on time may still be under way for so long.
const GRACE: Word = SECOND;
/// By default a key is silent after so long, or after so many of its usual pauses if that is longer.
const LEAST_SILENCE: Word = 5 * SECOND;
const PAUSES_OF_SILENCE: Word = 3;
/// With rows at random times, so many take one pause in 250 for silence.
const KNOWN_PAUSES: usize = 16;
const MOST_MARKS: usize = 1 << 12;

/// Its fields, in their order, belong to the format of saved state.
#[derive(Default, Serialize, Deserialize)]
pub struct LiveClock {
    /// For how long it has run.
    pub now: Word,
    /// After how long a key is silent, if the user has said so.
    pub idle: Option<Word>,
    /// Their positions rise and their leads fall, as a later row that is further ahead stands in for an earlier one.
    marks: Vec<Mark>,
    #[serde(with = "crate::runtime::sorted")]
    keys: HashMap<u32, Pauses>,
    /// For a key whose outage has a duration: the position of its last held row, and the event time at which it ends.
    #[serde(with = "crate::runtime::sorted")]
    pub outages: HashMap<u32, (Word, Word)>,
}

#[derive(Serialize, Deserialize)]
struct Mark {
    position: Word,
    /// The row's event time, less the clock's time when it came.
    lead: Word,
}

#[derive(Serialize, Deserialize)]
struct Pauses {
    last_heard: Word,
    recent: VecDeque<Word>,
}

impl Pauses {
    /// The second longest, so that one outage sets no standard.
    fn usual(&self) -> Word {
        let two_longest =
            |(first, second): (Word, Word), &pause: &Word| (first.max(pause), second.max(first.min(pause)));
        let (first, second) = self.recent.iter().fold((0, 0), two_longest);
        if self.recent.len() > 2 { second } else { first }
    }
}

impl LiveClock {
    pub fn new(idle: Option<Word>) -> Self {
        Self { idle, ..Self::default() }
    }

    /// Notes the event time of a row that has just come.
    #[inline]
    pub fn mark(&mut self, position: Word, time: Word) {
        if time == NULL {
            return;
        }
        let lead = time.saturating_sub(self.now);
        while self.marks.pop_if(|mark| mark.lead <= lead || mark.position >= position).is_some() {}
        if self.marks.len() == MOST_MARKS {
            // Without its own mark a row goes by a later one, which can only make it wait longer.
            self.marks = self.marks.drain(..).skip(1).step_by(2).collect();
        }
        self.marks.push(Mark { position, lead });
    }

    /// Marks each good row of a batch on which the machine has run, and gives the greatest event time among them.
    pub fn mark_all(&mut self, batch: &Batch) -> Word {
        let mut greatest = NULL;
        for row in batch.good_rows().into_iter().flatten() {
            self.mark(batch.positions[row], batch.times[row]);
            greatest = greatest.max(batch.times[row]);
        }
        greatest
    }

    /// The event time that has surely come, had it gone on with this clock from any row at or after a position. Earlier
    /// rows do not count, so one stamp in the far future hurries nothing that follows it. Null if there is no such row.
    pub fn event_time_since(&self, position: Word) -> Word {
        let mark = self.marks.get(self.marks.partition_point(|mark| mark.position < position));
        mark.map_or(NULL, |mark| mark.lead.saturating_add(self.now - GRACE))
    }

    pub fn forget_before(&mut self, position: Word) {
        self.marks.drain(..self.marks.partition_point(|mark| mark.position < position));
    }

    /// Notes that a row of this key has just come.
    pub fn hear(&mut self, key: u32) {
        let pauses = self.keys.entry(key).or_insert(Pauses { last_heard: self.now, recent: VecDeque::new() });
        let pause = self.now - std::mem::replace(&mut pauses.last_heard, self.now);
        if pause > 0 {
            pauses.recent.truncate(KNOWN_PAUSES - 1);
            pauses.recent.push_front(pause);
        }
    }

    pub fn forget_key(&mut self, key: u32) {
        self.keys.remove(&key);
    }

    pub fn is_silent(&self, key: u32) -> bool {
        let (last_heard, usual) = self.keys.get(&key).map_or((0, 0), |pauses| (pauses.last_heard, pauses.usual()));
        self.now - last_heard >= self.idle.unwrap_or(LEAST_SILENCE.max(PAUSES_OF_SILENCE * usual))
    }
}
