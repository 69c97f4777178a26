//! The time formats that have read every cell of a column so far.

use std::ops::Range;

use crate::data::table::{Column, Trend, Type, is_named_like_time};
use crate::data::time::{self, Clock, DAY, Format, Readings, Zone};
use crate::io::format::Kind;

/// From about 1980 to 2100: a number outside is no count since 1970.
const LIKELY_COUNTS: Range<i64> = 3650 * DAY..47_500 * DAY;

pub struct Times {
    may_be_stamp: bool,
    /// Whether its name suggests that `20240301` is more than a number.
    may_be_bare: bool,
    has_begun: bool,
    zone: Zone,
    /// Groups of equally likely formats, the likeliest first.
    groups: Vec<Vec<Reading>>,
    /// For a column of times of day.
    pub clock: Option<(&'static Clock, Steps)>,
}

pub struct Reading {
    pub format: Format,
    pub is_date: bool,
    pub steps: Steps,
}

/// Finds the step forward that most rows take, if there is one, by a majority vote.
#[derive(Default)]
pub struct Steps {
    last: Option<i64>,
    usual: i64,
    votes: u64,
    trend: Trend,
    /// The least and the greatest time.
    ends: Option<(i64, i64)>,
}

impl Times {
    pub fn new(column: &Column, kind: Kind) -> Self {
        let may_be_stamp = column.ty == Type::Time || column.empty || column.stray.is_some();
        let may_be_bare = kind.is_lines() && is_named_like_time(&column.name);
        Self {
            may_be_stamp,
            may_be_bare,
            has_begun: false,
            zone: column.zone().clone(),
            groups: Vec::new(),
            clock: None,
        }
    }

    pub fn add(&mut self, cell: &[u8]) {
        if !std::mem::replace(&mut self.has_begun, true) {
            let stamps = self.may_be_stamp.then(|| time::readings(cell));
            let bare = (self.may_be_bare && cell.len() > 6).then(|| time::bare_readings(cell));
            self.begin(stamps.into_iter().chain(bare).flatten().collect());
            self.clock = Clock::of(cell).map(|clock| (clock, Steps::default()));
        } else if self.best().first().is_some_and(|best| best.is_date && !best.format.is_date(cell)) {
            self.extend_dates(cell);
        }
        self.groups.retain_mut(|group| {
            group.retain_mut(|reading| reading.add(cell, &self.zone));
            !group.is_empty()
        });
        self.clock.take_if(|(clock, steps)| clock.read(cell).map(|time| steps.add(time)).is_none());
    }

    fn begin(&mut self, groups: Readings) {
        let reading = |format| Reading { format, is_date: true, steps: Steps::default() };
        self.groups = groups.into_iter().map(|group| group.into_iter().map(reading).collect()).collect();
    }

    /// The bare dates so far may have been midnights, in a column whose other stamps have a time of day.
    fn extend_dates(&mut self, cell: &[u8]) {
        let dates: Vec<&str> = self.groups.iter().flatten().filter_map(|reading| reading.format.pattern()).collect();
        let extends = |format: &Format| {
            let pattern = format.pattern().unwrap_or_default();
            dates.iter().any(|date| {
                pattern.strip_prefix(date).is_some_and(|clock| clock.contains(' ') && !clock.contains("%z"))
            })
        };
        let mut groups = time::readings(cell);
        groups.iter_mut().for_each(|group| group.retain(extends));
        if groups.iter().any(|group| !group.is_empty()) {
            self.begin(groups);
        }
    }

    /// More than one if the cells have not told them apart.
    pub fn best(&self) -> &[Reading] {
        let group = self.groups.first().map_or(&[][..], Vec::as_slice);
        &group[..time::likely_count(group.iter().map(|reading| (&reading.format, reading.steps.spread())))]
    }
}

impl Reading {
    /// False if the cell does not fit.
    fn add(&mut self, cell: &[u8], zone: &Zone) -> bool {
        // Only an abbreviation needs the zone, whose changes would make the steps uneven.
        let read = self.format.read(cell, &Zone::default()).or_else(|| self.format.read(cell, zone));
        let Some(instant) = read else { return false };
        self.is_date &= instant % DAY == 0;
        self.steps.add(instant);
        !self.format.is_numeric() || LIKELY_COUNTS.contains(&instant)
    }
}

impl Steps {
    pub fn moves_on(&self) -> bool {
        self.usual > 0 || self.trend.is_falling()
    }

    /// The usual step, or zero if rules cannot count on one.
    pub fn forward(&self) -> i64 {
        if self.trend.is_falling() { 0 } else { self.usual }
    }

    fn spread(&self) -> i64 {
        self.ends.map_or(0, |(least, greatest)| greatest - least)
    }

    fn add(&mut self, time: i64) {
        self.ends = Some(self.ends.map_or((time, time), |(least, greatest)| (least.min(time), greatest.max(time))));
        self.trend.rises += usize::from(self.last.is_some_and(|last| time > last));
        self.trend.falls += usize::from(self.last.is_some_and(|last| time < last));
        match self.last.replace(time).map(|last| time - last).filter(|&step| step > 0) {
            Some(step) if self.votes == 0 || step == self.usual => (self.usual, self.votes) = (step, self.votes + 1),
            Some(_) => self.votes -= 1,
            None => {}
        }
    }
}
