//! Whether a window's rows reach its two ends, which they need not where the input begins and ends.

use std::ops::Range;

use super::buffer::Row;
use crate::data::table::{NULL, Word};
use crate::jobs::profile::figures::Coverage;

/// An end is reached if the way to it is no longer than the longest step between the rows.
pub fn coverage(rows: &[Row], ticks: Range<Word>) -> Coverage {
    let rows = &rows[rows.partition_point(|row| row.tick == NULL)..];
    let Some((first, last)) = rows.first().zip(rows.last()) else { return Coverage::default() };
    let step = rows.windows(2).map(|pair| pair[1].tick - pair[0].tick).max().unwrap_or(0);
    Coverage { starts_late: first.tick - ticks.start >= step.max(1), ends_early: ticks.end - last.tick > step.max(1) }
}
