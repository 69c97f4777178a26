//! Nearest neighbours, by the distance to every training row. On a window, no tree beats that.

use super::{Problem, consensus};
use crate::compiler::program::recipe::Goal;
use crate::data::number::widest;

pub fn predict(problem: &Problem, goal: Goal, neighbors: usize) -> Vec<f64> {
    let (mut distances, mut nearest) = (vec![0.0; problem.targets.len()], Vec::new());
    let predict_row = |row| {
        measure(problem, row, &mut distances);
        select(&distances, neighbors, &mut nearest);
        consensus(goal, &mut nearest.iter().map(|&(_, at)| problem.targets[at]).collect::<Vec<_>>())
    };
    (0..problem.test_rows).map(predict_row).collect()
}

/// The squared distances from a test row. Each is summed feature by feature, so the width of vectors changes no bit.
fn measure(problem: &Problem, row: usize, distances: &mut [f64]) {
    distances.fill(0.0);
    widest(
        #[inline(always)]
        || {
            for feature in &problem.features {
                let from = feature.test[row];
                for (distance, to) in distances.iter_mut().zip(&feature.training) {
                    *distance += (to - from) * (to - from);
                }
            }
        },
    );
}

/// The least distances with their rows, in order. Of equal ones the earlier row wins.
fn select(distances: &[f64], count: usize, nearest: &mut Vec<(f64, usize)>) {
    nearest.clear();
    let mut bound = f64::INFINITY;
    for (at, &distance) in distances.iter().enumerate() {
        if distance < bound {
            nearest.truncate(count - 1);
            nearest.insert(nearest.partition_point(|&(nearer, _)| nearer <= distance), (distance, at));
            bound = nearest.get(count - 1).map_or(bound, |&(farthest, _)| farthest);
        }
    }
}
