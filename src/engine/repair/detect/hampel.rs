//! The median of a column's last rows, and their median distance from it.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::band::{Band, HEADROOM};
use crate::data::role::RecentValues;

/// It makes the median distance of normal values their standard deviation.
const CONSISTENCY: f64 = 1.4826;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Surroundings {
    arrived: VecDeque<f64>,
    /// The same, without the nulls.
    sorted: Vec<f64>,
    pub recent: RecentValues,
}

impl Surroundings {
    pub fn add(&mut self, value: f64) {
        self.recent.add(value);
        let value = value * HEADROOM;
        self.arrived.push_back(value);
        if !value.is_nan() {
            self.sorted.insert(self.rank(value), value);
        }
    }

    pub fn keep_last(&mut self, rows: usize) {
        while self.arrived.len() > rows {
            if let Some(value) = self.arrived.pop_front().filter(|value| !value.is_nan()) {
                self.sorted.remove(self.rank(value));
            }
        }
    }

    fn rank(&self, value: f64) -> usize {
        self.sorted.partition_point(|&other| other < value)
    }

    pub fn band(&self) -> Option<Band> {
        let count = self.sorted.len();
        (count >= 3).then(|| {
            let (lower, upper) = ((count - 1) / 2, count / 2);
            let median = (self.sorted[lower] + self.sorted[upper]) / 2.0;
            let mut distance = self.distance(median, lower);
            if lower != upper {
                distance = (distance + self.distance(median, upper)) / 2.0;
            }
            Band::around(median, CONSISTENCY * distance, HEADROOM)
        })
    }

    /// The distance of that rank, from 0. The values up to it lie side by side, so it is that of the tightest such run.
    fn distance(&self, median: f64, rank: usize) -> f64 {
        let runs = self.sorted.iter().zip(&self.sorted[rank..]);
        runs.map(|(first, last)| (median - first).max(last - median)).fold(f64::INFINITY, f64::min)
    }
}
