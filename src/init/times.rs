//! The time formats that have read every cell of a column so far.

use std::ops::Range;
use std::sync::LazyLock;

use crate::io::Kind;
use crate::table::{Column, Type};
use crate::time::{self, DAY, Format, Zone};

/// A time of day is read as a stamp on this date.
const SOME_DAY: (&str, &str) = ("%Y-%m-%d ", "1970-01-01 ");
static CLOCKS: LazyLock<[(&str, Format); 5]> = LazyLock::new(|| {
    ["%H:%M:%S", "%H:%M", "%H.%M.%S", "%I:%M:%S %p", "%I:%M %p"]
        .map(|clock| (clock, Format::new(&[SOME_DAY.0, clock].concat()).expect("the pattern is valid")))
});
/// From about 1980 to 2100: a number outside is no count since 1970.
const LIKELY_COUNTS: Range<i64> = 3650 * DAY..47_500 * DAY;

pub struct Times {
    may_be_stamp: bool,
    /// Whether its name suggests that `20240301` is more than a number.
    may_be_bare: bool,
    has_begun: bool,
    /// Groups of equally likely formats, the likeliest first.
    groups: Vec<Vec<Reading>>,
    /// The pattern of a column of times of day.
    pub clock: Option<(&'static str, Reading)>,
}

pub struct Reading {
    pub format: Format,
    last: Option<i64>,
    pub is_date: bool,
    /// The step forward that most rows take, if there is one, by a majority vote.
    pub step: i64,
    votes: u64,
}

pub fn is_named_like_time(name: &str) -> bool {
    let name = name.to_lowercase();
    ["time", "date", "datum", "zeit", "stamp", "epoch", "fecha"].iter().any(|part| name.contains(part))
        || name.rsplit(['_', '.', ' ']).next().is_some_and(|end| ["t", "ts", "dt", "at", "day", "month"].contains(&end))
}

impl Times {
    pub fn new(column: &Column, kind: Kind) -> Self {
        let may_be_stamp = column.ty == Type::Time || column.empty || column.stray_word.is_some();
        let may_be_bare = kind.is_lines() && is_named_like_time(&column.name);
        Self { may_be_stamp, may_be_bare, has_begun: false, groups: Vec::new(), clock: None }
    }

    pub fn add(&mut self, cell: &[u8]) {
        let on_some_day = || [SOME_DAY.1.as_bytes(), cell].concat();
        if !std::mem::replace(&mut self.has_begun, true) {
            let stamps = self.may_be_stamp.then(|| time::readings(cell));
            let bare = (self.may_be_bare && cell.len() > 6).then(|| time::bare_readings(cell));
            let groups = stamps.into_iter().chain(bare).flatten();
            self.groups = groups.map(|group| group.into_iter().map(Reading::new).collect()).collect();
            let clock = CLOCKS.iter().find(|(_, format)| format.read(&on_some_day(), &Zone::default()).is_some());
            self.clock = clock.map(|(pattern, format)| (*pattern, Reading::new(format.clone())));
        }
        self.groups.retain_mut(|group| {
            group.retain_mut(|reading| reading.add(cell));
            !group.is_empty()
        });
        self.clock.take_if(|(_, reading)| !reading.add(&on_some_day()));
    }

    /// More than one if the cells have not told them apart.
    pub fn best(&self) -> &[Reading] {
        self.groups.first().map_or(&[], Vec::as_slice)
    }
}

impl Reading {
    fn new(format: Format) -> Self {
        Self { format, last: None, is_date: true, step: 0, votes: 0 }
    }

    /// False if the cell does not fit.
    fn add(&mut self, cell: &[u8]) -> bool {
        let Some(instant) = self.format.read(cell, &Zone::default()) else { return false };
        self.is_date &= instant % DAY == 0;
        match self.last.replace(instant).map(|last| instant - last).filter(|&step| step > 0) {
            Some(step) if self.votes == 0 || step == self.step => (self.step, self.votes) = (step, self.votes + 1),
            Some(_) => self.votes -= 1,
            None => {}
        }
        !self.format.is_numeric() || LIKELY_COUNTS.contains(&instant)
    }
}
