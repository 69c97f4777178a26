//! R², MAE, RMSE and F1, from counts that add up over windows.

use super::Target;
use crate::jobs::score::{Errors, Grade};
use crate::runtime::moments;

/// Of one preparation in one trial. A figure that is not defined, such as R² of a single row, is none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// R² or F1, on the test rows that the preparation kept.
    pub kept: Option<f64>,
    /// The same on all test rows.
    pub full: Option<f64>,
    /// On all test rows; none for labels.
    pub errors: Errors,
    /// The share of test rows that count for `kept`.
    pub predicted: Option<f64>,
    /// The windows in which no row was left to learn from.
    pub untrained_windows: usize,
}

/// Some predictions, against their truths.
#[derive(Clone, Default)]
pub struct PredictionStats {
    errors: Errors,
    /// That of predicting the mean of each window's training rows.
    naive_squared_error: f64,
    /// For each label, as if predicting it were to flag it.
    labels: Vec<Grade>,
}

pub fn finite(figure: f64) -> Option<f64> {
    figure.is_finite().then_some(figure)
}

impl PredictionStats {
    /// Takes a window's pairs of a truth and its prediction. `labels` is 0 for numbers.
    pub fn of(labels: usize, training_mean: f64, pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut stats = Self { labels: vec![Grade::default(); labels], ..Self::default() };
        for (truth, prediction) in pairs {
            stats.naive_squared_error += (truth - training_mean) * (truth - training_mean);
            stats.errors.add(truth - prediction);
            for (label, grade) in stats.labels.iter_mut().enumerate() {
                grade.add(truth == label as f64, prediction == label as f64);
            }
        }
        stats
    }

    pub fn merge(&mut self, other: &Self) {
        self.naive_squared_error += other.naive_squared_error;
        self.errors.merge(other.errors);
        self.labels.resize(self.labels.len().max(other.labels.len()), Grade::default());
        self.labels.iter_mut().zip(&other.labels).for_each(|(ours, theirs)| ours.merge(*theirs));
    }

    pub fn count(&self) -> u64 {
        self.errors.count
    }

    /// The numbers of labels have no distance.
    pub fn errors(&self) -> Errors {
        if self.labels.is_empty() { self.errors } else { Errors::default() }
    }

    pub fn score(&self, target: &Target<'_>) -> Option<f64> {
        if target.label_count() == 0 {
            return finite(1.0 - self.errors.squared / self.naive_squared_error).filter(|_| self.count() > 1);
        }
        match target.positive {
            Some((label, _)) => self.labels.get(label)?.f1(),
            None => finite(moments(self.labels.iter().filter_map(|grade| grade.f1())).mean()),
        }
    }
}
