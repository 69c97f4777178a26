//! Which format a column's stamps are in.

use std::ops::Range;

use super::{are_few, quoted};
use crate::data::number;
use crate::data::source_text::column_source;
use crate::data::table::{Column, Doubt, Stray, Trend, Type};
use crate::data::time::{self, Clock, Format, Readings, SECOND, Zone};

/// A few cells suggest formats, in case the first is a stray word.
const SUGGESTING_CELLS: usize = 5;

/// The days of the years 1954 to 2119, when they are read as seconds.
const SERIAL_DATES: Range<i64> = 20_000 * SECOND..80_000 * SECOND;

pub(super) fn learn_undeclared(column: &mut Column, cells: &[&[u8]]) {
    let best = Best::among(suggestions(cells, time::readings), cells, column.zone());
    let is_unread = |cell: &&&[u8]| !best.as_ref().is_some_and(|best| fits(&best.formats[0], cell, column.zone()));
    column.stamps.unknown_zone = cells.iter().find(is_unread).and_then(|cell| time::zone_abbreviation(cell));
    let Some(best) = best else { return };
    if best.misfits == 0 {
        column.ty = Type::Time;
        best.apply(column, cells);
    } else if are_few(best.misfits, cells) {
        let stray = cells.iter().find(|cell| !fits(&best.formats[0], cell, column.zone()));
        column.stray = stray.map(|cell| Stray::new(cell, Type::Time));
        column.likely_format = (best.formats.len() == 1).then(|| best.formats[0].clone());
    }
}

pub(super) fn learn_declared(column: &mut Column, pattern: Option<&str>, cells: &[&[u8]]) {
    match pattern.map(Format::for_reading) {
        Some(Ok(format)) => column.format = format.spelled_like_in(cells, column.zone()),
        Some(Err(problem)) => column.doubt = Some(Doubt { problem, declarations: Vec::new() }),
        None => {
            let bare = suggestions(cells, time::bare_readings).into_iter();
            let (counts, dates): (Readings, Readings) = bare.partition(|group| group.iter().any(Format::is_numeric));
            // Any number reads as a count, so one bad date must not make counts of the rest.
            let dates = Best::among([suggestions(cells, time::readings), dates].concat(), cells, column.zone());
            let best = match dates {
                Some(best) if are_few(best.misfits, cells) => Some(best),
                _ => Best::among(counts, cells, column.zone()).or(dates),
            };
            if let Some(best) = best {
                best.apply(column, cells);
                doubt_serial_dates(column, cells);
            }
        }
    }
}

/// A spreadsheet's count of days would pass for seconds on the first day of 1970.
fn doubt_serial_dates(column: &mut Column, cells: &[&[u8]]) {
    let is_serial =
        |cell: &&[u8]| column.format.read(cell, &Zone::default()).is_some_and(|at| SERIAL_DATES.contains(&at));
    if column.format.is_numeric() && cells.iter().all(is_serial) {
        let (example, source) = (quoted(cells[0]), column_source(&column.name));
        column.doubt = Some(Doubt {
            problem: format!(
                "\"{example}\" in column {} may count a spreadsheet's days, or seconds since 1970",
                column.name
            ),
            declarations: vec![
                format!("schema {{ {source}: float }}; time 1899-12-30 + {source} * 1d"),
                format!("schema {{ {source}: time(\"unix\") }}"),
            ],
        });
    }
}

/// Notes whether the column is half of a stamp, as dates and times of day are, and what its values tell of time.
pub(super) fn learn_parts(column: &mut Column, cells: &[&[u8]]) {
    if column.ty == Type::Time {
        learn_stamps(column, column.format.clone(), cells);
    } else if let Some(format) = column.likely_format.clone() {
        learn_stamps(column, format, cells);
    }
    let Some(first) = cells.first() else { return };
    match column.ty {
        Type::Time => column.has_only_dates = cells.iter().all(|cell| column.format.is_date(cell)),
        Type::Text => {
            column.clock = Clock::of(first).filter(|clock| cells.iter().all(|cell| clock.read(cell).is_some()));
            if let Some(clock) = column.clock {
                column.stamps.trend = Trend::of(&cells.iter().filter_map(|cell| clock.read(cell)).collect::<Vec<_>>());
            }
        }
        Type::Int | Type::Float => {
            let wholes = cells.iter().map_while(|cell| number::parse(cell).and_then(number::to_int));
            column.stamps.trend = Trend::of(&wholes.collect::<Vec<_>>());
        }
        _ => {}
    }
}

fn learn_stamps(column: &mut Column, format: Format, cells: &[&[u8]]) {
    let times: Vec<_> = cells.iter().filter_map(|cell| format.read(cell, column.zone())).collect();
    let named = cells.first().and_then(|first| format.zone_named_by(first));
    let named = named.filter(|_| cells.iter().all(|cell| format.zone_named_by(cell) == named));
    column.stamps.own_zone = named.map(|(zone, _)| zone.clone());
    column.stamps.are_local = named.map_or(!times.is_empty() && !format.is_absolute(), |(_, has_offset)| !has_offset);
    column.stamps.trend = Trend::of(&times);
    if column.ty == Type::Time {
        column.learn_time_resolution(cells, times);
    }
}

/// The distinct readings of some cells spread over the sample.
fn suggestions(cells: &[&[u8]], readings: fn(&[u8]) -> Readings) -> Readings {
    let mut groups = Readings::new();
    let spread = cells.iter().step_by(cells.len().div_ceil(SUGGESTING_CELLS).max(1));
    for group in spread.flat_map(|cell| readings(cell)) {
        let patterns = || group.iter().map(Format::pattern);
        if !groups.iter().any(|known| known.iter().map(Format::pattern).eq(patterns())) {
            groups.push(group);
        }
    }
    groups
}

fn fits(format: &Format, cell: &[u8], zone: &Zone) -> bool {
    format.read(cell, zone).is_some()
}

/// The equally likely formats that read the most cells. There is at least one.
struct Best {
    formats: Vec<Format>,
    misfits: usize,
}

impl Best {
    fn among(readings: Readings, cells: &[&[u8]], zone: &Zone) -> Option<Self> {
        let groups = readings.into_iter().filter_map(|group| {
            let read = |format: &Format| cells.iter().filter_map(|cell| format.read(cell, zone)).collect::<Vec<_>>();
            let mut tried: Vec<_> = group.into_iter().map(|format| (read(&format), format)).collect();
            let most = tried.iter().map(|(times, _)| times.len()).max()?;
            tried.retain(|(times, _)| times.len() == most);
            tried.truncate(time::likely_count(tried.iter().map(|(times, format)| (format, Trend::of(times).spread))));
            let (formats, misfits) = (tried.into_iter().map(|(_, format)| format).collect(), cells.len() - most);
            Some(Self { formats, misfits })
        });
        groups.filter(|best| best.misfits < cells.len()).min_by_key(|best| best.misfits)
    }

    fn apply(self, column: &mut Column, cells: &[&[u8]]) {
        let format = &self.formats[0];
        if self.formats.len() > 1 {
            let example = cells.iter().find(|cell| fits(format, cell, column.zone()));
            let example = example.map(|cell| quoted(cell)).unwrap_or_default();
            let patterns = self.formats.iter().filter_map(Format::pattern);
            let source = column_source(&column.name);
            column.doubt = Some(Doubt {
                problem: format!(
                    "dates like \"{example}\" in column {} do not show which part is the day",
                    column.name
                ),
                declarations: patterns.map(|pattern| format!("schema {{ {source}: time(\"{pattern}\") }}")).collect(),
            });
        }
        column.format = format.clone().spelled_like_in(cells, column.zone());
    }
}
