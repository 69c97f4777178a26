//! The wall clock of each stream of a topic. It runs while the stream is read to its end.
//!
//! What a clock lets out depends on when messages came, which a later run cannot find out. So the state is saved first,
//! with the clocks and the streams that are about to advance, and a run that starts from there does the same again.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::data::table::Word;
use crate::engine::LiveClock;

/// Its fields, in their order, belong to the format of saved state.
#[derive(Default, Serialize, Deserialize)]
pub struct Clocks {
    streams: BTreeMap<i32, LiveClock>,
    pub due: Vec<i32>,
    #[serde(skip)]
    pub are_running: bool,
    #[serde(skip)]
    idle: Option<Word>,
    /// For how long nothing is to be let out, so that saving takes at most a tenth of the time.
    #[serde(skip)]
    rest: Word,
}

impl Clocks {
    /// Once the streams that were due have advanced, which they do by the settings of their own run.
    pub fn set(&mut self, are_running: bool, idle: Option<Word>) {
        (self.are_running, self.idle) = (are_running, idle);
        self.streams.retain(|_, _| are_running);
        self.streams.values_mut().for_each(|clock| clock.idle = idle);
    }

    pub fn of(&mut self, stream: i32) -> &mut LiveClock {
        self.streams.entry(stream).or_insert_with(|| LiveClock::new(self.idle))
    }

    pub fn reset(&mut self, stream: i32) {
        self.streams.remove(&stream);
    }

    pub fn rest_after(&mut self, saving: Duration) {
        self.rest = 9 * crate::pipeline::live::micros(saving);
    }

    /// Tells whether the rest goes on after this step.
    pub fn rests(&mut self, step: Word) -> bool {
        self.rest = (self.rest - step).max(0);
        self.rest > 0
    }
}
