//! What a column's stamps show beyond their format: their zone and their order.

use super::Word;
use crate::data::source_text::text_source;
use crate::data::text::quote;
use crate::data::time::{self, Zone};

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
