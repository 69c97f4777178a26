//! The local outlier factor of Breunig et al., as scikit-learn computes it but for piles of equal rows.

use super::band::quantile;
use super::nearest::{self, Neighbour};
use super::running::{self, Running};
use crate::data::role::resolution;

/// It keeps every density finite.
const SLACK: f64 = 1e-10;
/// Rows of nothing but nulls are equal by filling and not by rounding, so they lie only this share of a step apart.
const BLANK: f64 = 0.1;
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
    let mut reaches = mean(&|other| other.squared.max(radii[other.row]).sqrt());
    if reaches.contains(&0.0) {
        // A pile of equal rows is not endlessly dense, or every row beside it would be an outlier.
        let step = Some(coarsest_step(window, known)).filter(|&step| step > 0.0);
        let floor = step.unwrap_or_else(|| quantile(&mut reaches[..known].to_vec(), 0.5));
        for (row, reach) in reaches.iter_mut().enumerate().filter(|(_, reach)| **reach == 0.0) {
            let is_blank = window.iter().all(|column| column[row].is_nan());
            *reach = if is_blank { BLANK * floor } else { floor };
        }
    }
    let densities: Vec<_> = reaches.iter().map(|reach| 1.0 / (reach + SLACK)).collect();
    Some(mean(&|other| densities[other.row]).iter().zip(&densities).map(|(around, own)| around / own).collect())
}

/// The longest way, in deviations, that one step of a column's resolution is.
fn coarsest_step(window: &[&[f64]], known: usize) -> f64 {
    let step = |running: &Running, column: &[f64]| {
        running.standardised_step(resolution(column[..known].iter().copied()), known)
    };
    running::varying(window, known, step).into_iter().fold(0.0, f64::max)
}
