//! smartcore's random forests, with the defaults of scikit-learn.

use smartcore::ensemble::random_forest_classifier::{RandomForestClassifier, RandomForestClassifierParameters};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::{Feature, Problem};
use crate::check::recipe::Goal;

/// The problem must have a feature, a test row, and targets that vary: smartcore refuses nothing else.
pub fn predict(problem: &Problem, goal: Goal, trees: usize, seed: u64) -> Vec<f64> {
    let width = problem.features.len();
    let matrix = |part: fn(&Feature) -> &Vec<f64>| {
        let by_column: Vec<f64> = problem.features.iter().flat_map(part).copied().collect();
        DenseMatrix::new(by_column.len() / width, width, by_column, true).expect("the features are equally long")
    };
    let (training, test) = (matrix(|feature| &feature.training), matrix(|feature| &feature.test));
    let predictions = match goal {
        Goal::Predict => {
            let parameters = RandomForestRegressorParameters {
                n_trees: trees,
                m: Some(width),
                max_depth: None,
                min_samples_leaf: 1,
                min_samples_split: 2,
                seed,
                ..Default::default()
            };
            RandomForestRegressor::fit(&training, &problem.targets, parameters).and_then(|forest| forest.predict(&test))
        }
        Goal::Classify => {
            let parameters = RandomForestClassifierParameters {
                n_trees: trees.try_into().unwrap_or(u16::MAX),
                m: Some(width.isqrt()),
                max_depth: None,
                min_samples_leaf: 1,
                min_samples_split: 2,
                seed,
                ..Default::default()
            };
            let labels: Vec<u32> = problem.targets.iter().map(|&label| label as u32).collect();
            let labels =
                RandomForestClassifier::fit(&training, &labels, parameters).and_then(|forest| forest.predict(&test));
            labels.map(|labels| labels.into_iter().map(f64::from).collect())
        }
    };
    predictions.expect("the problem is one that can be learnt")
}
