//! An event time whose date and time of day are in two columns.

use crate::data::source_text::{column_source, text_source};
use crate::data::time::Clock;

pub fn is_named_like_time(name: &str) -> bool {
    let name = name.to_lowercase();
    ["time", "date", "datum", "zeit", "stamp", "epoch", "fecha"].iter().any(|part| name.contains(part))
        || name.rsplit(['_', '.', ' ']).next().is_some_and(|end| ["t", "ts", "dt", "at", "day", "month"].contains(&end))
}

/// Whether a column of times of day goes with the dates in another. Sunrise is neither named so nor next to them.
pub fn goes_with_date(name: &str, index: usize, date_index: usize) -> bool {
    is_named_like_time(name) || index == date_index + 1
}

/// The expression that joins the two columns. A date without a pattern is ISO.
pub fn joined_time(date: &str, date_pattern: Option<&str>, time: &str, clock: &Clock) -> String {
    let pattern = text_source(&format!("{} {}", date_pattern.unwrap_or("%Y-%m-%d"), clock.pattern));
    format!("parse_time(concat({}, \" \", {}), {pattern})", column_source(date), column_source(time))
}
