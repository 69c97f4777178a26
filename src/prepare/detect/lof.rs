//! The local outlier factor of Breunig et al., as scikit-learn computes it.

use super::nearest::{self, Neighbour};
use super::running::{self, Running};

/// It keeps the density of a row with many duplicates finite.
const SLACK: f64 = 1e-10;

/// For each row, how many times denser its neighbours lie than it does.
pub fn scores(window: &[&[f64]], neighbors: usize) -> Option<Vec<f64>> {
    let columns = running::varying(window, Running::standardised);
    if columns.first()?.len() <= neighbors {
        return None;
    }
    let nearest = nearest::of_each_row(&columns, neighbors);
    let mean = |term: &dyn Fn(&Neighbour) -> f64| -> Vec<f64> {
        nearest.chunks(neighbors).map(|near| near.iter().map(term).sum::<f64>() / neighbors as f64).collect()
    };
    let radii: Vec<_> = nearest.chunks(neighbors).map(|near| near[neighbors - 1].squared).collect();
    let reaches = mean(&|other| other.squared.max(radii[other.row]).sqrt());
    let densities: Vec<_> = reaches.iter().map(|reach| 1.0 / (reach + SLACK)).collect();
    Some(mean(&|other| densities[other.row]).iter().zip(&densities).map(|(around, own)| around / own).collect())
}
