//! How fine a column's stamps are, and so the times that errors put among them.

use super::resolution::{ENOUGH_VALUES, usual};
use super::{Column, Narrow, Resolution, Word};
use crate::data::time::{DAY, SECOND, Unit};

/// The decimals of a second that a time needs.
fn decimals_of(time: Word) -> u8 {
    (0..6).find(|&decimals| time % (SECOND / 10_i64.pow(decimals.into())) == 0).unwrap_or(6)
}

impl Column {
    /// Notes the decimals of a second that nine sampled stamps in ten do not exceed.
    pub(super) fn learn_time_resolution(&mut self, cells: &[&[u8]], mut times: Vec<Word>) {
        times.sort_unstable();
        times.dedup();
        // Only in many different stamps is a place that always holds a zero known to be padding.
        let decimals: Vec<i32> = if times.len() >= ENOUGH_VALUES {
            times.iter().map(|&time| decimals_of(time).into()).collect()
        } else {
            let written = |cell: &&[u8]| match self.format.unit(cell, self.zone()) {
                Unit::Micros(step) => decimals_of(step).into(),
                Unit::Month | Unit::Year => 0,
            };
            cells.iter().map(written).collect()
        };
        self.resolution =
            if times.is_empty() { Resolution::OfCell } else { Resolution::Decimals(usual(decimals).0 as u8) };
    }

    /// The step of a drawn or computed time in place of `cell`, which is written as `like`.
    pub fn time_unit(&self, cell: Word, like: &[u8]) -> Unit {
        let shown = match self.narrow {
            Some(Narrow::Days) => Unit::Micros(DAY),
            Some(Narrow::Steps(step)) => Unit::Micros(step),
            _ => self.format.unit(like, self.zone()),
        };
        let decimals = match self.resolution {
            Resolution::Decimals(usual) => usual.max(decimals_of(cell)),
            Resolution::OfCell if like.is_empty() || self.narrow.is_some() => decimals_of(cell),
            _ => return shown,
        };
        shown.max(Unit::of_decimals(decimals))
    }
}
