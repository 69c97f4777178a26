//! The range in which a column's values count as accurate: Tukey's fences around the quartiles of the stream so far.

use std::ops::RangeInclusive;

use crate::profile::cell;
use crate::profile::sketch::Kll;
use crate::table::{Type, Word};

/// The quartiles are found anew once the values have grown by one part in so many, which bounds how far they can move.
const STALE: u64 = 256;

#[derive(Default)]
pub struct Fences {
    ranks: Kll,
    bounds: (f64, f64),
    found_at: u64,
}

impl Fences {
    /// Takes the cells that are new, and gives the range.
    pub fn after(&mut self, ty: Type, cells: &[Word]) -> RangeInclusive<f64> {
        cells.iter().filter(|&&cell| cell::is_value(cell)).for_each(|&cell| self.ranks.push(cell));
        if self.ranks.count() > self.found_at + self.found_at / STALE
            && let Some(quartiles) = self.ranks.percentiles([25, 75])
        {
            let [low, high] = quartiles.map(|cell| cell::number(ty, cell));
            self.bounds = (low - 1.5 * (high - low), high + 1.5 * (high - low));
            self.found_at = self.ranks.count();
        }
        self.bounds.0..=self.bounds.1
    }
}
