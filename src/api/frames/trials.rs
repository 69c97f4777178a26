//! `pol search` and `pol mutate` on record batches in memory, for a function that the caller runs.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::json;

use super::Table;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::{Batches, Cancel};
use crate::jobs::faults::{Ending, Faults, Outcome, Polluted, Program, Settings, Watcher};
use crate::jobs::{mutate, search};
use crate::pipeline::lock;
use crate::{Error, Scenario};

pub use crate::jobs::faults::Filter;
pub use crate::jobs::search::{Goal, LEAST_RUNS};

/// What the function did.
pub enum Reply {
    /// Equal results are equal texts, and a score is its number.
    Returned(String),
    /// With the traceback.
    Raised(String),
    TimedOut,
}

/// Calls the function on the tables, of which the one with this index may first be polluted by a scenario. Nothing ends
/// the work.
pub type Function<'a> = &'a (dyn Fn(Option<(usize, &str)>) -> Option<Reply> + Sync);

pub struct TrialJob<'a> {
    /// Each with its name.
    pub tables: Vec<(String, Table)>,
    pub faults: Option<&'a Scenario>,
    /// These two count without `faults`.
    pub declared: String,
    pub filter: Filter,
    pub seed: Option<u64>,
}

struct Caller<'a> {
    function: Function<'a>,
    warnings: Mutex<Vec<String>>,
}

impl Program for Caller<'_> {
    fn noun(&self) -> &'static str {
        "the function"
    }

    fn call(&self, copy: Option<(usize, &Polluted)>, _: Option<Duration>) -> Result<Outcome, Fault> {
        let reply = (self.function)(copy.map(|(at, copy)| (at, copy.scenario.as_str())));
        let (ending, stdout, stderr) = match reply.ok_or_else(|| Fault::new("interrupted"))? {
            Reply::Returned(result) => (Ending::Passed, result, String::new()),
            Reply::Raised(traceback) => (Ending::Failed("it raised".to_owned()), String::new(), traceback),
            Reply::TimedOut => (Ending::Hung("it timed out".to_owned()), String::new(), String::new()),
        };
        Ok(Outcome { ending, stdout: stdout.into(), stderr: stderr.into(), ..Outcome::default() })
    }
}

impl Watcher for Caller<'_> {
    fn diagnostic(&self, rendered: &str) {
        lock(&self.warnings).push(rendered.to_owned());
    }
}

/// Both give JSON. The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
impl TrialJob<'_> {
    pub fn search(&self, goal: Goal, runs: usize, function: Function<'_>) -> Result<String, Error> {
        let (declared, caller) = (self.declared(), Caller { function, warnings: Mutex::default() });
        let (input, faults) = (&self.origins()[0], self.faults(&declared));
        let report =
            search::run(&search::Request { input, faults, goal, runs, settings: self.settings() }, &caller, &caller)?;
        let finding = report.finding.map(|finding| {
            json!({
                "sentence": finding.sentence,
                "scenario": finding.scenario,
                "rules": finding.rules,
                "changes": finding.changes,
                "traceback": String::from_utf8_lossy(&finding.outcome.stderr),
                "is_shrunk": finding.is_shrunk,
                "runs": report.calls,
            })
        });
        let warnings = [lock(&caller.warnings).clone(), report.warnings].concat();
        Ok(json!({ "finding": finding, "warnings": warnings }).to_string())
    }

    /// Also gives the report as text.
    pub fn mutate(&self, function: Function<'_>) -> Result<(String, String), Error> {
        let (declared, caller) = (self.declared(), Caller { function, warnings: Mutex::default() });
        let (inputs, names) = (&self.origins(), &self.tables.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>());
        let request = mutate::Request { inputs, names, faults: self.faults(&declared), settings: self.settings() };
        let report = mutate::run(&request, &caller, &caller)?;
        Ok((report.json(), report.text()))
    }

    fn origins(&self) -> Vec<Origin> {
        let origin = |(_, (schema, batches)): &(String, Table)| {
            Origin::Batches(Batches::new(schema.clone(), batches.clone(), &Cancel::default()))
        };
        self.tables.iter().map(origin).collect()
    }

    fn declared(&self) -> Parsed {
        Parsed::new("<declarations>".as_ref(), &self.declared)
    }

    fn faults<'a>(&'a self, declared: &'a Parsed) -> Faults<'a> {
        self.faults.map_or(Faults::Catalogue { declared, filter: &self.filter }, |own| Faults::Own(&own.0))
    }

    /// Few functions can run beside themselves.
    fn settings(&self) -> Settings {
        Settings { seed: self.seed, jobs: 1, timeout: None }
    }
}
