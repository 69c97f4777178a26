//! `pol mutate`.

use std::path::PathBuf;

use super::claims::protect_from_stdout;
use super::trials::{self, Command, Flags, Progress};
use super::{Format, Verdict, console};
use crate::error::Blame;
use crate::jobs::mutate::{self, Request};
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol mutate data/*.csv --check 'python checks.py {dir}'
  pol mutate data/*.csv --check 'DATA={dir} dbt build' --columns amount
  pol mutate orders.parquet --check './checks {dir}' --faults incidents.pol --min 100%

The exit status is 3 if --min is not met, and else 0.")]
pub struct Arguments {
    /// The tables that the checks read, a file or a folder each. They are never changed
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// A line for `sh`, with {dir} for a folder that holds all inputs. It catches a fault by a status other than 0
    #[arg(long, value_name = "COMMAND")]
    check: String,
    /// The least share of the mutants that must be caught, as in 80%
    #[arg(long, value_name = "SHARE", value_parser = percent)]
    min: Option<f64>,
    /// What to print: tables, or one JSON object with every mutant
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    flags: Flags,
}

fn percent(text: &str) -> Result<f64, String> {
    let percent = text.strip_suffix('%').map_or_else(|| text.parse().map(|share: f64| 100.0 * share), str::parse);
    percent
        .ok()
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| "it needs a share, as in 80%".to_owned())
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let Arguments { inputs, flags, .. } = arguments;
    let origins = inputs.iter().map(|path| trials::origin(path)).collect::<Result<Vec<_>, _>>()?;
    let (chosen, command) = (flags.chosen()?, Command::on_folder(&arguments.check, inputs)?);
    protect_from_stdout(inputs.iter().chain(&flags.faults), Some(&chosen.scenario))?;
    super::signals::catch(&[]);
    let names: Vec<String> = origins.iter().map(|origin| origin.name()).collect();
    let request = Request { inputs: &origins, names: &names, faults: chosen.faults(), settings: flags.settings() };
    let report = mutate::run(&request, &command, &Progress::start())?;
    let printed = console::print(&match arguments.format {
        Format::Text => report.text(),
        Format::Json => report.json(),
    });
    // A reader that has seen enough must not turn a missed minimum into a pass.
    printed.or_else(|fault| if fault.blame == Blame::ClosedPipe { Ok(()) } else { Err(fault) })?;
    let Some(least) = arguments.min.filter(|least| 100.0 * report.share_caught() < least - 1e-9) else {
        return Ok(Verdict::Passed);
    };
    console::say(&format!("The checks caught less than {}% of the mutants.\n", (least * 1e6).round() / 1e6));
    Ok(Verdict::Found)
}
