//! The shortest draw that gives values like the observed ones.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::jobs::learn::literal::{self, rounded_like, significant};
use crate::jobs::learn::stats::{mean, sorted, tally};

const MOST_QUANTILES: usize = 12;
const MOST_CHOICES: usize = 6;
/// A further quantile must take at least this much off the mean relative error.
const LEAST_GAIN: f64 = 0.004;
/// Kolmogorov's statistic at a significance of about 5%.
const UNEVEN: f64 = 1.36;

#[derive(Clone, Debug, PartialEq)]
pub enum Distribution {
    /// Values and their counts.
    Choice(Vec<(f64, usize)>),
    /// Values and the share of draws up to each.
    Quantiles(Vec<(f64, f64)>),
}

impl Distribution {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values = sorted(values.into_iter().map(|value| significant(value, 12)));
        let (Some(&least), Some(&greatest)) = (values.first(), values.last()) else { return Self::constant(0.0) };
        let kinds: Vec<_> = values.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect();
        // A few others are slips of the estimate, unless they are large.
        let rules =
            |&&(value, count): &&(f64, usize)| 100 * count >= 95 * values.len() && greatest - least <= value.abs();
        if let Some(&(value, _)) = kinds.iter().find(rules) {
            Self::constant(value)
        } else if kinds.len() <= MOST_CHOICES && values.len() >= 2 * kinds.len() {
            Self::Choice(kinds)
        } else if values.len() <= 3 {
            Self::Choice(kinds.into_iter().map(|(value, count)| (significant(value, 4), count)).collect())
        } else {
            let tidy = |value: f64| rounded_like(value, value.abs().min(greatest - least), 3);
            // Values on a grid, such as whole hours, are no more uneven for that.
            let is_grid = values.len() >= 4 * kinds.len();
            let step =
                kinds.windows(2).map(|pair| pair[1].0 - pair[0].0).reduce(f64::min).filter(|_| is_grid).unwrap_or(0.0);
            // Enough digits to tell the last shares from 100%.
            let share = |at: usize| at as f64 / (values.len() - 1) as f64;
            let share = |at: usize| rounded_like(share(at), share(at).min(1.0 - share(at)), 2);
            Self::Quantiles(knots(&values, step).into_iter().map(|at| (tidy(values[at]), share(at))).collect())
        }
    }

    /// For estimates, which differ a little even where one value lies behind them all.
    pub fn of_estimates(values: impl IntoIterator<Item = f64>) -> Self {
        let values = sorted(values);
        let middle = values.get(values.len() / 2).copied().unwrap_or(0.0);
        let near = values.iter().filter(|&value| (value - middle).abs() <= 0.03 * middle.abs()).count();
        if 10 * near >= 8 * values.len() { Self::constant(significant(middle, 3)) } else { Self::of(values) }
    }

    /// Of counts of rows. Where the short ones abound, it is a histogram in doubling bins, each standing for its mean,
    /// so that the rare long ones keep their weight.
    pub fn of_lengths(lengths: &[usize]) -> Self {
        let (Some(&(mode, count)), Some(&longest)) = (tally(lengths).first(), lengths.iter().max()) else {
            return Self::constant(1.0);
        };
        // Episodes of one length now and then run into each other, or are cut short.
        let near = lengths.iter().filter(|length| 5 * length.abs_diff(*mode) <= *mode).count();
        if 3 * count >= lengths.len() && 10 * near >= 7 * lengths.len() && *mode > 1 && longest <= 4 * mode {
            return Self::constant(*mode as f64);
        }
        let mut bins = BTreeMap::<usize, Vec<f64>>::new();
        lengths.iter().for_each(|&length| bins.entry(length.next_power_of_two()).or_default().push(length as f64));
        if bins.len() <= 4 && !bins.contains_key(&1) && lengths.len() > 3 {
            return Self::of(lengths.iter().map(|&length| length as f64));
        }
        Self::Choice(bins.values().map(|bin| (significant(mean(bin), 3).round(), bin.len())).collect())
    }

    pub fn constant(value: f64) -> Self {
        Self::Choice(vec![(value, 1)])
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Choice(choices) if choices.len() == 1)
    }

    pub fn mean(&self) -> f64 {
        match self {
            Self::Choice(choices) => {
                let total: usize = choices.iter().map(|(_, count)| count).sum();
                choices.iter().map(|&(value, count)| value * count as f64).sum::<f64>() / total as f64
            }
            Self::Quantiles(knots) => knots.windows(2).map(|it| (it[0].0 + it[1].0) / 2.0 * (it[1].1 - it[0].1)).sum(),
        }
    }

    pub fn source(&self, write: fn(f64) -> String) -> String {
        match self {
            Self::Choice(choices) => literal::pick(choices.iter().map(|&(it, count)| (write(it), count)).collect()),
            Self::Quantiles(knots) if knots.len() == 2 => {
                format!("uniform({}, {})", write(knots[0].0), write(knots[1].0))
            }
            Self::Quantiles(knots) => {
                let values = literal::list(knots.iter().map(|&(value, _)| write(value)));
                let shares = literal::list(knots.iter().map(|&(_, share)| literal::number(100.0 * share) + "%"));
                format!("quantiles({values}, at: {shares})")
            }
        }
    }

    /// For values that may lie on both sides of zero and not near it, where quantiles would fill the gap.
    pub fn signed(values: &[f64], fit: fn(Vec<f64>) -> Self) -> String {
        let negative = values.iter().filter(|&&value| value < 0.0).count();
        let whole = fit(values.to_vec());
        if negative == 0 || negative == values.len() || matches!(whole, Self::Choice(_)) {
            return whole.source(literal::number);
        }
        let side = |sign: f64| fit(values.iter().copied().filter(|value| value * sign > 0.0).collect());
        let [below, above] = [-1.0, 1.0].map(|sign| side(sign).source(literal::number));
        format!("if(chance({}), {below}, {above})", literal::percent(negative as f64 / values.len() as f64))
    }
}

/// The places of the quantiles among sorted values. The piece with the greatest error is cut where it is farthest from
/// a straight line, until each piece is close or could be uniform.
fn knots(values: &[f64], step: f64) -> Vec<usize> {
    let spread = values[values.len() - 1] - values[0];
    let size = (values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64).min(spread);
    let cut = |piece: Range<usize>| {
        let (low, width) = (values[piece.start], values[piece.end] - values[piece.start]);
        let fitted = |at: usize| low + width * (at - piece.start) as f64 / piece.len() as f64;
        let error = |at: usize| ((fitted(at) - values[at]).abs() - step).max(0.0);
        // Against the mean size, the far values count; against their own size, the small ones do.
        let relative = |at: usize| error(at) / size + error(at) / (values[at].abs().min(spread) + size / 20.0);
        let gain = piece.clone().map(relative).sum::<f64>() / values.len() as f64;
        let farthest = piece.clone().max_by(|&a, &b| error(a).total_cmp(&error(b)))?;
        let is_uneven = error(farthest) / width * (piece.len() as f64).sqrt() > UNEVEN;
        // A few values cannot fail that test, however far apart they lie.
        let is_wide = width > 4.0 * low.abs().min((low + width).abs()).max(size / 4.0) && error(farthest) > width / 3.0;
        (gain > LEAST_GAIN && (is_uneven || is_wide)).then_some((gain, farthest))
    };
    let mut knots = vec![0, values.len() - 1];
    while knots.len() < MOST_QUANTILES {
        let cuts = knots.windows(2).filter_map(|pair| cut(pair[0]..pair[1]));
        let Some((_, at)) = cuts.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        knots.insert(knots.partition_point(|&knot| knot < at), at);
    }
    knots
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares() -> impl Iterator<Item = f64> {
        (0..=2000).map(|at| f64::from(at) / 2000.0)
    }

    #[test]
    fn the_plainest_form_is_chosen() {
        let source = |distribution: Distribution| distribution.source(literal::number);
        assert_eq!(source(Distribution::of([0.1 + 0.2, 0.3, 0.3])), "0.3");
        assert_eq!(source(Distribution::of([1.0, 1.0, 1.0, 5.0])), "pick([1, 5], weights: [3, 1])");
        assert_eq!(source(Distribution::of(shares().map(|share| 1013.0 + share))), "uniform(1013, 1014)");
        assert_eq!(source(Distribution::of_lengths(&[12, 12, 12, 12, 24, 11, 12])), "12");
        assert_eq!(source(Distribution::of_lengths(&[1, 1, 1, 3, 3, 900])), "pick([1, 3, 900], weights: [3, 2, 1])");
    }

    #[test]
    fn a_heavy_tail_keeps_its_mean() {
        let values: Vec<f64> = shares().map(|share| libm::pow(1.0005 - share, -0.8)).collect();
        let fitted = Distribution::of(values.clone());
        assert!((fitted.mean() / mean(&values) - 1.0).abs() < 0.06, "{fitted:?} against {}", mean(&values));
    }
}
