//! The models. Each learns from some rows and predicts others in one call.
//!
//! Training rows with their targets and test rows come in, and a prediction for each test row goes out.

mod features;
mod forest;
mod impurity;
mod knn;

pub use features::number;

use crate::compiler::program::recipe::{Goal, Model, Task};
use crate::data::table::{Column, Word};
use crate::engine::repair::Row;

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
    /// Takes each training row with its target. There is no problem without one.
    pub fn new(columns: &[Column], task: &Task, training: &[(&Row, f64)], test: &[&Row]) -> Option<Self> {
        let (rows, targets): (Vec<&Row>, Vec<f64>) = training.iter().copied().unzip();
        let encode = |&index: &usize| features::encode(index, columns[index].ty, task.model, [&rows, test]);
        let features = || task.features.iter().flat_map(encode).collect();
        (!rows.is_empty()).then(|| Self { features: features(), targets, test_rows: test.len() })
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

fn is_constant(values: &[f64]) -> bool {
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
