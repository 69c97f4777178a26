//! On live input, a key that has fallen silent is settled with what it has, so that it holds up no other.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Row;
use crate::data::table::Word;
use crate::engine::LiveClock;

/// The first row that waits in a pass.
pub struct Front<'a> {
    pub row: &'a Row,
    /// The event time that it waits for, if it waits for one.
    pub until: Option<Word>,
}

/// Judges the rows of one pass.
pub struct Silence<'a, U> {
    clock: &'a LiveClock,
    /// Gives the keys that have rows in earlier passes. For this pass, they have more to say.
    upstream: U,
    keys_upstream: OnceCell<HashSet<u32>>,
}

impl<'a, U: Fn() -> HashSet<u32>> Silence<'a, U> {
    pub fn new(clock: &'a LiveClock, upstream: U) -> Self {
        Self { clock, upstream, keys_upstream: OnceCell::new() }
    }

    pub fn settles(&self, Front { row, until }: Front<'_>) -> bool {
        self.clock.is_silent(row.key)
            && until.is_none_or(|until| until <= self.clock.event_time_since(row.position))
            && !self.keys_upstream.get_or_init(&self.upstream).contains(&row.key)
    }
}
