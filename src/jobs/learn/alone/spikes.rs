//! Single values that break with both of their neighbours, and are no mere tail of their column's own peaks.
//!
//! In a natural tail, the lower a height, the more values have it. Spikes stand apart from that tail.

use crate::jobs::learn::input::Layout;
use crate::jobs::learn::stats::{median, quantile, sorted, thinned};
use crate::jobs::suggest::spikes::{Scale, Verdict};

/// In usual distances from the neighbours. Normal noise reaches this once in 15,000 values.
const LOWEST_VALLEY: f64 = 4.0;
/// The heights from a threshold divided by this up to it are compared with those above it.
const VALLEY_WIDTH: f64 = 1.5;

struct Peak {
    row: usize,
    amount: f64,
    /// Against the spread of its series, and against the usual distance of a value from its neighbours.
    heights: [f64; 2],
    is_lone: bool,
    /// Whether it lies beyond what the tails of its series would reach.
    is_far_out: bool,
}

/// Each spike's row, and how far it lies from its neighbours.
pub fn find(values: &[f64], layout: &Layout) -> Vec<(usize, f64)> {
    let mut peaks = Vec::new();
    for series in &layout.series {
        let rows: Vec<usize> = series.rows.clone().filter(|&row| !values[row].is_nan()).collect();
        add_peaks(&rows, &rows.iter().map(|&row| values[row]).collect::<Vec<_>>(), &mut peaks);
    }
    let far_out = || peaks.iter().filter(|peak| peak.is_far_out).map(|peak| peak.heights[0]);
    let usual = median(far_out());
    let rivals = peaks.iter().filter(|peak| !peak.is_far_out && peak.heights[0] > usual / 1.6).count();
    let (are_apart, valley) = (rivals <= far_out().count(), valley(&peaks));
    let is_spike = |peak: &&Peak| (peak.is_far_out && are_apart) || (peak.is_lone && peak.heights[1] > valley);
    peaks.iter().filter(is_spike).map(|peak| (peak.row, peak.amount)).collect()
}

fn add_peaks(rows: &[usize], values: &[f64], peaks: &mut Vec<Peak>) {
    let Some(scale) = Scale::of(values) else { return };
    // The median of four neighbours stays sound if one of them is a spike too.
    let middle = |at: usize| {
        let [a, b, c, d] = [at.saturating_sub(2), at - 1, at + 1, (at + 2).min(values.len() - 1)].map(|at| values[at]);
        [a.min(b).max(c.min(d)), a.max(b).min(c.max(d))]
    };
    let amounts: Vec<f64> = (1..values.len() - 1).map(|at| values[at] - middle(at).iter().sum::<f64>() / 2.0).collect();
    let sizes = sorted(thinned(&amounts, 5000).map(|amount| amount.abs()));
    // As the deviation of normal noise. Values that are coarsely rounded have a usual distance of at least one step.
    let least = sizes.iter().find(|&&size| size > 0.0).map_or(f64::INFINITY, |size| 2.0 * size);
    let usual = (quantile(&sizes, 0.75) / 1.15).max(least);
    for (&amount, at) in amounts.iter().zip(1..) {
        let (size, [a, b]) = (amount.abs(), middle(at));
        let is_lone = (values[at - 1] - values[at + 1]).abs() < size && (a - b).abs() < size / 2.0;
        let is_far_out = is_lone && matches!(scale.judge(values, at), Verdict::Spike | Verdict::Absurd);
        if is_far_out || size > usual {
            peaks.push(Peak {
                row: rows[at],
                amount,
                heights: [size / scale.iqr(), size / usual],
                is_lone,
                is_far_out,
            });
        }
    }
}

/// The height above which there are clearly more peaks than just below it; infinite if there is none.
fn valley(peaks: &[Peak]) -> f64 {
    let high = || peaks.iter().filter(|peak| peak.heights[1] > LOWEST_VALLEY / VALLEY_WIDTH);
    let all = sorted(high().map(|peak| peak.heights[1]));
    let lone = sorted(high().filter(|peak| peak.is_lone).map(|peak| peak.heights[1]));
    let above = |heights: &[f64], limit: f64| (heights.len() - heights.partition_point(|&it| it <= limit)) as f64;
    let depth = |limit: f64| {
        let (spikes, below) = (above(&lone, limit), above(&all, limit / VALLEY_WIDTH) - above(&all, limit));
        let depth = (spikes - below) / (spikes + below).sqrt();
        (depth >= 4.0 && 2.0 * below < spikes && 2.0 * spikes > above(&all, limit)).then_some((depth, limit))
    };
    let limits = std::iter::successors(Some(LOWEST_VALLEY), |limit| Some(1.1 * limit)).take(60);
    limits
        .filter_map(depth)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map_or(f64::INFINITY, |it| it.1)
}
