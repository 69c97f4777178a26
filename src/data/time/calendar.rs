//! Dates of the years 1 to 9999 as wall times, and back.

use chrono::{Datelike, NaiveDate};

use super::{DAY, EARLIEST, HOUR, LATEST, MINUTE, SECOND};

/// Days from 0000-12-31, where `chrono` starts counting, to 1970-01-01.
const EPOCH_DAY: i64 = 719_163;

/// The midnight that starts a date, if the date exists.
#[inline]
pub fn wall(year: i64, month: i64, day: i64) -> Option<i64> {
    if !(1..=9999).contains(&year) {
        return None;
    }
    let date = NaiveDate::from_ymd_opt(year as i32, month.try_into().ok()?, day.try_into().ok()?)?;
    Some((i64::from(date.num_days_from_ce()) - EPOCH_DAY) * DAY)
}

/// The year, month and day of a wall time.
#[inline]
pub fn date(wall: i64) -> Option<(i32, u32, u32)> {
    if !(EARLIEST..=LATEST).contains(&wall) {
        return None;
    }
    let date = NaiveDate::from_num_days_from_ce_opt((wall.div_euclid(DAY) + EPOCH_DAY) as i32)?;
    Some((date.year(), date.month(), date.day()))
}

/// The time since midnight. `24:00:00` ends the day, and a leap second is the next minute's first.
#[inline]
pub(super) fn time_of_day(hour: u32, minute: u32, second: u32, micros: u32) -> Option<i64> {
    let time = i64::from(hour) * HOUR + i64::from(minute) * MINUTE + i64::from(second) * SECOND + i64::from(micros);
    (minute < 60 && second <= 60 && (hour < 24 || time == DAY)).then_some(time)
}

/// A wall time in the parts that stamps show.
pub(super) struct Parts {
    pub year: u32,
    pub month: u32,
    pub day: u32,
    pub hour: u32,
    pub minute: u32,
    pub second: u32,
    pub micros: u32,
}

impl Parts {
    /// An offset can push the first and the last hours off the calendar; they stop at its ends.
    #[inline]
    pub fn of(wall: i64) -> Self {
        let wall = wall.clamp(EARLIEST, LATEST);
        let (year, month, day) = date(wall).expect("the time is within the calendar");
        let time = wall.rem_euclid(DAY);
        let (seconds, micros) = ((time / SECOND) as u32, (time % SECOND) as u32);
        let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
        Self { year: year as u32, month, day, hour, minute, second, micros }
    }
}
