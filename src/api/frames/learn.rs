//! `pol learn` on record batches in memory.

use super::Table;
use crate::io::connector::Origin;
use crate::io::format::{Batches, Cancel};
use crate::jobs::learn::{self, Request};
use crate::pipeline::Job;
use crate::report::learned_page;
use crate::{Error, Scenario};

pub struct LearnJob {
    pub dirty: Table,
    pub clean: Option<Table>,
    pub arrival: Option<String>,
    pub wants_page: bool,
}

impl LearnJob {
    /// Gives the scenario's text, and the page if it is wanted. The thread needs a stack of
    /// [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn run(self, declared: Option<&Scenario>, cancel: &Cancel) -> Result<(String, Option<String>), Error> {
        let job = |(schema, batches): Table| {
            let input = Batches::new(schema, batches, cancel);
            Job::on(vec![Origin::Batches(input)])
        };
        let (dirty, clean) = (job(self.dirty), self.clean.map(job));
        let request = Request {
            scenario: declared.map(|scenario| &scenario.0),
            clean: clean.as_ref(),
            arrival: self.arrival.as_deref(),
            wants_comparisons: self.wants_page,
        };
        let learned = learn::run(&dirty, &request, &())?;
        let page = self.wants_page.then(|| learned_page(&learned));
        Ok((learned.scenario, page))
    }
}
