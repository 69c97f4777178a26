//! Running a scenario's `test` blocks.
//!
//! A parsed scenario and one of its tests come in. The test's data is polluted in memory, and the expectations and
//! snapshots that failed go out.

mod discover;
mod prepared;
mod snapshot;

use std::path::Path;

pub use discover::{is_scenario, scenarios_in};

use self::prepared::Prepared;
use self::snapshot::Snapshot;
use super::pollute;
use crate::compiler::check::{self, Countable, Countables, Counts, Environment, Expectation, Override, codes};
use crate::compiler::diagnostic::{Diagnostic, Sources};
use crate::compiler::planner;
use crate::compiler::scenario::{Findings, Parsed};
use crate::compiler::syntax::ast::{self, Test, TestStep};
use crate::data::text::listing;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::pipeline::{Failure, Job};

#[derive(Default)]
pub struct Outcome {
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    /// What there is to say of its snapshot.
    pub note: Option<&'static str>,
}

/// The faults that fail a file as a whole. Any other is left to its tests, which see it with their data.
pub fn common_faults(scenario: &Parsed) -> Option<Findings> {
    let findings = scenario.check(Environment::default()).err()?;
    let is_in_a_test = |fault: &Diagnostic| codes::IN_TESTS.contains(&fault.code);
    let has_tests = scenario.modules.tests().next().is_some();
    (!has_tests || scenario.is_malformed() || findings.diagnostics.iter().any(is_in_a_test)).then_some(findings)
}

/// Runs one test of the scenario at `path`. With `update`, its snapshot is written in place of being compared.
pub fn run(scenario: &Parsed, path: &Path, test: &Test, update: bool) -> Outcome {
    attempt(scenario, path, test, update).unwrap_or_else(|failure| Outcome { failures: vec![failure], note: None })
}

fn attempt(scenario: &Parsed, path: &Path, test: &Test, update: bool) -> Result<Outcome, Failure> {
    let job = job(path, test)?;
    let product = pollute::in_memory(scenario, &job)?;
    let prepared = Prepared::new(scenario, &job, &product)?;
    let records = &product.summary.outcome.records;
    let names = Countables::new(records.len(), &product.summary.rules_within, &prepared.preparations);
    let count = |counted: &Countable| match counted {
        Countable::Rules(rules) => records[rules.clone()].iter().sum(),
        Countable::Steps { preparation, steps } => {
            prepared.get(*preparation).map_or(0, |cleaned| cleaned.counts[steps.clone()].iter().sum())
        }
    };
    let counts = Counts { names: &names, of: Some(&count) };
    let mut outcome = Outcome::default();
    for step in &test.steps {
        match &step.value {
            TestStep::Expect(written) => {
                outcome.failures.extend(expect(scenario, &job, written, counts).err().map(Failure::from));
            }
            TestStep::Snapshot => {
                let snapshot = Snapshot::new(path, &test.title.value, &product, &prepared);
                match if update { snapshot.update() } else { snapshot.compare() } {
                    Ok(note) => outcome.note = note,
                    Err(fault) => outcome.failures.push(fault.into()),
                }
            }
            _ => {}
        }
    }
    // What followed from a preparation that failed is not worth telling.
    prepared.failure().map_or(Ok(outcome), Err)
}

fn job(path: &Path, test: &Test) -> Result<Job, Failure> {
    let mut job = Job::on(Vec::new());
    for step in &test.steps {
        match &step.value {
            TestStep::DataFile(name) => job.inputs = vec![Origin::Path(path.with_file_name("").join(&name.value))],
            TestStep::DataInline(text) => {
                job.inputs =
                    vec![Origin::Memory { name: "inline data".to_owned(), bytes: text.value.as_bytes().into() }];
            }
            TestStep::Seed(seed) => job.seed = Some(*seed),
            TestStep::Set { param, value } => {
                job.overrides.push(Override::Written { name: param.clone(), value: value.clone() });
            }
            TestStep::Expect(_) | TestStep::Snapshot => {}
        }
    }
    // A snapshot is text, whatever the data's format.
    for input in &job.inputs {
        input.find()?;
        job.to = (!input.open(&InputHandle::default())?.kind.is_lines()).then_some(Kind::Csv);
    }
    Ok(job)
}

fn expect(scenario: &Parsed, job: &Job, written: &ast::Expr, counts: Counts<'_>) -> Result<(), Findings> {
    let sources = &scenario.modules.sources;
    let findings = |diagnostics| Findings { diagnostics, sources: sources.clone() };
    let expectation = check::expectation(&scenario.modules, &scenario.declarations, &job.overrides, written, counts)
        .map_err(findings)?;
    // Constants need nothing of the program around them, so an empty one serves.
    let (empty, _) = Parsed::new(Path::new(""), "").check(Environment::default())?;
    if planner::always_holds(&empty, &expectation.condition) {
        return Ok(());
    }
    Err(findings(vec![Diagnostic::new(&codes::UNMET_EXPECTATION, written.span, unmet(&expectation, sources))]))
}

fn unmet(expectation: &Expectation, sources: &Sources) -> String {
    let mut facts = Vec::new();
    for &(span, count) in &expectation.counts {
        let fact = format!("{} is {count}", sources.text(span));
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    let separator = if facts.is_empty() { "" } else { ": " };
    format!("this does not hold{separator}{}", listing(facts, "and"))
}
