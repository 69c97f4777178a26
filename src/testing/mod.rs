//! Running a scenario's `test` blocks.

mod discover;
mod snapshot;

pub use discover::scenarios_in;

use std::path::Path;

use self::snapshot::Snapshot;
use crate::check::{self, Counts, Environment, Expectation, Override, codes};
use crate::diagnostic::{Diagnostic, Sources};
use crate::io::{Kind, Origin, Tap};
use crate::plan;
use crate::run::{self, Failure, Job, Summary};
use crate::scenario::{Findings, Parsed};
use crate::syntax::ast::{self, Test, TestStep};

#[derive(Default)]
pub struct Outcome {
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    pub wrote_snapshot: bool,
}

/// Whether a file holds tests, or seems to: a test that could not be parsed must not go unnoticed.
pub fn has_tests(scenario: &Parsed) -> bool {
    let text = &scenario.modules.sources.get(Default::default()).text;
    let opens_test =
        |line: &str| line.split([' ', '\t', '"', '{', '\u{FEFF}']).find(|word| !word.is_empty()) == Some("test");
    scenario.modules.tests().next().is_some() || (scenario.is_malformed() && text.lines().any(opens_test))
}

/// The faults that keep all of a file's tests from running, whatever their data.
pub fn common_faults(scenario: &Parsed) -> Option<Findings> {
    let findings = scenario.check(Environment::default()).err()?;
    let is_in_a_test = |fault: &Diagnostic| codes::IN_TESTS.contains(&fault.code);
    (scenario.is_malformed() || findings.diagnostics.iter().any(is_in_a_test)).then_some(findings)
}

/// Runs one test of the scenario at `path`. With `update`, its snapshot is written in place of being compared.
pub fn run(scenario: &Parsed, path: &Path, test: &Test, update: bool) -> Outcome {
    attempt(scenario, path, test, update)
        .unwrap_or_else(|failure| Outcome { failures: vec![failure], wrote_snapshot: false })
}

fn attempt(scenario: &Parsed, path: &Path, test: &Test, update: bool) -> Result<Outcome, Failure> {
    let job = job(path, test)?;
    let product = run::in_memory(scenario, &job)?;
    let mut outcome = Outcome::default();
    for step in &test.steps {
        match &step.value {
            TestStep::Expect(written) => {
                outcome.failures.extend(expect(scenario, &job, written, &product.summary).err().map(Failure::from));
            }
            TestStep::Snapshot => {
                let snapshot = Snapshot::new(path, &test.title.value, &product);
                match if update { snapshot.update() } else { snapshot.compare().map(|()| false) } {
                    Ok(wrote) => outcome.wrote_snapshot = wrote,
                    Err(fault) => outcome.failures.push(fault.into()),
                }
            }
            _ => {}
        }
    }
    Ok(outcome)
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
        job.to = (!input.open(&Tap::default())?.kind.is_lines()).then_some(Kind::Csv);
    }
    Ok(job)
}

fn expect(scenario: &Parsed, job: &Job, written: &ast::Expr, summary: &Summary) -> Result<(), Findings> {
    let sources = &scenario.modules.sources;
    let findings = |diagnostics| Findings { diagnostics, sources: sources.clone() };
    let counts = Counts { rules_within: &summary.rules_within, records: Some(&summary.outcome.records) };
    let expectation = check::expectation(&scenario.modules, &scenario.declarations, &job.overrides, written, counts)
        .map_err(findings)?;
    // Constants need nothing of the program around them, so an empty one serves.
    let (empty, _) = Parsed::new(Path::new(""), "").check(Environment::default())?;
    if plan::always_holds(&empty, &expectation.condition) {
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
    format!("this does not hold{separator}{}", check::listing(facts, "and"))
}
