//! `pol clean` on record batches in memory.

use super::{Table, TableJob, Tables};
use crate::io::format::Outlet;
use crate::io::format::arrow::{Cancel, Collector};
use crate::jobs::clean::{self, Outlets};
use crate::{Error, Scenario};

impl TableJob {
    /// Also gives what was flagged. The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn clean(self, scenario: &Scenario, cancel: &Cancel) -> Result<(Tables, Table), Error> {
        let (choice, found) = (self.options.preparation.clone(), Collector::new(cancel));
        let tables = self.collect(cancel, |job, rows, observer| {
            let outlets = Outlets { rows, found: Some(Outlet::batches(&found)), scores: None };
            let summary = clean::clean(&scenario.0, job, choice.as_deref(), outlets, observer)?;
            Ok((summary.json(), summary.warnings))
        })?;
        Ok((tables, found.take()))
    }
}
