//! The step in which a column's values come.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The steps that instruments and people round to, the coarsest first, each with whether it is a decimal place.
static STEPS: LazyLock<Vec<(f64, bool)>> = LazyLock::new(|| {
    let decade = |power: i32| {
        let unit = libm::exp10(power.into());
        [(5.0 * unit, false), (2.5 * unit, false), (2.0 * unit, false), (unit, power <= 0)]
    };
    let mut steps: Vec<_> = (-9..=6).flat_map(decade).chain([(0.125, false), (0.0625, false)]).collect();
    steps.sort_by(|a, b| b.0.total_cmp(&a.0));
    steps
});

/// Fewer values may all be round by chance.
const FEWEST_FOR_ROUND_STEPS: usize = 8;

/// A constant with spikes of one height, up or down, has fewer different values.
const FEWEST_LEVELS: usize = 4;

/// The coarsest usual step, such as 0.1, 0.5 or 100, of which nine in ten values are multiples; 0 if there is none.
/// NaN is a null, and a run of equal values counts once.
pub fn resolution(values: impl IntoIterator<Item = f64>) -> f64 {
    at_least_a_step(values, 0.0)
}

/// The spread, or one step of the [`resolution`] if that is more. Finer steps need not be tried then.
pub fn at_least_a_step(values: impl IntoIterator<Item = f64>, spread: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let (mut kept, mut last) = (0, f64::NAN);
    // Repeats come at random, so a branch on them would often be mispredicted.
    for at in 0..values.len() {
        let value = values[at];
        values[kept] = value;
        kept += usize::from(!value.is_nan() & (value != last));
        last = if value.is_nan() { last } else { value };
    }
    coarsest(&values[..kept], spread)
}

/// It is `least` if no coarser step fits. No value equals the one before it.
fn coarsest(values: &[f64], least: f64) -> f64 {
    let fits = |step: f64| {
        // Values that are closer than a step lie on no such grid, however near to it they are for their size.
        let is_apart = |at: usize| at == 0 || (values[at] - values[at - 1]).abs() > 0.99 * step;
        let mut misses = (0..values.len()).filter(|&at| !(is_apart(at) && is_multiple(values[at], step)));
        misses.nth(values.len() / 10).is_none()
    };
    let is_credible = |step: f64| values.len() >= FEWEST_FOR_ROUND_STEPS && (step < 1.0 || has_levels(values));
    // The bits of a distance sort as it does, and are quicker to compare.
    let widest = values.windows(2).map(|pair| (pair[1] - pair[0]).abs().to_bits()).max();
    let widest = widest.map_or(f64::INFINITY, f64::from_bits);
    let possible = &STEPS[STEPS.partition_point(|&(step, _)| widest <= 0.99 * step)..];
    let mut steps = possible.iter().take_while(|&&(step, _)| step > least && !values.is_empty());
    steps.find(|&&(step, is_place)| fits(step) && (is_place || is_credible(step))).map_or(least, |&(step, _)| step)
}

/// With room for a value that has been through a 32-bit float.
fn is_multiple(value: f64, step: f64) -> bool {
    let steps = (value / step).abs();
    // Without a modern target, `round` is a call.
    let nearest = if steps < 1e15 { (steps + 0.5) as i64 as f64 } else { steps.round() };
    (steps - nearest).abs() <= (1e-7 * steps).min(1e-2)
}

fn has_levels(values: &[f64]) -> bool {
    let mut new = (0..values.len()).filter(|&at| !values[..at].contains(&values[at]));
    new.nth(FEWEST_LEVELS - 1).is_some()
}

/// What tells the resolution of a stream: its last values, of which a run of equal ones counts once.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RecentValues(Vec<f64>);

impl RecentValues {
    const COUNT: usize = 32;

    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.0.len() == 2 * Self::COUNT {
            self.0.drain(..Self::COUNT);
        }
        let is_new = !value.is_nan() & (self.0.last() != Some(&value));
        let length = self.0.len() + usize::from(is_new);
        self.0.push(value);
        self.0.truncate(length);
    }

    /// The spread, or one step of the resolution if that is more.
    pub fn at_least_a_step(&self, spread: f64) -> f64 {
        coarsest(&self.0[self.0.len().saturating_sub(Self::COUNT)..], spread)
    }
}
