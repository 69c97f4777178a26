//! A compiled scenario at work on a stream.

use super::driver::{Driver, Left};
use super::{Diagnostic, Error, Value};

/// Takes a stream's rows in order. How they are divided among calls makes no difference to the result.
pub struct Engine {
    driver: Driver<Vec<Value>>,
    warnings: Vec<Diagnostic>,
}

/// What has left the engine, in the order of the output.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    pub rows: Vec<Row>,
    pub records: Vec<Record>,
}

/// A row of the output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The declared id, or else the place in the input, from 1.
    pub id: String,
    /// Empty if no stream took it.
    pub stream: String,
    pub values: Vec<Value>,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    pub id: String,
    /// Counts all rows that the engine has given, from 1; none for a dropped tuple.
    pub row: Option<u64>,
    pub stream: String,
    pub rule: String,
    pub error: String,
    /// None for an error on the whole tuple.
    pub column: Option<String>,
    pub before: String,
    pub after: String,
    /// The key within which `id` counts, if the scenario declares both.
    pub key: Option<String>,
}

impl Engine {
    pub(super) fn new(driver: Driver<Vec<Value>>, warnings: Vec<Diagnostic>) -> Self {
        Self { driver, warnings }
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Pollutes the next rows. Delayed and held ones come from a later call, and with `order by time` all come from
    /// [`Engine::finish`]. If a value does not fit its column, none of the rows is taken.
    pub fn push(&mut self, rows: &[Vec<Value>]) -> Result<Output, Error> {
        Ok(output(self.driver.push(rows, |row, account, columns| Value::edited(rows[row].clone(), account, columns))?))
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Output {
        output(self.driver.finish())
    }
}

pub(super) fn output(Left { rows, records }: Left<Vec<Value>>) -> Output {
    Output { rows: rows.into_iter().map(|(id, stream, values)| Row { id, stream, values }).collect(), records }
}
