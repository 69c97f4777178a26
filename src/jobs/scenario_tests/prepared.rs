//! The scenario's preparations, run on what its rules made of a test's data.

use std::cell::OnceCell;

use crate::compiler::program::recipe::{Preparation, StepKind};
use crate::compiler::scenario::Parsed;
use crate::io::connector::Origin;
use crate::io::format::Outlet;
use crate::jobs::clean;
use crate::jobs::pollute::Product;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, OnBadRow, Source};

pub struct Prepared<'a> {
    scenario: &'a Parsed,
    job: Job,
    pub preparations: Vec<Preparation>,
    /// Each runs when it is first asked for, as it need not fit the output of a test that is about the rules.
    outcomes: Vec<OnceCell<Result<Cleaned, Failure>>>,
}

/// What `pol clean` writes.
pub struct Cleaned {
    pub data: Vec<u8>,
    pub log: Vec<u8>,
    pub found: Vec<u8>,
    /// What `count` gives for each step.
    pub counts: Vec<u64>,
}

impl<'a> Prepared<'a> {
    pub fn new(scenario: &'a Parsed, job: &Job, polluted: &Product) -> Result<Self, Failure> {
        let source = Source::open(scenario, job)?;
        let output_kind = job.to.unwrap_or(source.kind);
        let preparations = scenario.check(source.environment(output_kind))?.0.preparations;
        let mut job = job.clone();
        if polluted.summary.outcome.is_changed() {
            let bytes = polluted.data.as_slice().into();
            job.inputs = vec![Origin::Memory { name: "the polluted data".to_owned(), bytes }];
            // Rules may cut lines on purpose.
            (job.from, job.on_bad_row) = (Some(output_kind), OnBadRow::Pass);
        }
        let outcomes = preparations.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { scenario, job, preparations, outcomes })
    }

    /// Nothing if it fails; [`Prepared::failure`] then tells why.
    pub fn get(&self, index: usize) -> Option<&Cleaned> {
        self.outcomes[index].get_or_init(|| self.clean(&self.preparations[index])).as_ref().ok()
    }

    pub fn failure(self) -> Option<Failure> {
        self.outcomes.into_iter().find_map(|outcome| outcome.into_inner()?.err())
    }

    fn clean(&self, preparation: &Preparation) -> Result<Cleaned, Failure> {
        let [data, log, found] = ["the output", "the log", "the findings"].map(Outlet::memory);
        let rows = Outlets { log: Some(log.0), ..Outlets::of(data.0) };
        let outlets = clean::Outlets { rows, found: Some(found.0), scores: None };
        let summary =
            clean::run(Source::open(self.scenario, &self.job)?, clean::Choices::of(preparation), outlets, &())?;
        let counts = preparation.steps.iter().zip(summary.flags_and_records());
        let counts = counts.map(|(step, (flags, records))| match step.kind {
            // It logs nothing, so a count of its records could never be anything but 0.
            StepKind::Detect { repair: None, .. } => flags,
            _ => records,
        });
        Ok(Cleaned { data: data.1.take(), log: log.1.take(), found: found.1.take(), counts: counts.collect() })
    }
}
