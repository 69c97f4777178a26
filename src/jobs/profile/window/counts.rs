//! The counts of which the dimensions are shares.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::buffer::Row;
use crate::jobs::profile::Quality;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Checks {
    pub all: u64,
    pub failed: u64,
}

impl Checks {
    #[inline]
    pub fn note(&mut self, passed: Option<bool>) {
        self.all += u64::from(passed.is_some());
        self.failed += u64::from(passed == Some(false));
    }

    pub fn passed(self) -> u64 {
        self.all - self.failed
    }

    pub fn share(self) -> Option<f64> {
        (self.all > 0).then(|| self.passed() as f64 / self.all as f64)
    }
}

impl AddAssign for Checks {
    fn add_assign(&mut self, other: Self) {
        (self.all, self.failed) = (self.all + other.all, self.failed + other.failed);
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub volume: u64,
    pub gaps: u64,
    pub missing_rows: u64,
    pub completeness: Checks,
    pub accuracy: Checks,
    pub consistency: Checks,
    /// Whether earlier rows were searched for dependencies. If they had none, these rows break none.
    pub follows_mining: bool,
    timeliness: Checks,
    uniqueness: Checks,
    orderliness: Checks,
}

impl Counts {
    /// Of a row that is not bad.
    pub fn note(&mut self, row: &Row) {
        self.volume += 1;
        self.gaps += u64::from(row.missing > 0);
        self.missing_rows = self.missing_rows.saturating_add(row.missing);
        self.timeliness.note(row.is_timely);
        self.uniqueness.note(Some(!row.is_repeat));
        self.orderliness.note(row.is_in_order);
    }

    pub fn quality(&self) -> Quality {
        Quality {
            completeness: self.completeness.share(),
            accuracy: self.accuracy.share(),
            consistency: self.consistency.share().or(self.follows_mining.then_some(1.0)),
            timeliness: self.timeliness.share(),
            uniqueness: self.uniqueness.share(),
            orderliness: self.orderliness.share(),
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.volume += other.volume;
        self.gaps += other.gaps;
        self.missing_rows = self.missing_rows.saturating_add(other.missing_rows);
        self.completeness += other.completeness;
        self.accuracy += other.accuracy;
        self.consistency += other.consistency;
        self.follows_mining |= other.follows_mining;
        self.timeliness += other.timeliness;
        self.uniqueness += other.uniqueness;
        self.orderliness += other.orderliness;
    }
}

/// A window's rows, as stretches that have one key. Bad rows are in none.
pub struct Groups {
    /// Each with its index into `keys`.
    stretches: Vec<(std::ops::Range<usize>, usize)>,
    /// Each key's number and counts, in the order in which they came.
    pub keys: Vec<(u32, Counts)>,
}

impl Groups {
    pub fn of(rows: &[Row]) -> Self {
        let (mut groups, mut places) = (Self { stretches: Vec::new(), keys: Vec::new() }, hashbrown::HashMap::new());
        let mut end = 0;
        for rows in rows.chunk_by(|a, b| (a.key, a.is_bad) == (b.key, b.is_bad)) {
            end += rows.len();
            if !rows[0].is_bad {
                let place = *places.entry(rows[0].key).or_insert_with(|| {
                    groups.keys.push((rows[0].key, Counts::default()));
                    groups.keys.len() - 1
                });
                rows.iter().for_each(|row| groups.keys[place].1.note(row));
                groups.stretches.push((end - rows.len()..end, place));
            }
        }
        groups
    }

    /// The checks of each key's stretches, in the order of `keys`.
    #[inline]
    pub fn tally(&self, check: impl Fn(std::ops::Range<usize>) -> Checks) -> Vec<Checks> {
        let mut tally = vec![Checks::default(); self.keys.len()];
        self.stretches.iter().for_each(|(rows, place)| tally[*place] += check(rows.clone()));
        tally
    }

    /// Puts such checks down to one dimension of each key, and gives their sum.
    pub fn count(&mut self, dimension: impl Fn(&mut Counts) -> &mut Checks, tally: Vec<Checks>) -> Checks {
        let mut sum = Checks::default();
        for ((_, counts), checks) in self.keys.iter_mut().zip(tally) {
            *dimension(counts) += checks;
            sum += checks;
        }
        sum
    }

    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.keys.iter().for_each(|&(_, counts)| total += counts);
        total
    }
}
