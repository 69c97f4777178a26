//! `pol check`.

use serde_json::json;

use super::source::Source;
use super::{Format, Verdict, console};
use crate::check::Environment;
use crate::diagnostic;
use crate::run::{self, Failure};
use crate::scenario::{Findings, Parsed};

#[derive(clap::Args)]
#[command(after_help = "\
Without an input, the schema gives the columns; without a schema too, their names and types go unchecked.

Examples:
  pol check gaps.pol weather.csv
  pol check -e 'missing on temp when chance(10%)' weather.csv
  pol check gaps.pol --format json")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// How to print the diagnostics. JSON goes to standard output
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(Arguments { source, format }: &Arguments) -> Result<Verdict, Failure> {
    match format {
        Format::Text => as_text(source),
        Format::Json => as_json(source),
    }
}

fn warnings(scenario: &Parsed, source: &Source) -> Result<Findings, Failure> {
    let job = source.job();
    match source.inputs() {
        [] => Ok(scenario.check(Environment { overrides: &job.overrides, ..Environment::default() })?.1),
        _ => run::check(scenario, &job),
    }
}

fn as_text(source: &Source) -> Result<Verdict, Failure> {
    let scenario = source.scenario()?;
    console::say(&warnings(&scenario, source)?.render(console::has_colour()));
    let unchecked = source.inputs().is_empty() && scenario.declarations.schema.is_none();
    console::say(if unchecked { "no errors; name an input to check the columns too\n" } else { "no errors\n" });
    Ok(Verdict::Passed)
}

fn as_json(source: &Source) -> Result<Verdict, Failure> {
    let outcome = source.scenario().map_err(Failure::from).and_then(|scenario| warnings(&scenario, source));
    let verdict = if outcome.is_ok() { Verdict::Passed } else { Verdict::Failed };
    let diagnostics = match outcome {
        Err(failure) if super::is_in_usage(&failure) => return Err(failure),
        Ok(found) | Err(Failure::Scenario(found)) => diagnostic::json(&found.diagnostics, &found.sources),
        Err(Failure::Fault(fault)) => vec![diagnostic::fault_json(&fault)],
    };
    let printed = console::print(&format!("{:#}\n", json!({ "diagnostics": diagnostics })));
    // A reader that leaves early must not turn a failure into a success.
    if verdict == Verdict::Passed {
        printed?;
    }
    Ok(verdict)
}
