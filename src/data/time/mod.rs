//! Calendars, zones and time stamps. Only this module names `chrono` and `jiff`.
//!
//! A stamp's text comes in and an instant goes out, or the reverse, in the spelling of a stamp like it.
//!
//! An instant is microseconds since 1970 in UTC. A wall time is the same count read off a zone's clock.

mod calendar;
mod detect;
mod epoch;
mod fold;
mod format;
mod iso;
mod of_day;
mod offset;
mod pattern;
mod region;
mod spelling;
#[cfg(test)]
mod tests;
mod text;
mod unit;
mod zone;
mod zone_name;

pub use calendar::{date, wall};
pub use detect::{Readings, bare_readings, likely_count, readings, zone_abbreviation};
pub use fold::{Folds, LocalTime};
pub use format::Format;
pub use of_day::Clock;
pub use unit::Unit;
pub use zone::{Zone, database_version, zone_names};
pub use zone_name::zone_that_uses;

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// 1970-01-05T00:00:00, from which periods are counted so that weeks start on a Monday.
pub const FIRST_MONDAY: i64 = 4 * DAY;

/// 0001-01-01T00:00:00. A time outside `EARLIEST..=LATEST` has no spelling, so it is null.
pub const EARLIEST: i64 = -62_135_596_800 * SECOND;
/// 9999-12-31T23:59:59.999999.
pub const LATEST: i64 = 253_402_300_800 * SECOND - 1;

/// An instant as `2024-03-01T13:00:30.250000Z`, always at that length.
pub fn utc_text(instant: i64) -> String {
    let calendar::Parts { year, month, day, micros, .. } = calendar::Parts::of(instant);
    format!("{year:04}-{month:02}-{day:02}T{}.{micros:06}Z", clock(instant.rem_euclid(DAY)))
}

/// Microseconds since midnight as `13:00:30`.
pub fn clock(time: i64) -> String {
    format!("{:02}:{:02}:{:02}", time / HOUR, time % HOUR / MINUTE, time % MINUTE / SECOND)
}
