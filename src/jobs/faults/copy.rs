//! Polluted copies of one input, made in memory exactly as `pol run` would write them.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use foldhash::quality::FixedState;
use serde::Deserialize;

use crate::compiler::scenario::{Parsed, on_deep_stack};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::{Outlet, PackedFolder};
use crate::jobs::pollute::{self, Inspector};
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Compiled, Failure, Job, Source};

/// Below this size, most of a run is its start, so threads do better making a copy each.
const SMALL_INPUT: u64 = 4 << 20;

/// Tells copies apart.
pub type Digest = (usize, u64);

pub struct Polluted {
    pub scenario: String,
    /// Those of a file, or of a [`PackedFolder`].
    pub bytes: Vec<u8>,
    pub digest: Digest,
    /// How many records its log has.
    pub changes: u64,
}

/// One of the log.
#[derive(Deserialize)]
pub struct Record {
    pub id: serde_json::Value,
    pub error: String,
    pub column: String,
    pub after: String,
}

pub struct Polluter {
    job: Job,
    /// That of a copy without changes.
    pub clean: Digest,
    pub rows: usize,
}

fn parse(scenario: &str) -> Parsed {
    Parsed::new(Path::new("found.pol"), scenario)
}

fn digest(bytes: &[u8]) -> Digest {
    (bytes.len(), FixedState::default().hash_one(bytes))
}

impl Polluter {
    /// Fails if the input cannot be read as `declarations` say.
    pub fn new(input: &Origin, declarations: &str) -> Result<Self, Failure> {
        let mut job = Job::on(vec![input.clone()]);
        job.threads = if input.size() < Some(SMALL_INPUT) { 1 } else { job.threads };
        let mut polluter = Self { job, clean: (0, 0), rows: 0 };
        let (bytes, outcome) = polluter.run(&parse(declarations), None)?;
        if outcome.rows_in == 0 {
            return Err(Fault::new(format!("{} has no rows to put faults into", input.name())).into());
        }
        if outcome.rows_in >= super::Row::MAX.into() {
            return Err(Fault::new(format!("{} has over 4 billion rows", input.name())).help("use a sample").into());
        }
        (polluter.clean, polluter.rows) = (digest(&bytes), outcome.rows_in as usize);
        Ok(polluter)
    }

    pub fn copy(&self, scenario: String) -> Result<Polluted, Failure> {
        let (bytes, outcome) = on_deep_stack(|| self.run(&parse(&scenario), None))?;
        // A typed file may be written in other bytes as soon as a rule could have changed it.
        let is_changed = outcome.is_changed() || outcome.rows_out != outcome.rows_in;
        let digest = if is_changed { digest(&bytes) } else { self.clean };
        Ok(Polluted { scenario, bytes, digest, changes: outcome.records.iter().sum() })
    }

    pub fn log(&self, scenario: &str) -> Result<Vec<Record>, Failure> {
        let (log, captured) = Outlet::memory("log.jsonl");
        on_deep_stack(|| self.run(&parse(scenario), Some(log)))?;
        let log = captured.take();
        let records = serde_json::Deserializer::from_slice(&log).into_iter();
        Ok(records.map(|record| record.expect("the log is JSON")).collect())
    }

    /// Shows each batch of a run to the inspector that `start` makes.
    pub fn inspect<I: Inspector>(&self, scenario: &str, start: impl FnOnce(&Compiled) -> I) -> Result<I, Failure> {
        let scenario = parse(scenario);
        let (source, outlets) = (Source::open(&scenario, &self.job)?, Outlets::of(Outlet::memory("").0));
        let compiled = pollute::compile(&source, &outlets, true, &())?;
        let mut inspector = start(&compiled);
        pollute::execute(source, &compiled, outlets, Some(&mut inspector), &())?;
        Ok(inspector)
    }

    fn run(&self, scenario: &Parsed, log: Option<Outlet>) -> Result<(Vec<u8>, pollute::Outcome), Failure> {
        let (captured, folder) = (Outlet::memory("").1, Arc::new(PackedFolder::default()));
        let is_folder = matches!(self.job.inputs[0], Origin::Folder(_));
        let data = if is_folder {
            Outlet::of_folder("the copy".to_owned(), folder.clone())
        } else {
            // The input's name gives the copy its format and its compression.
            Outlet::new(&self.job.inputs[0].name(), Box::new(captured.clone()))?
        };
        let summary = pollute::run(Source::open(scenario, &self.job)?, Outlets { log, ..Outlets::of(data) }, &())?;
        Ok((if is_folder { folder.take() } else { captured.take() }, summary.outcome))
    }
}
