//! What a column's stamps show beyond their format: their zone, their order and how fine they are.

use super::resolution::{ENOUGH_VALUES, usual};
use super::{Column, Narrow, Resolution, Word};
use crate::compiler::syntax::text_source;
use crate::data::text::quote;
use crate::data::time::{self, DAY, SECOND, Unit, Zone};

#[derive(Clone, Debug, Default)]
pub struct Stamps {
    /// The zone that its type or all its stamps name.
    pub own_zone: Option<Zone>,
    /// Whether they show a wall clock and no offset, so that an hour may come twice.
    pub are_local: bool,
    /// The zone's abbreviation that keeps them from being read.
    pub unknown_zone: Option<String>,
    /// Also of numbers and times of day, which may be parts of an event time.
    pub trend: Trend,
}

/// How the sampled values move from row to row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trend {
    pub rises: usize,
    pub falls: usize,
    /// From the least to the greatest.
    pub spread: Word,
}

impl Trend {
    /// Whether it counts down, as the time does where the newest row comes first.
    pub fn is_falling(self) -> bool {
        self.falls >= 2 && self.falls > 3 * self.rises
    }

    pub(super) fn of(values: &[Word]) -> Self {
        let count =
            |moves: fn(&Word, &Word) -> bool| values.windows(2).filter(|pair| moves(&pair[0], &pair[1])).count();
        let spread =
            values.iter().max().zip(values.iter().min()).map_or(0, |(most, least)| most.saturating_sub(*least));
        Self { rises: count(Word::lt), falls: count(Word::gt), spread }
    }
}

/// What to declare so that stamps with a zone's abbreviation are read.
pub fn zone_advice(abbreviation: &str) -> String {
    let example = time::zone_that_uses(abbreviation).map(|zone| format!(", as in `zone {}`", text_source(zone)));
    let example =
        example.unwrap_or_else(|| ", or write it into the format and declare its offset as the zone".to_owned());
    format!("{} does not name one time zone; declare a `zone` that uses it{example}", quote(abbreviation))
}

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
