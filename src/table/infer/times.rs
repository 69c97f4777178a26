//! Which format a column's stamps are in.

use std::ops::Range;

use super::{are_few, quoted};
use crate::syntax::column_source;
use crate::table::{Column, Doubt, Stray, Type};
use crate::time::{self, Clock, Format, Readings, SECOND, Zone};

/// A few cells suggest formats, in case the first is a stray word.
const SUGGESTING_CELLS: usize = 5;

/// The days of the years 1954 to 2119, when they are read as seconds.
const SERIAL_DATES: Range<i64> = 20_000 * SECOND..80_000 * SECOND;

pub(super) fn learn_undeclared(column: &mut Column, cells: &[&[u8]]) {
    let Some(best) = Best::among(suggestions(cells, time::readings), cells) else { return };
    if best.misfits == 0 {
        column.ty = Type::Time;
        best.apply(column, cells);
    } else if are_few(best.misfits, cells) {
        column.stray = cells.iter().find(|cell| !fits(&best.formats[0], cell)).map(|cell| Stray::new(cell, Type::Time));
        column.likely_format = (best.formats.len() == 1).then(|| best.formats[0].clone());
    }
}

pub(super) fn learn_declared(column: &mut Column, pattern: Option<&str>, cells: &[&[u8]]) {
    match pattern.map(Format::for_reading) {
        Some(Ok(format)) => column.format = format.spelled_like(cells),
        Some(Err(problem)) => column.doubt = Some(Doubt { problem, declarations: Vec::new() }),
        None => {
            let bare = suggestions(cells, time::bare_readings).into_iter();
            let (counts, dates): (Readings, Readings) = bare.partition(|group| group.iter().any(Format::is_numeric));
            // Any number reads as a count, so one bad date must not make counts of the rest.
            let dates = Best::among([suggestions(cells, time::readings), dates].concat(), cells);
            let best = match dates {
                Some(best) if are_few(best.misfits, cells) => Some(best),
                _ => Best::among(counts, cells).or(dates),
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

/// Notes whether the column is half of a stamp: dates, or times of day.
pub(super) fn learn_parts(column: &mut Column, cells: &[&[u8]]) {
    let Some(first) = cells.first() else { return };
    match column.ty {
        Type::Time => column.has_only_dates = cells.iter().all(|cell| column.format.is_date(cell)),
        Type::Text => {
            column.clock = Clock::of(first).filter(|clock| cells.iter().all(|cell| clock.read(cell).is_some()))
        }
        _ => {}
    }
}

/// The distinct readings of some cells spread over the sample.
fn suggestions(cells: &[&[u8]], readings: fn(&[u8]) -> Readings) -> Readings {
    let mut groups = Readings::new();
    let spread = cells.iter().step_by(cells.len().div_ceil(SUGGESTING_CELLS).max(1));
    for group in spread.flat_map(|cell| readings(cell)) {
        if !groups.iter().any(|known| known.iter().map(Format::pattern).eq(group.iter().map(Format::pattern))) {
            groups.push(group);
        }
    }
    groups
}

fn fits(format: &Format, cell: &[u8]) -> bool {
    format.read(cell, &Zone::default()).is_some()
}

/// The equally likely formats that read the most cells. There is at least one.
struct Best {
    formats: Vec<Format>,
    misfits: usize,
}

impl Best {
    fn among(readings: Readings, cells: &[&[u8]]) -> Option<Self> {
        let groups = readings.into_iter().filter_map(|group| {
            let counts: Vec<_> = group.iter().map(|f| cells.iter().filter(|cell| !fits(f, cell)).count()).collect();
            let misfits = *counts.iter().min()?;
            let formats = group.into_iter().zip(counts).filter(|&(_, n)| n == misfits).map(|(f, _)| f).collect();
            Some(Self { formats, misfits })
        });
        groups.filter(|best| best.misfits < cells.len()).min_by_key(|best| best.misfits)
    }

    fn apply(self, column: &mut Column, cells: &[&[u8]]) {
        let format = &self.formats[0];
        if self.formats.len() > 1 {
            let example = cells.iter().find(|cell| fits(format, cell)).map(|cell| quoted(cell)).unwrap_or_default();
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
        column.format = format.clone().spelled_like(cells);
    }
}
