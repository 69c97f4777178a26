//! Each rule's records along the axis, and by hour of day.

use serde_json::{Value, json};

use crate::data::table::Word;
use crate::data::time::{DAY, HOUR};
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::runtime::Counts;

const MOST_RULES: usize = 48;
const BARS: usize = 120;

impl Merge for Counts {
    fn merge(&mut self, other: &Self) {
        self.absorb(other.clone());
    }
}

pub struct Timeline {
    axis: Axis,
    /// For each rule. Slots go to the first rules that change something.
    slots: Vec<Option<usize>>,
    taken: usize,
    /// Each has a count of rows, then of records for each rule that has a slot.
    bars: Buckets<Counts>,
    hours: [Counts; 24],
}

impl Timeline {
    const ROWS: usize = 0;

    pub fn new(axis: Axis, rules: usize) -> Self {
        Self { axis, slots: vec![None; rules], taken: 0, bars: Buckets::new(axis, BARS), hours: Default::default() }
    }

    #[inline]
    pub fn add_row(&mut self, x: Option<Word>) {
        x.into_iter().for_each(|x| self.add(x, Self::ROWS, 1));
    }

    pub fn add_records(&mut self, x: Option<Word>, rule: usize, count: u64) {
        let Some(x) = x else { return };
        if self.slots[rule].is_none() && self.taken < MOST_RULES {
            self.taken += 1;
            self.slots[rule] = Some(self.taken);
        }
        self.slots[rule].into_iter().for_each(|slot| self.add(x, slot, count));
    }

    #[inline]
    fn add(&mut self, x: Word, slot: usize, count: u64) {
        self.bars.at(x).add(slot, count);
        if self.axis == Axis::Time {
            self.hours[(x.rem_euclid(DAY) / HOUR) as usize].add(slot, count);
        }
    }

    /// Settles the bars, and gives their places and their rows.
    pub fn finish(&mut self) -> Value {
        self.bars.spread_evenly();
        json!({
            "width": self.axis.json(self.bars.width()),
            "starts": self.bars.iter().map(|(start, _)| self.axis.json(*start)).collect::<Value>(),
            "rows": self.counts(Self::ROWS),
        })
    }

    /// A rule's counts, if it has a slot.
    pub fn of_rule(&self, rule: usize) -> Option<Value> {
        self.slots[rule].map(|slot| self.counts(slot))
    }

    fn counts(&self, slot: usize) -> Value {
        json!({
            "bars": self.bars.iter().map(|(_, counts)| counts.get(slot)).collect::<Value>(),
            "hours": self.hours.iter().map(|counts| counts.get(slot)).collect::<Value>(),
        })
    }
}
