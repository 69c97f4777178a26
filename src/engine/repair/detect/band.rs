//! Where a column's ordinary values lie. The detectors of cells differ only in how they find it.

use serde::{Deserialize, Serialize};

use crate::data::number::{Ranks, ordered};
use crate::data::role::{RecentValues, at_least_a_step};
use crate::data::table::{Word, bits, float};

/// Values are scaled by this before they are subtracted, so that even their differences can be added.
pub const HEADROOM: f64 = 0.125;

/// Its figures are those of the values times `scale`. That is a power of two, and so changes no rounding.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Band {
    pub low: f64,
    pub high: f64,
    pub spread: f64,
    pub scale: f64,
}

impl Band {
    pub fn around(centre: f64, spread: f64, scale: f64) -> Self {
        Self { low: centre, high: centre, spread, scale }
    }

    pub fn of_quartiles(column: &[f64]) -> Option<Self> {
        // A null lies above all values, where no rank reaches it.
        let int = |value: &f64| if value.is_nan() { Word::MAX } else { ordered(bits(value * HEADROOM)) };
        let (ints, count) = ([Vec::from_iter(column.iter().map(int))], column.iter().filter(|x| !x.is_nan()).count());
        (count >= 4).then(|| {
            let [low, high] = [0.25, 0.75].map(|share| {
                let rank = share * (count - 1) as f64;
                between(Ranks(&ints).pair_at(rank as u64 + 1).map(|int| float(ordered(int))), rank.fract())
            });
            Self { low, high, spread: high - low, scale: HEADROOM }
        })
    }

    /// With a spread of at least one `step`.
    pub fn floored(self, step: f64) -> Self {
        Self { spread: self.spread.max(step * self.scale), ..self }
    }

    /// With a spread of at least one step of the resolution that these values show.
    pub fn floored_by(self, recent: &RecentValues) -> Self {
        self.floored_with(|spread| recent.at_least_a_step(spread))
    }

    /// Likewise for a whole window, with NaN for a null.
    pub fn floored_by_all(self, column: &[f64]) -> Self {
        self.floored_with(|spread| at_least_a_step(column.iter().copied(), spread))
    }

    fn floored_with(self, floor: impl FnOnce(f64) -> f64) -> Self {
        let spread = self.spread / self.scale;
        let floor = floor(spread);
        if floor > spread { self.floored(floor) } else { self }
    }

    /// Whether the value is more than `reach` spreads outside.
    #[inline(always)]
    pub fn excludes(&self, value: f64, reach: f64) -> bool {
        let (value, margin) = (value * self.scale, reach * self.spread);
        (value < self.low - margin) | (value > self.high + margin)
    }

    /// By how many spreads the value is outside. That is infinite if it is outside and there is no spread.
    pub fn score(&self, value: f64) -> f64 {
        let value = value * self.scale;
        let beyond = (self.low - value).max(value - self.high);
        if beyond > 0.0 { beyond / self.spread } else { 0.0 }
    }
}

/// Linear between the two nearest of some values.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let rank = share * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = rest.iter().copied().min_by(f64::total_cmp).unwrap_or(below);
    between([below, above], rank.fract())
}

/// It is rounded as NumPy does it, since data often lies on a fence.
fn between([below, above]: [f64; 2], part: f64) -> f64 {
    if part < 0.5 { below + (above - below) * part } else { above - (above - below) * (1.0 - part) }
}
