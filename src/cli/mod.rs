//! The `pol` program. Arguments come in, and a job's outputs, messages and an exit status go out.

mod check;
mod claims;
mod clean;
mod clock;
mod completions;
mod console;
mod dashboard;
mod doc;
mod experiment;
mod explain;
mod fmt;
mod init;
mod inputs;
mod kafka;
mod learn;
mod link;
mod lsp;
mod mutate;
mod preview;
mod process;
mod profile;
mod run;
mod score;
mod search;
mod shell;
mod signals;
mod suggest;
mod sweep;
mod test;
#[cfg(test)]
mod tests;
mod trials;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::compiler::check::codes;
use crate::compiler::scenario::on_deep_stack;
use crate::error::{Blame, Fault};
use crate::io::connector::Staged;
use crate::pipeline::Failure;

/// Pollutes data streams with errors that are repeatable and exactly known.
#[derive(Parser)]
#[command(name = "pol", bin_name = "pol", version)]
#[command(after_help = "\
Examples:
  pol run -e 'missing on temp when chance(10%)' weather.csv -o dirty.csv --log log.csv
  pol check gaps.pol weather.csv
  pol doc noise

`pol help COMMAND` shows a command's flags and more examples.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Pollute a file or a stream by a scenario
    Run(Box<run::Arguments>),
    /// Show a run's report in a browser, and redraw it whenever the scenario is saved
    Preview(preview::Arguments),
    /// Report every fault of a scenario without running it
    Check(check::Arguments),
    /// Read an input and print a first scenario for it
    Init(init::Arguments),
    /// Write the scenario that would make an input's faults
    Learn(learn::Arguments),
    /// Run the `test` blocks of scenarios
    Test(test::Arguments),
    /// Put scenarios into the one layout
    Fmt(fmt::Arguments),
    /// Show a scenario's rules, the state they keep, and how the work can be divided
    Explain(explain::Arguments),
    /// Describe a built-in, a library or a diagnostic, with an example
    Doc(doc::Arguments),
    /// Grade a detector's findings against a log
    Score(score::Arguments),
    /// Find the smallest fault in an input that breaks your program
    Search(Box<search::Arguments>),
    /// Find the faults that your data checks miss
    Mutate(Box<mutate::Arguments>),
    /// Measure the columns and the quality of a file or a stream
    Profile(Box<profile::Arguments>),
    /// Repair a file or a stream by the steps of a `prepare` block
    Clean(Box<clean::Arguments>),
    /// Find out which preparation helps a model, on polluted copies of an input
    Experiment(Box<experiment::Arguments>),
    /// Suggest how to prepare an input for a model, with the evidence
    Suggest(suggest::Arguments),
    /// Print a script that lets a shell complete commands and flags
    Completions(completions::Arguments),
    /// Serve an editor as its language server
    Lsp(lsp::Arguments),
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// What a command that ran to its end has to say through its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    /// It has printed why.
    Failed,
    /// It has found a fault in the user's data, program or checks, which is none of its own.
    Found,
}

pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    ExitCode::from(exit_status(arguments))
}

/// Runs the program, which is also a script of the Python package.
pub fn exit_status(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    std::panic::set_hook(Box::new(|panic| {
        if crate::io::bytes::expects_panic() {
            return;
        }
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line())).unwrap_or_default();
        console::say(&format!(
            "error: pol has a bug{place}\n help: please report it, with the scenario and a few rows of the input\n"
        ));
    }));
    std::panic::catch_unwind(|| on_deep_stack(|| status(cli.command.run()))).unwrap_or(1)
}

impl Command {
    fn run(self) -> Result<Verdict, Failure> {
        match self {
            Command::Run(arguments) => run::run(&arguments)?,
            Command::Preview(arguments) => preview::run(&arguments)?,
            Command::Check(arguments) => return check::run(&arguments),
            Command::Init(arguments) => init::run(&arguments)?,
            Command::Learn(arguments) => learn::run(&arguments)?,
            Command::Test(arguments) => return test::run(&arguments),
            Command::Fmt(arguments) => return fmt::run(&arguments),
            Command::Explain(arguments) => explain::run(&arguments)?,
            Command::Doc(arguments) => doc::run(&arguments)?,
            Command::Score(arguments) => score::run(&arguments)?,
            Command::Search(arguments) => return search::run(&arguments),
            Command::Mutate(arguments) => return mutate::run(&arguments),
            Command::Profile(arguments) => return profile::run(&arguments),
            Command::Clean(arguments) => clean::run(&arguments)?,
            Command::Experiment(arguments) => experiment::run(&arguments)?,
            Command::Suggest(arguments) => suggest::run(&arguments)?,
            Command::Completions(arguments) => completions::run(&arguments)?,
            Command::Lsp(_) => lsp::run()?,
        }
        Ok(Verdict::Passed)
    }
}

fn status(outcome: Result<Verdict, Failure>) -> u8 {
    let failure = match outcome {
        Ok(Verdict::Passed) => return 0,
        Ok(Verdict::Failed) => return 1,
        Ok(Verdict::Found) => return 3,
        Err(_) if crate::io::bytes::was_aborted() => return signals::INTERRUPTED,
        Err(Failure::Fault(fault)) if fault.blame == Blame::ClosedPipe => match Staged::stale_file() {
            None => return 0,
            Some(stale) => {
                let message = format!("{}, so {} is still that of an earlier run", fault.message, stale.display());
                Fault::new(message).help("read the output to its end, or write it to a file").into()
            }
        },
        Err(failure) => failure,
    };
    console::say_in_colour(&failure.render(console::has_colour()));
    if is_in_usage(&failure) { 2 } else { 1 }
}

fn is_in_usage(failure: &Failure) -> bool {
    match failure {
        Failure::Fault(fault) => fault.blame == Blame::Usage,
        Failure::Scenario(findings) => findings.diagnostics.iter().all(|fault| fault.code == &codes::BAD_OVERRIDE),
    }
}
