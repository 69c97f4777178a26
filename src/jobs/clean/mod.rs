//! `pol clean`: takes an input through a preparation, and out through the writers of a run.
//!
//! The steps work on rows of their own, which may wait for long. The chunk that a row came in waits with it, and when
//! the row leaves, its notes become events on that chunk. From there on it is like a tuple that rules have polluted.

mod found;
mod journal;
mod picks;
mod pipeline;
mod scores;
mod scribe;
mod setup;
mod shelf;
mod summary;
pub mod topic;

pub use found::flagged;
pub use journal::Journal;
pub use scribe::Scribe;
pub use setup::Setup;
pub use shelf::Load;
pub use summary::{Summary, Tally};

use super::pollute::{Failure, Job, Observer};
use crate::compiler::scenario::Parsed;
use crate::io::format::{Outlet, Reader};
use crate::pipeline::{Stream, WithReader, with_reader};

pub struct Outlets {
    /// The output, the log and the mask.
    pub rows: super::pollute::Outlets,
    pub found: Option<Outlet>,
    pub scores: Option<Outlet>,
}

/// `choice` names the preparation, which need not be done if there is only one.
pub fn clean(
    scenario: &Parsed,
    job: &Job,
    choice: Option<&str>,
    outlets: Outlets,
    observer: &dyn Observer,
) -> Result<Summary, Failure> {
    with_reader(scenario, job, Clean { choice, outlets, observer })
}

struct Clean<'a> {
    choice: Option<&'a str>,
    outlets: Outlets,
    observer: &'a dyn Observer,
}

impl WithReader for Clean<'_> {
    type Output = Summary;

    fn with<R: Reader>(self, stream: Stream<'_, R>) -> Result<Summary, Failure> {
        let setup = Setup::new(stream.scenario, stream.job, self.choice, stream.reader.columns(), self.observer)?;
        Ok(pipeline::clean(stream, &setup, self.outlets, self.observer)?)
    }
}
