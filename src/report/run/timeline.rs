//! Each rule's records: in all, along the axis, and by hour of day.

use serde_json::{Value, json};

use crate::data::table::Word;
use crate::data::time::{DAY, HOUR};
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::runtime::Counts;

const MOST_CHARTED: usize = 48;
const MOST_COUNTED: usize = 500;
const BARS: usize = 120;

impl Merge for Counts {
    fn merge(&mut self, other: &Self) {
        self.absorb(other.clone());
    }
}

/// Where each rule is counted in all timelines. Slots go to the first rules that change something.
pub struct Slots {
    of_rules: Vec<Option<usize>>,
    taken: usize,
}

impl Slots {
    /// The slot of the rows.
    const ROWS: usize = 0;

    pub fn new(rules: usize) -> Self {
        Self { of_rules: vec![None; rules], taken: 0 }
    }

    pub fn take(&mut self, rule: usize) -> Option<usize> {
        if self.of_rules[rule].is_none() && self.taken < MOST_COUNTED {
            self.taken += 1;
            self.of_rules[rule] = Some(self.taken);
        }
        self.of_rules[rule]
    }

    pub fn get(&self, rule: usize) -> Option<usize> {
        self.of_rules[rule]
    }
}

pub struct Timeline {
    axis: Axis,
    totals: Counts,
    bars: Buckets<Counts>,
    hours: [Counts; 24],
}

impl Timeline {
    pub fn new(axis: Axis) -> Self {
        Self { axis, totals: Counts::default(), bars: Buckets::new(axis, BARS), hours: Default::default() }
    }

    #[inline]
    pub fn add_row(&mut self, x: Option<Word>) {
        self.add(x, Slots::ROWS, 1);
    }

    #[inline]
    pub fn add(&mut self, x: Option<Word>, slot: usize, count: u64) {
        self.totals.add(slot, count);
        let Some(x) = x.filter(|_| slot <= MOST_CHARTED) else { return };
        self.bars.at(x).add(slot, count);
        if self.axis == Axis::Time {
            self.hours[(x.rem_euclid(DAY) / HOUR) as usize].add(slot, count);
        }
    }

    /// Settles the bars.
    pub fn finish(&mut self) {
        self.bars.spread_evenly();
    }

    /// The places of the bars, and their rows.
    pub fn json(&self) -> Value {
        json!({
            "width": self.axis.json(self.bars.width()),
            "starts": self.bars.iter().map(|(start, _)| self.axis.json(*start)).collect::<Value>(),
            "rows": self.counts(Slots::ROWS),
        })
    }

    pub fn total(&self, slot: usize) -> u64 {
        self.totals.get(slot)
    }

    /// Null if there is nothing to chart.
    pub fn counts(&self, slot: usize) -> Value {
        if self.bars.iter().all(|(_, counts)| counts.get(slot) == 0) {
            return Value::Null;
        }
        json!({
            "bars": self.bars.iter().map(|(_, counts)| counts.get(slot)).collect::<Value>(),
            "hours": self.hours.iter().map(|counts| counts.get(slot)).collect::<Value>(),
        })
    }
}
