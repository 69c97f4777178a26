//! Numbers that stand for "no reading": one value, again and again, far from the others and with none near it.

use crate::data::role::Role;
use crate::jobs::learn::finding::FEWEST_CASES;
use crate::jobs::learn::stats::{quantile, sorted};

/// With fewer different values, a column holds codes or settings, which lie as far apart as they like.
const FEWEST_LEVELS: usize = 20;
const MOST_SENTINELS: usize = 3;

/// Adds to those that `pol init` knows by heart.
pub fn find(values: &[f64], mut known: Vec<f64>, role: Role) -> Vec<f64> {
    let values = sorted(values.iter().copied().filter(|value| !known.contains(value)));
    let levels: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    if levels.len() < FEWEST_LEVELS || role != Role::Measurement {
        return known;
    }
    // A sentinel may be so common that it would be part of the bulk.
    let capped: Vec<f64> =
        levels.iter().flat_map(|same| &same[..same.len().min(values.len() / 50 + 1)]).copied().collect();
    let (low, high) = (quantile(&capped, 0.05), quantile(&capped, 0.95));
    let count_within =
        |from: f64, to: f64| values.partition_point(|&it| it <= to) - values.partition_point(|&it| it < from);
    let stands_apart = |same: &[f64]| {
        let (value, count) = (same[0], same.len());
        let distance = (low - value).max(value - high).max(0.0);
        let near = count_within(value - distance / 2.0, value + distance / 2.0) - count;
        let is_only_negative = value == -1.0 && count_within(f64::MIN, -f64::MIN_POSITIVE) == count && high > 20.0;
        // What fills a fifth of the rows is a state, such as "off".
        let is_state = value == 0.0 && 5 * count > values.len();
        count >= FEWEST_CASES
            && !is_state
            && ((distance > (high - low) / 2.0 && 10 * near <= count) || is_only_negative)
    };
    let mut apart: Vec<&[f64]> = levels.iter().copied().filter(|same| stands_apart(same)).collect();
    apart.sort_by_key(|same| std::cmp::Reverse(same.len()));
    if apart.len() <= MOST_SENTINELS {
        known.extend(apart.iter().map(|same| same[0]));
    }
    known
}
