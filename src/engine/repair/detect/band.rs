//! Where a column's ordinary values lie. The detectors of cells differ only in how they find it.

use serde::{Deserialize, Serialize};

use crate::data::role::{RecentValues, at_least_a_step};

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
        let mut values: Vec<_> = column.iter().map(|value| value * HEADROOM).collect();
        values.retain(|value| !value.is_nan());
        (values.len() >= 4).then(|| {
            let (low, high) = (quantile(&mut values, 0.25), quantile(&mut values, 0.75));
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

/// Linear between the two nearest of some values, and rounded as NumPy does it, since data often lies on a fence.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let rank = share * (values.len() - 1) as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = rest.iter().copied().min_by(f64::total_cmp).unwrap_or(below);
    match rank.fract() {
        part if part < 0.5 => below + (above - below) * part,
        part => above - (above - below) * (1.0 - part),
    }
}
