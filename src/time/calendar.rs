//! Dates of the years 1 to 9999 as wall times, and back.

use chrono::{Datelike, NaiveDate};

use super::{DAY, EARLIEST, LATEST};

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
