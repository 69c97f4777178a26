//! The episodes of a run on a table. Noting them slows every row that is in one, so they take a run of their own.

use super::{Table, TableJob};
use crate::compiler::scenario::on_deep_stack;
use crate::io::format::{Cancel, Collector, Outlet};
use crate::jobs::pollute;
use crate::pipeline::Source;
use crate::pipeline::sink::Outlets;
use crate::{Error, Scenario};

impl TableJob {
    /// With the summary as JSON, by which to tell that it was the same run.
    pub fn episodes(self, scenario: &Scenario, cancel: &Cancel) -> Result<(Table, String), Error> {
        let (input, episodes) = (self.input(cancel), Collector::new(cancel));
        let tables = on_deep_stack(|| {
            self.collect(input, |job, outlets, observer| {
                let outlets = Outlets { episodes: Some(Outlet::batches(&episodes)), ..outlets };
                Ok((pollute::run(Source::open(&scenario.0, job)?, outlets, observer)?.json(), Vec::new()))
            })
        })?;
        Ok((episodes.take(), tables.summary))
    }
}
