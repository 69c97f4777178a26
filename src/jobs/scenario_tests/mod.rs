//! Running a scenario's `test` blocks.
//!
//! A parsed scenario and one of its tests come in. The test's data is polluted in memory, and the expectations and
//! snapshots that failed go out.

mod discover;
pub mod junit;
mod measure;
mod prepared;
mod snapshot;
mod tables;

use std::path::{Path, PathBuf};

pub use discover::{is_scenario, scenarios_in};

use self::measure::{Measured, evaluate, is_true, measure};
use self::prepared::Prepared;
use self::snapshot::Snapshot;
use self::tables::Tables;
use super::pollute;
use crate::compiler::check::{
    self, Countable, Countables, Counts, Environment, Expectation, OF_INPUT, Override, codes,
};
use crate::compiler::diagnostic::{Diagnostic, Sources};
use crate::compiler::program::Expr;
use crate::compiler::scenario::{Findings, Parsed};
use crate::compiler::syntax::ast::{self, Test, TestStep};
use crate::compiler::syntax::text_source;
use crate::data::table::Type;
use crate::data::text::{listing, truncated};
use crate::data::time::Zone;
use crate::io::bytes::InputHandle;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::pipeline::{Failure, Job};

#[derive(Default)]
pub struct Outcome {
    /// Empty if the test passed.
    pub failures: Vec<Failure>,
    /// Whether it could not be run at all.
    pub is_error: bool,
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

/// The imports of the scenario at `path`, and the data of its tests.
pub fn files_read(scenario: &Parsed, path: &Path) -> Vec<PathBuf> {
    let data = scenario.modules.tests().flat_map(|test| &test.steps).filter_map(|step| match &step.value {
        TestStep::DataFile(name) => Some(path.with_file_name("").join(&name.value)),
        _ => None,
    });
    data.chain(scenario.modules.paths.iter().cloned()).collect()
}

/// Runs one test of the scenario at `path`. With `update`, its snapshot is written in place of being compared.
pub fn run(scenario: &Parsed, path: &Path, test: &Test, update: bool) -> Outcome {
    attempt(scenario, path, test, update).unwrap_or_else(|failure| Outcome {
        failures: vec![failure],
        is_error: true,
        note: None,
    })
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
    let counts = Counts { names: &names, of: Some(&count), preparations: &prepared.preparations, measured: &[] };
    let tables = Tables::new((scenario, &job), &product, &prepared, columns_in(test, counts));
    let mut outcome = Outcome::default();
    for step in &test.steps {
        match &step.value {
            TestStep::Expect(written) => {
                outcome.failures.extend(expect((scenario, &job), written, counts, &tables).err());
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
            TestStep::DataFile(name) => job.inputs = vec![Origin::at(&path.with_file_name("").join(&name.value))],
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

/// The columns that a test's expectations name.
fn columns_in(test: &Test, counts: Counts<'_>) -> Vec<String> {
    let written =
        test.steps.iter().filter_map(|step| if let TestStep::Expect(it) = &step.value { Some(it) } else { None });
    let aggregates = written.flat_map(|written| check::aggregates(written, counts.preparations));
    aggregates.flat_map(|it| it.names()).map(|name| name.trim_start_matches(OF_INPUT).trim().to_owned()).collect()
}

fn expect(
    (scenario, job): (&Parsed, &Job),
    written: &ast::Expr,
    counts: Counts<'_>,
    tables: &Tables<'_>,
) -> Result<(), Failure> {
    let sources = &scenario.modules.sources;
    let findings = |diagnostics| Findings { diagnostics, sources: sources.clone() };
    let aggregates = check::aggregates(written, counts.preparations);
    let measured: Vec<_> =
        aggregates.iter().map(|it| measure(it, tables, (scenario, job))).collect::<Result<_, _>>()?;
    let values: Vec<_> = measured.iter().map(|measured| measured.value.clone()).collect();
    let counts = Counts { measured: &values, ..counts };
    let expectation = check::expectation(&scenario.modules, &scenario.declarations, &job.overrides, written, counts)
        .map_err(findings)?;
    // Constants need nothing of the program around them but its zone, so an empty one serves.
    let (mut empty, _) = Parsed::new(Path::new(""), "").check(Environment::default())?;
    empty.zone = scenario.declarations.zone.clone();
    if is_true(&evaluate(&empty, &expectation.condition, 1, |_, _, _| None)?[0]) {
        return Ok(());
    }
    let message = unmet(&expectation, &measured, sources, &empty.zone);
    Err(findings(vec![Diagnostic::new(&codes::UNMET_EXPECTATION, written.span, message)]).into())
}

fn unmet(expectation: &Expectation, measured: &[Measured], sources: &Sources, zone: &Zone) -> String {
    let mut facts = Vec::new();
    for value in &expectation.facts {
        let exception = measured.iter().find(|it| it.value.span == value.span).and_then(|it| it.exception);
        let place = exception.map(|row| format!(", first in row {row}")).unwrap_or_default();
        let fact = format!("{} is {}{place}", sources.text(value.span), shown(value, zone));
        if !facts.contains(&fact) {
            facts.push(fact);
        }
    }
    let separator = if facts.is_empty() { "" } else { ": " };
    format!("this does not hold{separator}{}", listing(facts, "and"))
}

/// A constant as a scenario would write it.
fn shown(value: &Expr, zone: &Zone) -> String {
    match pollute::param(value, zone) {
        serde_json::Value::String(text) if value.ty == Type::Text => text_source(&truncated(&text, 60)),
        serde_json::Value::String(text) => text,
        other => other.to_string().trim_end_matches(".0").to_owned(),
    }
}
