//! The likely event time: one column, a date and a time of day, or a column for each part.

use super::entry::{Content, Entry};
use super::times::Reading;
use crate::data::table::{goes_with_date, is_named_like_time, joined_time};
use crate::data::time::{DAY, HOUR, MINUTE, SECOND};

/// The arguments of `datetime`: their usual names, their least and greatest values, and how long they last.
const PARTS: [(&[&str], (f64, f64), i64); 6] = [
    (&["year", "yyyy", "yy", "yr", "jahr"], (1000.0, 9999.0), 365 * DAY),
    (&["month", "mm", "mo", "mon", "monat"], (1.0, 12.0), 30 * DAY),
    (&["day", "dd", "dy", "tag"], (1.0, 31.0), DAY),
    (&["hour", "hh", "hr", "stunde"], (0.0, 24.0), HOUR),
    (&["minute", "min", "mm", "mn", "mi"], (0.0, 59.0), MINUTE),
    (&["second", "sec", "ss", "sekunde"], (0.0, 59.0), SECOND),
];

pub struct EventTime {
    /// One for each reading of an ambiguous date, unless they are all the same.
    pub expressions: Vec<String>,
    pub is_ambiguous: bool,
    /// The entries that it is made of.
    pub columns: Vec<usize>,
    /// The usual step from one time to the next; zero if there is none.
    pub step: i64,
}

impl EventTime {
    pub fn of(entries: &[Entry]) -> Option<Self> {
        let stamps = entries.iter().enumerate().filter_map(|(index, entry)| match entry.content {
            Content::Times(readings) => Some((index, readings)),
            _ => None,
        });
        let best = stamps.min_by_key(|&(index, readings)| {
            let is_gappy = entries[index].stats.nulls * 10 > entries[index].stats.values;
            (is_gappy, !readings[0].steps.moves_on(), readings[0].is_date, !is_named_like_time(entries[index].name()))
        });
        best.map(|(index, readings)| Self::of_stamps(entries, index, readings)).or_else(|| Self::of_parts(entries))
    }

    fn of_stamps(entries: &[Entry], index: usize, readings: &[Reading]) -> Self {
        let (stamp, is_date) = (entries[index].source(), readings[0].is_date);
        let mut time = Self {
            expressions: vec![stamp.clone()],
            is_ambiguous: readings.len() > 1,
            columns: vec![index],
            step: readings[0].steps.forward(),
        };
        let clocks = entries.iter().enumerate().filter(|(_, entry)| is_date && matches!(entry.content, Content::Text));
        let clocks = clocks.filter_map(|(at, entry)| Some((at, entry.stats.times.clock.as_ref()?)));
        let mut clocks = clocks.filter(|&(at, _)| goes_with_date(entries[at].name(), at, index));
        let is_bare = readings[0].format.is_date(entries[index].stats.example.as_bytes());
        if let Some((at, (clock, steps))) = clocks.next().filter(|_| is_bare) {
            let joined =
                |date: &Reading| joined_time(entries[index].name(), date.format.pattern(), entries[at].name(), clock);
            time.expressions = readings.iter().map(joined).collect();
            time.columns.push(at);
            time.step = steps.forward();
        } else if let Some(at) = part(entries, 3, &[]).filter(|_| is_date) {
            time.expressions = vec![format!("{stamp} + {} * 1h", entries[at].source())];
            time.columns.push(at);
            time.step = if falls(entries, at) { 0 } else { HOUR };
        }
        time
    }

    fn of_parts(entries: &[Entry]) -> Option<Self> {
        let mut columns = Vec::new();
        while let Some(next) = (columns.len() < PARTS.len()).then(|| part(entries, columns.len(), &columns)).flatten() {
            columns.push(next);
        }
        let mut arguments: Vec<String> = columns.iter().map(|&index| entries[index].source()).collect();
        match arguments.len() {
            0 | 1 => return None,
            2 => arguments.push("1".to_owned()),
            _ => {}
        }
        let expressions = vec![format!("datetime({})", arguments.join(", "))];
        let step = if columns.iter().any(|&at| falls(entries, at)) { 0 } else { PARTS[columns.len() - 1].2 };
        Some(Self { expressions, is_ambiguous: false, columns, step })
    }
}

/// Whether a part of the time counts down, as it does where the newest row comes first.
fn falls(entries: &[Entry], index: usize) -> bool {
    entries[index].stats.column.stamps.trend.is_falling()
}

fn part(entries: &[Entry], part: usize, taken: &[usize]) -> Option<usize> {
    let (names, (least, greatest), _) = PARTS[part];
    let fits = |entry: &Entry| {
        let spread = entry.whole_numbers().map(|numbers| numbers.spread_without(&[]));
        names.contains(&entry.name().trim_start_matches('#').to_lowercase().as_str())
            && spread.is_some_and(|spread| spread.least >= least && spread.greatest <= greatest)
    };
    (0..entries.len()).find(|index| !taken.contains(index) && fits(&entries[*index]))
}
