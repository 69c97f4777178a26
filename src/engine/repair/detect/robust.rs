//! A running mean and deviation that one huge value does not spoil for good.

use serde::{Deserialize, Serialize};

use super::band::Band;
use super::running::Running;
use crate::data::role::{RecentValues, resolution};

/// A value so many spreads out is extreme, and is set aside.
const EXTREME: f64 = 50.0;

/// The first values have none before them to be extreme among, so they are judged by each other.
const FIRST_VALUES: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct RobustMoments {
    inliers: Running,
    band: Option<Band>,
    /// With the extreme values, if there are any.
    all: Option<Running>,
    first: Vec<f64>,
    pub recent: RecentValues,
}

impl RobustMoments {
    pub fn band_of(column: &[f64]) -> Option<Band> {
        let mut moments = Self::default();
        column.iter().filter(|value| !value.is_nan()).fold(None, |_, &value| moments.add(value))
    }

    /// Gives one deviation around the mean.
    #[inline(always)]
    pub fn add(&mut self, value: f64) -> Option<Band> {
        self.recent.add(value);
        let is_far = self.band.is_some_and(|band| band.excludes(value, EXTREME));
        if is_far || self.all.is_some() || self.first.len() < FIRST_VALUES {
            self.add_with_care(value);
        } else {
            self.inliers.add(value);
        }
        let band = self.inliers.band();
        self.band = band;
        band
    }

    #[inline(never)]
    fn add_with_care(&mut self, value: f64) {
        if self.first.len() < FIRST_VALUES {
            self.first.push(value);
            self.inliers.add(value);
            if self.first.len() == FIRST_VALUES {
                self.sift_first();
            }
        } else if self.band.is_some_and(|band| band.excludes(value, EXTREME) && self.is_extreme(band, value)) {
            self.all.get_or_insert(self.inliers).add(value);
        } else {
            self.inliers.add(value);
            self.all.iter_mut().for_each(|all| all.add(value));
        }
        // More than a tenth are no outliers, but a new level.
        if let Some(all) = self.all.take_if(|all| 0.9 * all.count() > self.inliers.count()) {
            self.inliers = all;
        }
    }

    fn is_extreme(&self, band: Band, value: f64) -> bool {
        band.floored_by(&self.recent).excludes(value, EXTREME)
    }

    fn sift_first(&mut self) {
        let step = resolution(self.first.iter().copied());
        let Some(band) = Band::of_quartiles(&self.first).map(|band| band.floored(step)) else { return };
        let inliers: Vec<_> = self.first.iter().copied().filter(|&value| !band.excludes(value, EXTREME)).collect();
        if inliers.len() < self.first.len() {
            self.all = Some(std::mem::replace(&mut self.inliers, Running::of(&inliers)));
        }
    }
}
