//! How a column moves from value to value, which gives away counters, calendars and flags under any name.

use serde::{Deserialize, Serialize};

use super::{Role, is_whole};

/// So many even steps are no accident, and so many uneven rises.
const EVEN_STEPS: u64 = 20;
const UNEVEN_STEPS: u64 = 200;

/// Dates as `20240131` and Unix times are at least this.
const LEAST_STAMP: f64 = 1e7;

/// Stamps that are out of order still have so many rises to a fall.
const STAMP_RISES: u64 = 3;

/// A value that lasts so many rows on average, and then goes up by one, is a slow part of the calendar.
const LONG_RUN: u64 = 20;

const YEARS: std::ops::Range<f64> = 1900.0..2100.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StepCounts {
    last: Option<f64>,
    last_rise: f64,
    nulls_since: u64,
    values: u64,
    rises: u64,
    falls: u64,
    /// The falls that start a cycle anew, which are not among `falls`.
    wraps: u64,
    /// The rises to a whole number by one, or by as much as the rise before.
    ticks: u64,
    /// The changes to a whole number, and those to 0 or 1.
    wholes: u64,
    bits: u64,
}

impl StepCounts {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if value.is_nan() {
            self.nulls_since += 1;
            return;
        }
        self.values += 1;
        let rows = std::mem::take(&mut self.nulls_since) + 1;
        let Some(last) = self.last.replace(value).filter(|&last| last != value) else { return };
        let (rise, is_whole, is_bit) = (value - last, is_whole(value), value == 0.0 || value == 1.0);
        let is_even = (rise == 1.0) | (rise == self.last_rise) | (rise == self.last_rise * rows as f64);
        let is_wrap = is_bit & (rise < -1.5 * self.last_rise) & (self.last_rise > 0.0);
        self.wholes += u64::from(is_whole);
        self.bits += u64::from(is_bit & (rise.abs() == 1.0));
        self.rises += u64::from(rise > 0.0);
        self.ticks += u64::from((rise > 0.0) & is_whole & is_even);
        self.wraps += u64::from(is_wrap);
        self.falls += u64::from((rise < 0.0) & !is_wrap);
        self.last_rise = if rise > 0.0 { rise / rows as f64 } else { self.last_rise };
    }

    /// Whether it goes up as a counter does, by evidence that is enough only beside a name.
    pub fn climbs(&self) -> bool {
        let steps = self.rises + self.falls + self.wraps;
        (self.falls == 0 && 2 * self.ticks > steps) || (steps >= EVEN_STEPS && 5 * self.rises >= 4 * steps)
    }

    pub fn role(&self) -> Option<Role> {
        let (last, steps) = (self.last?, self.rises + self.falls);
        let changes = steps + self.wraps;
        if changes == 0 {
            let is_year = is_whole(last) && YEARS.contains(&last);
            return (is_year && self.values >= LONG_RUN).then_some(Role::Calendar);
        }
        if 10 * self.bits >= 9 * changes && self.falls > 0 && self.values >= EVEN_STEPS {
            return Some(Role::Flag);
        }
        // Rain that starts with 1 and ends with 0 takes few steps between its falls, and a cycle takes more.
        let has_long_cycles = self.ticks >= 2 * self.wraps;
        let is_even = steps >= EVEN_STEPS && 5 * self.ticks >= 4 * steps && has_long_cycles;
        let is_slow = self.ticks == steps && self.values >= LONG_RUN * (changes + 1) && has_long_cycles;
        let counts = is_even || (is_slow && last >= 1.0);
        if counts && (self.wraps > 0 || (is_slow && YEARS.contains(&last))) {
            return Some(Role::Calendar);
        }
        let is_whole = 10 * self.wholes >= 9 * changes;
        let is_stamp = is_whole && last >= LEAST_STAMP && self.rises >= STAMP_RISES * (self.falls + 1);
        let only_rises = if is_whole { 10 * self.rises >= 9 * changes } else { self.rises == changes };
        (counts || is_stamp || (steps >= UNEVEN_STEPS && only_rises)).then_some(Role::Counter)
    }
}
