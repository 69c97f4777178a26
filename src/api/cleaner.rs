//! A preparation at work on a stream.

use super::cleaning::{Cleaning, Settled};
use super::{Diagnostic, Error, Flag, Output, Record, Row, Value};
use crate::data::table::Column;
use crate::engine::pollute::Diff;

/// Repairs a stream's rows in order. How they are divided among calls makes no difference to the result.
pub struct Cleaner {
    cleaning: Cleaning<()>,
    warnings: Vec<Diagnostic>,
}

/// What has been through every step, in the order of the output.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cleaned {
    pub rows: Vec<Row>,
    /// One for each cell that was changed, and for each row that was dropped or moved.
    pub records: Vec<Record>,
    /// What the steps found at fault, also in rows that they dropped.
    pub found: Vec<Flag>,
    /// Each names the first value of a column that did not fit its type. Such values are read as null.
    pub warnings: Vec<String>,
}

impl Cleaner {
    pub(super) fn new(cleaning: Cleaning<()>, warnings: Vec<Diagnostic>) -> Self {
        Self { cleaning, warnings }
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Takes the next rows. One whose verdict hangs on later rows comes from a later call, and so do those behind it.
    /// After an error, none of the rows has been taken.
    pub fn push(&mut self, rows: &[Vec<Value>]) -> Result<Cleaned, Error> {
        Ok(cleaned(self.cleaning.push(rows.iter().map(|row| (row.clone(), ())), repaired)?))
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Cleaned {
        cleaned(self.cleaning.finish(repaired))
    }
}

fn repaired(values: Vec<Value>, (): (), diff: &Diff, columns: &[Column]) -> Vec<Value> {
    Value::edited(values, diff, columns)
}

fn cleaned(Settled { left, found, warnings }: Settled<Vec<Value>>) -> Cleaned {
    let Output { rows, records } = left.into();
    Cleaned { rows, records, found, warnings }
}
