//! The range in which one key's values of a column count as accurate: Tukey's fences around their quartiles so far.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::data::role::{RecentValues, Role, RoleEvidence};
use crate::data::table::{Column, Type, Word};
use crate::jobs::profile::cell;
use crate::jobs::profile::sketch::Kll;

/// The quartiles are found anew once the values have grown by one part in so many, which bounds how far they can move.
const STALE: u64 = 256;

const EVERYTHING: RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

#[derive(Serialize, Deserialize)]
pub struct Fences {
    ty: Type,
    evidence: RoleEvidence,
    recent: RecentValues,
    ranks: Kll,
    around_quartiles: RangeInclusive<f64>,
    found_at: u64,
    has_outliers: bool,
}

impl Fences {
    pub fn new(column: &Column) -> Self {
        let (recent, ranks) = Default::default();
        let (ty, evidence) = (column.ty, RoleEvidence::new(column));
        Self { ty, evidence, recent, ranks, around_quartiles: EVERYTHING, found_at: 0, has_outliers: false }
    }

    /// Takes a cell of a column of numbers.
    #[inline]
    pub fn add(&mut self, cell: Word) {
        if !cell::is_value(cell) {
            return self.evidence.add(f64::NAN);
        }
        let value = cell::number(self.ty, cell);
        self.evidence.add(value);
        self.recent.add(value);
        self.ranks.push(cell);
    }

    pub fn role(&self) -> Role {
        self.evidence.role()
    }

    /// Brings the range up to date with the cells that were added.
    pub fn refresh(&mut self) {
        self.has_outliers = self.role().has_outliers();
        if self.has_outliers
            && self.ranks.count() > self.found_at + self.found_at / STALE
            && let Some(quartiles) = self.ranks.percentiles([25, 75])
        {
            let [low, high] = quartiles.map(|cell| cell::number(self.ty, cell));
            let margin = 1.5 * self.recent.at_least_a_step(high - low);
            self.around_quartiles = low - margin..=high + margin;
            self.found_at = self.ranks.count();
        }
    }

    pub fn range(&self) -> RangeInclusive<f64> {
        if self.has_outliers { self.around_quartiles.clone() } else { EVERYTHING }
    }
}
