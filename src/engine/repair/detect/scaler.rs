//! Scales a column by its least and greatest value so far, unless one huge value has made that range useless.

use serde::{Deserialize, Serialize};

use super::running::Running;

/// A range that is so many times as wide as the values of a period need is given up for theirs.
const TOO_WIDE: f64 = 200.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Scaler {
    ever: Extent,
    period: Extent,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Extent {
    seen: Running,
    /// Halved, so that their difference is finite.
    low: f64,
    high: f64,
}

impl Default for Extent {
    fn default() -> Self {
        Self { seen: Running::default(), low: f64::MAX, high: f64::MIN }
    }
}

impl Extent {
    fn add(&mut self, value: f64) {
        self.seen.add(value);
        (self.low, self.high) = (self.low.min(value / 2.0), self.high.max(value / 2.0));
    }

    fn width(&self) -> f64 {
        self.high - self.low
    }

    /// A null is the mean.
    fn scaled(&self, value: f64) -> f64 {
        if self.low < self.high { (self.seen.filled(value) / 2.0 - self.low) / self.width() } else { 0.0 }
    }
}

impl Scaler {
    pub fn scaled(&self, value: f64) -> f64 {
        self.ever.scaled(value)
    }

    pub fn learn(&mut self, value: f64) {
        if !value.is_nan() {
            self.ever.add(value);
            self.period.add(value);
        }
    }

    pub fn has_recent_values(&self) -> bool {
        self.period.seen.count() > 1.0
    }

    /// Whether the range was narrowed. The period's `scaled` values are then scaled anew.
    pub fn end_period(&mut self, scaled: &mut [f64]) -> bool {
        let (ever, period) = (self.ever, std::mem::take(&mut self.period));
        let is_too_wide = period.width() > 0.0 && ever.width() > TOO_WIDE * period.width();
        if is_too_wide {
            let original = |value: f64| 2.0 * (ever.low + value * ever.width());
            scaled.iter_mut().for_each(|value| *value = period.scaled(original(*value)).clamp(0.0, 1.0));
            self.ever = period;
        }
        is_too_wide
    }
}
