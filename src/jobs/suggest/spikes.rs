//! The values of one series that are too far out to be real.
//!
//! This is far stricter than a detector, since it decides whether a column is touched at all. Real data is skewed and
//! has peaks of its own, so the fences follow each tail, and a value must also break with both of its neighbours.

use crate::jobs::knowledge::quantile;

/// With fewer values, quantiles say nothing about the tails.
const FEWEST_VALUES: usize = 16;
/// A tail is continued for so many halvings beyond its quartile, which leaves one value in a thousand.
const HALVINGS: usize = 8;
/// So many times beyond a fence, a value is wrong even if it lasts.
const ABSURD: f64 = 5.0;
/// In a smooth series, a peak of so many usual steps is a spike even inside the fences.
const STEPS: f64 = 12.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Sound,
    /// A lone peak, or a stretch beyond a fence, that may be real.
    Doubtful,
    Spike,
    Absurd,
}

pub struct Scale {
    quartiles: [f64; 2],
    /// How far each fence lies beyond its quartile.
    reaches: [f64; 2],
    /// The least height of a spike inside the fences.
    least_peak: f64,
}

impl Scale {
    /// `values` are in order and not null. There is no scale if their middle half is one value.
    pub fn of(values: &[f64]) -> Option<Self> {
        let mut copy = Some(values.to_vec()).filter(|values| values.len() >= FEWEST_VALUES)?;
        let [lower, low, median, high, higher] =
            [0.125, 0.25, 0.5, 0.75, 0.875].map(|share| quantile(&mut copy, share));
        let (lower, low, median, high, higher) = (lower?, low?, median?, high?, higher?);
        let iqr = Some(high - low).filter(|iqr| *iqr > 0.0 && iqr.is_finite())?;
        let reach = |inner: f64, outer: f64| {
            let growth = if inner > 0.0 { (outer / inner).clamp(1.0, 2.0) } else { 2.0 };
            let widths = std::iter::successors(Some(outer), |width| Some(width * growth));
            widths.take(HALVINGS).sum::<f64>().max(1.5 * iqr)
        };
        let reaches = [reach(median - low, low - lower), reach(high - median, higher - high)];

        let mut steps: Vec<f64> = values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
        let usual_step = quantile(&mut steps, 0.75)?;
        // Spikes spoil two steps each, so smoothness goes by the small ones.
        let is_smooth = quantile(&mut steps, 0.5)? <= iqr / 4.0 || quantile(&mut steps, 0.25)? <= iqr / 8.0;
        // An amount that is often nil, such as a count of footsteps, comes in bursts.
        let is_bursty = lower == 0.0 && low == 0.0;
        let least_peak =
            if is_smooth && !is_bursty { (STEPS * usual_step).clamp(iqr / 2.0, 4.0 * iqr) } else { f64::INFINITY };
        Some(Self { quartiles: [low, high], reaches, least_peak })
    }

    pub fn iqr(&self) -> f64 {
        self.quartiles[1] - self.quartiles[0]
    }

    pub fn judge(&self, values: &[f64], at: usize) -> Verdict {
        let (value, [low, high]) = (values[at], self.quartiles);
        let fences_out = ((low - value) / self.reaches[0]).max((value - high) / self.reaches[1]);
        // At an end, the one neighbour stands for both.
        let before = values[at.checked_sub(1).unwrap_or(1)];
        let after = values.get(at + 1).copied().unwrap_or(before);
        let peak = (value - before.max(after)).max(before.min(after) - value);
        let is_lone = peak > 1.5 * self.iqr();
        let is_outside = fences_out > 1.0;
        // Between two spikes, a sound value is a peak too.
        let middle = (low + high) / 2.0;
        let is_farthest = (value - middle).abs() > (before - middle).abs().min((after - middle).abs());
        if fences_out > ABSURD {
            Verdict::Absurd
        } else if (is_outside && is_lone) || (peak > self.least_peak && is_farthest) {
            Verdict::Spike
        } else if is_outside || is_lone {
            Verdict::Doubtful
        } else {
            Verdict::Sound
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly spread over 0 to 1, in an order that means nothing.
    fn shares() -> impl Iterator<Item = f64> {
        (0..2003_u64).map(|at| ((at * at % 2003 * at * 7 + 5) % 2003) as f64 / 2003.0)
    }

    fn spikes(values: &[f64]) -> Vec<usize> {
        let scale = Scale::of(values).unwrap();
        (0..values.len()).filter(|&at| matches!(scale.judge(values, at), Verdict::Spike | Verdict::Absurd)).collect()
    }

    #[test]
    fn a_long_tail_is_no_dirt_and_a_value_below_its_floor_is() {
        let mut values: Vec<f64> = shares().map(|share| libm::log(1.0 - share).powi(2)).collect();
        assert_eq!(spikes(&values), [0_usize; 0]);
        values[700] = -9.0;
        assert_eq!(spikes(&values), [700]);
    }

    #[test]
    fn a_smooth_series_shows_spikes_within_its_range_but_not_the_value_between_two() {
        let mut values: Vec<f64> = (0..2000).map(|at| 10.0 * libm::sin(f64::from(at) / 50.0)).collect();
        assert_eq!(spikes(&values), [0_usize; 0]);
        (values[157], values[500], values[502]) = (9.0, 90.0, 90.0);
        assert_eq!(spikes(&values), [157, 500, 502]);
    }

    #[test]
    fn an_absurd_value_is_wrong_even_if_it_lasts() {
        let mut values: Vec<f64> = shares().collect();
        values[10..13].fill(500.0);
        assert_eq!(spikes(&values), [10, 11, 12]);
    }
}
