//! The plain statistics that the estimators share.

use std::cmp::Reverse;
use std::hash::Hash;

use hashbrown::HashMap;

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The root of the mean square.
pub fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value * value, count + 1));
    (sum / f64::from(count.max(1))).sqrt()
}

pub fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    rms(values.iter().map(|value| value - mean))
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| (a - mean_a) * (b - mean_b)).sum::<f64>() / a.len().max(1) as f64
}

/// Zero if either is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let scale = deviation(a) * deviation(b);
    if scale > 0.0 { covariance(a, b) / scale } else { 0.0 }
}

/// The correlation of each value with the next.
pub fn autocorrelation(values: &[f64]) -> f64 {
    if values.len() < 3 { 0.0 } else { correlation(&values[1..], &values[..values.len() - 1]) }
}

/// The intercept and slope of the least squares.
pub fn line(x: &[f64], y: &[f64]) -> (f64, f64) {
    let spread = covariance(x, x);
    let slope = if spread > 0.0 { covariance(x, y) / spread } else { 0.0 };
    (mean(y) - slope * mean(x), slope)
}

/// Without the nulls.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Of values that are sorted; NaN if there are none.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted.get((sorted.len().saturating_sub(1) as f64 * share).round() as usize).copied().unwrap_or(f64::NAN)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(&sorted(values), 0.5)
}

/// Each different item and its count: the commonest first, and else in the order in which they came.
pub fn tally<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = HashMap::new();
    for (at, item) in items.into_iter().enumerate() {
        counts.entry(item).or_insert((0, at)).0 += 1;
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|&(_, (count, first))| (Reverse(count), first));
    counts.into_iter().map(|(item, (count, _))| (item, count)).collect()
}

/// At most `most` of the items, evenly spread.
pub fn thinned<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> + Clone {
    items.iter().step_by(items.len().div_ceil(most).max(1))
}
