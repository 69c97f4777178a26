//! `pol check`.

use super::source::Source;
use super::{Verdict, console};
use crate::check::Environment;
use crate::run::{self, Failure};

#[derive(clap::Args)]
#[command(after_help = "\
Without an input, the schema gives the columns; without a schema too, their names and types go unchecked.

Examples:
  pol check gaps.pol weather.csv
  pol check -e 'missing on temp when chance(10%)' weather.csv")]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
}

pub fn run(Arguments { source }: &Arguments) -> Result<Verdict, Failure> {
    let (scenario, job) = (source.scenario()?, source.job());
    let warnings = match source.inputs() {
        [] => scenario.check(Environment { overrides: &job.overrides, ..Environment::default() })?.1,
        _ => run::check(&scenario, &job)?,
    };
    console::say(&warnings.render(console::has_colour()));
    let unchecked = source.inputs().is_empty() && scenario.declarations.schema.is_none();
    console::say(if unchecked { "no errors; name an input to check the columns too\n" } else { "no errors\n" });
    Ok(Verdict::Passed)
}
