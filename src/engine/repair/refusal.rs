//! The notes by which a step says that it cannot go on.

use indicatif::HumanCount;

use super::upsample::{MOST_AT_ONCE, ROWS_PER_ROW};
use super::{Note, Operation, Row};
use crate::error::Fault;

/// Steps cannot fail, so whoever takes their rows asks this.
pub fn expect_judged(rows: &[Row]) -> Result<(), Fault> {
    let fault = |row: &Row, note: &Note| {
        let at = row.position;
        Some(match note.operation {
            Operation::Unjudged => Fault::new(format!(
                "at or soon after row {at}, `require` makes a text that is over the limit of 64 MiB"
            )),
            Operation::TooManyAdded => Fault::new(format!(
                "by row {at}, `upsample` is over its limit of {} rows and {ROWS_PER_ROW} more for each that it reads",
                HumanCount(MOST_AT_ONCE as u64)
            ))
            .help("check that `every` is the step of the series"),
            Operation::StepTooFine => {
                Fault::new(format!("at row {at}, `every` of `upsample` is shorter than the time stamps can show"))
                    .help("check that `every` is the step of the series")
            }
            _ => return None,
        })
    };
    rows.iter().find_map(|row| row.notes.iter().find_map(|note| fault(row, note))).map_or(Ok(()), Err)
}
