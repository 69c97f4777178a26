//! `pol clean` on record batches in memory.

use super::{Table, TableJob, Tables};
use crate::io::format::{Cancel, Collector, Outlet};
use crate::jobs::clean::{self, Outlets};
use crate::pipeline::Source;
use crate::{Error, Scenario};

impl TableJob {
    /// Also gives what was flagged. The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn clean(self, scenario: &Scenario, cancel: &Cancel) -> Result<(Tables, Table), Error> {
        let (choice, found) = (self.options.preparation.clone(), Collector::new(cancel));
        let input = self.input(cancel);
        let tables = self.collect(input, |job, rows, observer| {
            let outlets = Outlets { rows, found: Some(Outlet::batches(&found)), scores: None };
            let choices = clean::Choices { preparation: choice.as_deref(), across_keys: false };
            let summary = clean::run(Source::open(&scenario.0, job)?, choices, outlets, observer)?;
            Ok((summary.json(), summary.warnings))
        })?;
        Ok((tables, found.take()))
    }
}
