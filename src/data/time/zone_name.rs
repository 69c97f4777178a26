//! A zone's name in a stamp: one of the database, such as `Europe/Berlin`, or an abbreviation, such as `CEST`.

use super::Zone;
use super::offset::{Offset, Style};
use super::region::{Abbreviation, Region};
use super::text::Cursor;

/// What messages give as an example for an abbreviation, the likeliest first.
const EXAMPLES: [&str; 16] = [
    "Europe/Berlin",
    "America/New_York",
    "America/Chicago",
    "America/Denver",
    "America/Los_Angeles",
    "Europe/London",
    "Europe/Athens",
    "Europe/Lisbon",
    "Europe/Moscow",
    "Asia/Kolkata",
    "Asia/Tokyo",
    "Asia/Seoul",
    "Australia/Sydney",
    "Pacific/Auckland",
    "America/Anchorage",
    "America/Halifax",
];

#[derive(Clone, Copy)]
pub(super) enum ZoneName {
    Region(Region),
    Abbreviation(Abbreviation),
}

impl Zone {
    /// An IANA name in any letter case, or an offset such as `+02:00`.
    pub fn named(name: &str) -> Option<Self> {
        if !name.starts_with(['+', '-']) {
            return Self::from_database(name);
        }
        let mut text = Cursor::new(name.as_bytes());
        let offset = Offset::scan(&mut text).filter(|_| text.is_done())?;
        Some(Self::fixed(offset.micros()))
    }
}

impl ZoneName {
    #[cold]
    pub fn scan(text: &mut Cursor) -> Option<Self> {
        let mut after = *text;
        let word = after.take_while(u8::is_ascii_alphabetic);
        if after.rest.starts_with(b"/") {
            return Region::scan(text).map(Self::Region);
        }
        if !(3..=5).contains(&word.len()) || !word.iter().all(u8::is_ascii_uppercase) {
            return None;
        }
        let mut letters = [0; 5];
        letters[..word.len()].copy_from_slice(word);
        *text = after;
        Some(Self::Abbreviation(Abbreviation(letters)))
    }

    /// For a name that stands beside an offset, and so need not be known.
    pub fn label(self) -> Offset {
        match self {
            Self::Region(region) => Offset::new(0, Style::Region(region)),
            Self::Abbreviation(name) => Offset::new(0, Style::Abbreviation(name)),
        }
    }

    /// What it stands for beside a wall time. Most abbreviations name several zones, so `zone` must use this one.
    pub fn offset(self, wall: i64, zone: &Zone) -> Option<Offset> {
        Some(match self {
            Self::Region(region) => Offset::new(wall - region.zone().instant(wall), Style::Region(region)),
            Self::Abbreviation(name) => Offset::new(zone.offset_called(name.text(), wall)?, Style::Abbreviation(name)),
        })
    }
}

/// A well-known zone that has this abbreviation.
pub fn zone_that_uses(abbreviation: &str) -> Option<&'static str> {
    let recently = super::wall(2020, 1, 1)?;
    let uses = |zone: Zone| zone.offset_called(abbreviation, recently).is_some();
    EXAMPLES.into_iter().find(|name| Zone::named(name).is_some_and(uses))
}
