//! What can be seen of a table's dirt without knowing the truth, in figures that compare across tables.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::data::table::Column;
use crate::engine::repair::Row;

/// Of the cells that a model learns from. Each figure is from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Situation {
    /// The share of cells that are not null.
    pub completeness: f64,
    /// The share of numbers within 1.5 interquartile ranges of the quartiles.
    pub accuracy: f64,
    /// The share of numbers that are beyond those fences, and as far from both their neighbours. Real extremes tend to
    /// last, so this tells faults from a skewed column, which accuracy cannot.
    pub spikes: f64,
    /// How much nearer a number is to the one before it than to a distant one: 0 where the order of rows means nothing.
    pub continuity: f64,
}

const GOLDEN: f64 = 0.618_033_988_749_895;

/// Leaves the values in another order.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

#[derive(Default)]
struct OutlierCounts {
    numbers: usize,
    outside: usize,
    spikes: usize,
    continuities: Vec<f64>,
}

impl OutlierCounts {
    /// Takes a column as one series for each key. One whose middle half is a single value has no scale to judge by.
    fn add(&mut self, series: &[Vec<f64>]) -> Option<()> {
        let mut all = series.concat();
        let (low, high) = (quantile(&mut all, 0.25)?, quantile(&mut all, 0.75)?);
        let reach = Some(1.5 * (high - low)).filter(|&reach| reach > 0.0)?;
        let is_outside = |x: f64| x < low - reach || x > high + reach;
        let is_spike = |x: &[f64]| is_outside(x[1]) && (x[1] - x[0]).abs().min((x[1] - x[2]).abs()) > reach;
        self.numbers += all.len();
        self.outside += all.iter().filter(|&&x| is_outside(x)).count();
        self.spikes += series.iter().flat_map(|values| values.windows(3)).filter(|x| is_spike(x)).count();

        // Strides of the golden section spread evenly, and meet no cycle of the data.
        let distant = |values: &[f64], at: usize| values[((at as f64 * GOLDEN).fract() * values.len() as f64) as usize];
        let (mut near, mut far) = (Vec::new(), Vec::new());
        for values in series {
            near.extend(values.windows(2).map(|pair| (pair[1] - pair[0]).abs()));
            far.extend((1..values.len()).map(|at| (values[at] - distant(values, at)).abs()));
        }
        let ratio = quantile(&mut near, 0.5)? / quantile(&mut far, 0.5)?;
        self.continuities.extend(ratio.is_finite().then_some((1.0 - ratio).max(0.0)));
        Some(())
    }
}

impl Situation {
    pub fn of(columns: &[Column], rows: &[Row], features: &[usize]) -> Self {
        let kept = || rows.iter().filter(|row| row.is_kept());
        let (mut counts, mut nulls) = (OutlierCounts::default(), 0);
        for &feature in features {
            let ty = columns[feature].ty;
            nulls += kept().filter(|row| ty.is_null(row.word(feature))).count();
            let mut series: HashMap<u32, Vec<f64>> = HashMap::new();
            for row in kept().filter(|row| ty.is_number() && !ty.is_null(row.word(feature))) {
                series.entry(row.key).or_default().push(row.number(feature, ty));
            }
            counts.add(&series.into_values().collect::<Vec<_>>());
        }
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        let rounded = |figure: f64| crate::data::number::round(figure, 5);
        Self {
            completeness: rounded(1.0 - share(nulls, kept().count() * features.len())),
            accuracy: rounded(1.0 - share(counts.outside, counts.numbers)),
            spikes: rounded(share(counts.spikes, counts.numbers)),
            continuity: rounded(quantile(&mut counts.continuities, 0.5).unwrap_or(0.0)),
        }
    }
}
