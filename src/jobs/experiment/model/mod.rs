//! The models. Each learns from some rows and predicts others in one call.
//!
//! Training rows with their targets and test rows come in, and a prediction for each test row goes out.

mod features;
mod forest;
mod impurity;
mod knn;

pub use features::{Parts, frequent_texts, number, text};

use crate::compiler::program::recipe::{Goal, Model, Task};
use crate::data::table::{Column, Word};
use crate::engine::repair::Row;

/// The rows that features are read from.
pub struct Examples<'a> {
    /// The training rows and the test rows. A forecast has those at its origins, and then earlier ones.
    pub lags: Vec<[Vec<&'a Row>; 2]>,
    /// For each training row.
    pub targets: Vec<f64>,
}

impl Examples<'_> {
    /// Each feature's column with each lag, and the rows of that.
    pub fn inputs<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = (&'a usize, (usize, Parts<'a>))> {
        let lags = || self.lags.iter().map(|[training, test]| [&training[..], &test[..]]).enumerate();
        task.features.iter().flat_map(move |column| lags().map(move |lag| (column, lag)))
    }
}

/// All that a prediction depends on, besides the task and the seed. Every number is finite.
#[derive(PartialEq)]
pub struct Problem {
    /// Only those that vary among the training rows.
    features: Vec<Feature>,
    /// At least one.
    targets: Vec<f64>,
    test_rows: usize,
}

#[derive(PartialEq)]
struct Feature {
    training: Vec<f64>,
    test: Vec<f64>,
}

impl Problem {
    /// There must be a training row.
    pub fn new(columns: &[Column], task: &Task, examples: &Examples<'_>) -> Self {
        let encode = |(&index, (_, parts)): (&usize, _)| features::encode(index, columns[index].ty, task.model, parts);
        let features = examples.inputs(task).flat_map(encode).collect();
        Self { features, targets: examples.targets.clone(), test_rows: examples.lags[0][1].len() }
    }

    /// A prediction for each test row.
    pub fn solve(&self, task: &Task, draw: Word) -> Vec<f64> {
        if self.features.is_empty() || is_constant(&self.targets) || self.test_rows == 0 {
            return vec![consensus(task.goal, &mut self.targets.clone()); self.test_rows];
        }
        match task.model {
            Model::Forest { trees } => forest::predict(self, task.goal, trees, draw),
            Model::Knn { neighbors } => knn::predict(self, task.goal, neighbors),
        }
    }
}

pub fn is_constant(values: &[f64]) -> bool {
    values.iter().all(|&value| value == values[0])
}

/// The mean of some targets, or the first of the most frequent labels.
pub fn consensus(goal: Goal, targets: &mut [f64]) -> f64 {
    if goal == Goal::Predict {
        return targets.iter().sum::<f64>() / targets.len() as f64;
    }
    targets.sort_unstable_by(f64::total_cmp);
    let votes_by_label = targets.chunk_by(|a, b| a == b);
    // In reverse, so that the least label wins a tie.
    votes_by_label.rev().max_by_key(|votes| votes.len()).map_or(0.0, |votes| votes[0])
}
