//! `pol check`.

use serde_json::json;

use super::inputs::Inputs;
use super::kafka::Connecting;
use super::link::Link;
use super::{Format, Verdict, console};
use crate::compiler::check::Environment;
use crate::compiler::diagnostic;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::text::harmless;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::pipeline::{Failure, Source};

#[derive(clap::Args)]
#[command(
    override_usage = "pol check [OPTIONS] SCENARIO... [INPUT]...\n       pol check [OPTIONS] -e RULES [INPUT]...",
    mut_arg("paths", |paths| paths.help("A scenario, more `.pol` files or folders of them, and the inputs")),
    after_help = "\
Without an input, the schema gives the columns; without a schema too, their names and types go unchecked.

Examples:
  pol check gaps.pol weather.csv
  pol check -e 'missing on temp when chance(10%)' weather.csv
  pol check scenarios/ drift.pol
  pol check gaps.pol --format json"
)]
pub struct Arguments {
    #[command(flatten)]
    source: Inputs,
    /// How to print the diagnostics. JSON goes to standard output
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten, next_help_heading = "Kafka (the input may be kafka://HOST:PORT/TOPIC)")]
    kafka: Connecting,
}

pub fn run(Arguments { source, format, kafka }: &Arguments) -> Result<Verdict, Failure> {
    let sources = source.for_each_scenario()?;
    let is_pipe = |input: &Origin| input.find().is_ok() && input.size().is_none();
    if sources.len() > 1 && !sources[0].inputs().is_empty() && sources[0].job().inputs.iter().any(is_pipe) {
        let fault = Fault::new("a pipe can be read once, and there are several scenarios to check against it");
        return Err(fault.help("save its first rows to a file").in_usage().into());
    }
    match (format, &sources[..]) {
        (Format::Text, [only]) => {
            console::say_in_colour(&report_on(only, kafka, "")?);
            Ok(Verdict::Passed)
        }
        (Format::Text, several) => as_text(several, kafka),
        (Format::Json, any) => as_json(any, kafka),
    }
}

fn warnings(scenario: &Parsed, source: &Inputs, kafka: &Connecting) -> Result<Findings, Failure> {
    let job = source.job();
    if source.inputs().is_empty() {
        return Ok(scenario.check(Environment { overrides: &job.overrides, ..Environment::default() })?.1);
    }
    let input = Link::sampled((scenario, &job), kafka)?;
    let (_, findings) = scenario.check(input.environment(job.to.unwrap_or(input.kind)))?;
    if job.inputs.len() > 1 && job.inputs.iter().all(|input| input.size().is_some()) {
        // This shows whether the later inputs fit the first.
        Source::open(scenario, &job)?.count_rows()?;
    }
    Ok(findings)
}

/// The warnings of a scenario without errors, and a line that says so after `label`.
fn report_on(source: &Inputs, kafka: &Connecting, label: &str) -> Result<String, Failure> {
    let scenario = source.scenario()?;
    let warnings = warnings(&scenario, source, kafka)?.render(console::has_colour());
    let unchecked = source.inputs().is_empty() && scenario.declarations.schema.is_none();
    let advice = if unchecked { "; name an input to check the columns too" } else { "" };
    Ok(format!("{warnings}{label}no errors{advice}\n"))
}

fn as_text(sources: &[Inputs], kafka: &Connecting) -> Result<Verdict, Failure> {
    let mut failed = 0;
    for source in sources {
        let label = format!("{}: ", harmless(&source.paths()[0].to_string_lossy(), usize::MAX));
        match report_on(source, kafka, &label) {
            Ok(report) => console::say_in_colour(&report),
            Err(failure) if super::is_in_usage(&failure) => return Err(failure),
            Err(failure) => {
                failed += 1;
                console::say_in_colour(&format!("{}{label}FAILED\n", failure.render(console::has_colour())));
            }
        }
    }
    console::say(&format!("{} passed, {failed} failed\n", sources.len() - failed));
    Ok(if failed == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn as_json(sources: &[Inputs], kafka: &Connecting) -> Result<Verdict, Failure> {
    let (mut diagnostics, mut verdict) = (Vec::new(), Verdict::Passed);
    for source in sources {
        let scenario = source.scenario();
        super::claims::protect_from_stdout(source.paths(), scenario.as_ref().ok())?;
        let outcome = scenario.map_err(Failure::from).and_then(|scenario| warnings(&scenario, source, kafka));
        if outcome.is_err() {
            verdict = Verdict::Failed;
        }
        diagnostics.extend(match outcome {
            Err(failure) if super::is_in_usage(&failure) => return Err(failure),
            Ok(found) | Err(Failure::Scenario(found)) => diagnostic::json(&found.diagnostics, &found.sources),
            Err(Failure::Fault(fault)) => vec![diagnostic::fault_json(&fault)],
        });
    }
    let printed = console::print(&format!("{:#}\n", json!({ "diagnostics": diagnostics })));
    // A reader that leaves early must not turn a failure into a success.
    if verdict == Verdict::Passed {
        printed?;
    }
    Ok(verdict)
}
