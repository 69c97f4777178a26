//! A compiled scenario at work on a stream.

use super::driver::Driver;
use super::{Diagnostic, Error, Output, Value};

/// Takes a stream's rows in order. How they are divided among calls makes no difference to the result.
pub struct Engine {
    driver: Driver<Vec<Value>>,
    warnings: Vec<Diagnostic>,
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
        Ok(self.driver.push(rows.to_vec(), |row, diff, columns| Value::edited(row.to_vec(), diff, columns))?.into())
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Output {
        self.driver.finish().into()
    }
}
