//! The local outlier factor of Breunig et al., as scikit-learn computes it.

use super::nearest::{self, Neighbour};
use super::running;

/// It keeps the density of a row with many duplicates finite.
const SLACK: f64 = 1e-10;
/// In deviations. It keeps the distances of a row finite that had no part in the deviation.
const FARTHEST: f64 = 1e100;

/// For each row, how many times denser its neighbours lie than it does. Only the first `known` rows are neighbours.
pub fn scores(window: &[&[f64]], known: usize, neighbors: usize) -> Option<Vec<f64>> {
    let mut columns = running::varying(window, known, |running, column| running.standardised(column, known));
    if columns.is_empty() || known <= neighbors {
        return None;
    }
    let within_reach = |values: Vec<f64>| values.iter().map(|value| value.clamp(-FARTHEST, FARTHEST)).collect();
    let unseen: Vec<_> = columns.iter_mut().map(|column| within_reach(column.split_off(known))).collect();
    let mut nearest = nearest::of_each_row(&columns, neighbors);
    nearest.extend(nearest::of_other_rows(&columns, &unseen, neighbors));
    let mean = |term: &dyn Fn(&Neighbour) -> f64| -> Vec<f64> {
        nearest.chunks(neighbors).map(|near| near.iter().map(term).sum::<f64>() / neighbors as f64).collect()
    };
    let radii: Vec<_> = nearest.chunks(neighbors).map(|near| near[neighbors - 1].squared).collect();
    let reaches = mean(&|other| other.squared.max(radii[other.row]).sqrt());
    let densities: Vec<_> = reaches.iter().map(|reach| 1.0 / (reach + SLACK)).collect();
    Some(mean(&|other| densities[other.row]).iter().zip(&densities).map(|(around, own)| around / own).collect())
}
