//! A row in one lane, while it is in its batch and after.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Diff;
use crate::compiler::plan::{Effect, Plan};
use crate::engine::Batch;
use crate::runtime::Event;

/// A row in one lane, and its stretches of the batch's events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuple {
    pub row: u32,
    pub lane: u32,
    /// From before the split.
    pub shared: Range<u32>,
    pub own: Range<u32>,
}

impl Tuple {
    /// A row that has not been split.
    pub fn whole(row: u32, events: Range<u32>) -> Self {
        Self { row, lane: 0, shared: events, own: 0..0 }
    }

    /// Each of some rows that have not been split, whose events are these.
    #[inline]
    pub fn of_rows(batch: &Batch, rows: Range<u32>, mut events: Range<u32>) -> impl Iterator<Item = Tuple> {
        rows.map(move |row| {
            let first = events.start;
            while events.start < events.end && batch.events[events.start as usize].row == row {
                events.start += 1;
            }
            Tuple::whole(row, first..events.start)
        })
    }

    #[inline]
    pub fn events<'a>(&self, batch: &'a Batch) -> impl Iterator<Item = &'a Event> + use<'a> {
        let [shared, own] =
            [&self.shared, &self.own].map(|events| &batch.events[events.start as usize..events.end as usize]);
        shared.iter().chain(own)
    }

    /// The tuples that a split makes of a whole row; the row itself if there is none.
    pub fn in_each_lane(self, plan: &Plan, batch: &Batch) -> impl Iterator<Item = Tuple> {
        let Tuple { row, shared: events, .. } = self;
        let (first, end) = (events.start, events.end);
        let action = move |at: u32| plan.actions[batch.events[at as usize].action as usize];
        let next_lane = move |from: u32| (from..end).find(|&at| action(at).effect == Effect::Enter);
        let split = next_lane(first);
        let lanes = std::iter::successors(split, move |enter| next_lane(enter + 1)).map(move |enter| Tuple {
            row,
            lane: action(enter).lane as u32,
            shared: first..split.unwrap_or(end),
            own: enter + 1..next_lane(enter + 1).unwrap_or(end),
        });
        lanes.chain(split.is_none().then(|| Tuple::whole(row, events)))
    }

    /// The actions that duplicate it, each with its count of copies.
    pub fn copies(&self, plan: &Plan, batch: &Batch) -> Vec<(u32, u64)> {
        let events = self.events(batch).filter(|event| plan.actions[event.action as usize].effect == Effect::Duplicate);
        events.filter(|event| event.value > 0).map(|event| (event.action, event.value as u64)).collect()
    }
}

/// `P` is whatever the caller packs a tuple into, so that it can outlive its batch.
#[derive(Serialize, Deserialize)]
pub enum TupleRef<P> {
    InBatch(Tuple),
    Packed(Box<P>),
}

/// A tuple that has outlived its batch.
#[derive(Default, Serialize, Deserialize)]
pub struct Packed<T> {
    pub diff: Diff,
    /// Whatever the sink needs to write it later.
    pub row: T,
}
