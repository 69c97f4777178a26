//! Precision, recall and F1 of a detector, from counts of rows or cells that add up.

use crate::data::number::share;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grade {
    pub dirty: u64,
    pub flagged: u64,
    /// Those that are flagged where they are dirty.
    pub hits: u64,
}

impl Grade {
    /// Counts one row or cell.
    pub fn add(&mut self, is_dirty: bool, is_flagged: bool) {
        self.merge(Self { dirty: is_dirty.into(), flagged: is_flagged.into(), hits: (is_dirty && is_flagged).into() });
    }

    pub fn merge(&mut self, other: Self) {
        self.dirty += other.dirty;
        self.flagged += other.flagged;
        self.hits += other.hits;
    }

    pub fn precision(self) -> Option<f64> {
        share(self.hits, self.flagged)
    }

    pub fn recall(self) -> Option<f64> {
        share(self.hits, self.dirty)
    }

    pub fn f1(self) -> Option<f64> {
        share(2 * self.hits, self.flagged + self.dirty)
    }
}
