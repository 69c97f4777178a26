//! What became of one column in one row, or in a bucket of rows.

use serde_json::Value;

use crate::report::buckets::{Extent, Merge};

#[derive(Clone, Copy, Default)]
pub struct Sample {
    rows: u64,
    clean: Extent,
    /// Of the output, changed or not.
    polluted: Extent,
    /// Of the changed cells.
    errors: Extent,
    /// One for each rule that changed a cell or a whole row.
    pub changes: u64,
    /// Those rules, as a bit for each of the track's.
    pub rules: u32,
    /// Those of the changed cells that have no value to plot.
    blanked: u64,
    pub dropped: u64,
    pub in_episode: u64,
}

impl Sample {
    pub const MOST_RULES: usize = u32::BITS as usize;

    /// A row that has yet to be kept, changed or dropped, once for each of its tuples.
    #[inline]
    pub fn of_row(clean: f64) -> Self {
        let mut sample = Self { rows: 1, ..Self::default() };
        sample.clean.add(clean);
        sample
    }

    #[inline]
    pub fn keep(&mut self) {
        self.polluted.merge(&self.clean);
    }

    pub fn change(&mut self, value: f64) {
        self.polluted.add(value);
        self.errors.add(value);
        self.blanked += u64::from(value.is_nan());
    }

    /// The array that `decode` in `series.js` reads. It ends early where nothing happened.
    pub fn json(&self, x: Value) -> Value {
        let mut items = vec![x, self.rows.into()];
        items.extend(self.clean.json());
        if self.changes + self.dropped + self.in_episode > 0 {
            items.extend([self.polluted, self.errors].into_iter().flat_map(Extent::json));
            items.extend(
                [self.changes, self.blanked, self.dropped, self.in_episode, self.rules.into()].map(Value::from),
            );
        }
        items.into()
    }
}

impl Merge for Sample {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.clean.merge(&other.clean);
        self.polluted.merge(&other.polluted);
        self.errors.merge(&other.errors);
        self.changes += other.changes;
        self.rules |= other.rules;
        self.blanked += other.blanked;
        self.dropped += other.dropped;
        self.in_episode += other.in_episode;
    }
}
