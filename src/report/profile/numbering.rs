//! Where a window lies along the page's axis.
//!
//! A window of time is numbered by its start, so one that is missing leaves its number free, and one that comes again
//! with the next station's file has the same number.

use serde_json::Value;

use crate::data::table::Word;
use crate::data::time::Zone;
use crate::jobs::profile::{Window, Windowing};
use crate::report::buckets::Axis;

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub number: i64,
    /// A wall time.
    pub start: Option<Word>,
    /// A window without rows has no first one.
    pub row: Option<u64>,
}

impl Place {
    pub fn json(self) -> [Value; 2] {
        [self.start.map_or(Value::Null, |start| Axis::Time.json(start)), self.row.into()]
    }
}

#[derive(Clone, Default)]
pub struct Numbering {
    zone: Zone,
    /// Of windows of time.
    pub slide: Option<Word>,
    /// Of windows of rows.
    rows: Option<i64>,
    follows_clock: bool,
    /// The start of the window with the number 0, as a wall time if windows follow the clock.
    origin: Option<Word>,
}

impl Numbering {
    pub fn new(Windowing { cut, zone, .. }: &Windowing) -> Self {
        let rows = cut.filter(|cut| !cut.by_time).map(|cut| cut.slide);
        let cut = cut.filter(|cut| cut.by_time);
        let follows_clock = cut.is_some_and(|cut| cut.follows_clock());
        Self { zone: zone.clone(), slide: cut.map(|cut| cut.slide), rows, follows_clock, origin: None }
    }

    pub fn place(&mut self, window: &Window) -> Place {
        let instant = window.start.as_deref().and_then(instant);
        let start = instant.map(|instant| self.zone.wall(instant));
        let tick = if self.follows_clock { start } else { instant };
        let number = match tick.zip(self.slide) {
            Some((tick, slide)) => (tick - *self.origin.get_or_insert(tick)).div_euclid(slide),
            None => window.index as i64,
        };
        Place { number, start, row: Some(window.first_row).filter(|_| window.volume > 0) }
    }

    /// That of a window that never came.
    pub fn place_of(&self, number: i64) -> Place {
        let tick = self.origin.zip(self.slide).map(|(origin, slide)| origin + number * slide);
        let start = tick.map(|tick| if self.follows_clock { tick } else { self.zone.wall(tick) });
        Place { number, start, row: self.rows.map(|rows| (number * rows + 1) as u64) }
    }
}

/// Of a stamp as a profile writes it.
pub fn instant(stamp: &str) -> Option<Word> {
    let utc = chrono::DateTime::parse_from_rfc3339(stamp).ok()?;
    Some(utc.timestamp_micros())
}
