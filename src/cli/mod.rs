//! The `pol` program: a thin shell over the library.

mod check;
mod completions;
mod console;
mod doc;
mod fmt;
mod init;
mod live;
mod run;
mod score;
mod source;
mod sweep;
mod test;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::check::codes;
use crate::fault::Blame;
use crate::run::Failure;

/// Pollutes data streams with errors that are repeatable and exactly known.
#[derive(Parser)]
#[command(name = "pol", bin_name = "pol", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Pollute a file or a stream by a scenario
    Run(Box<run::Arguments>),
    /// Report every fault of a scenario without running it
    Check(check::Arguments),
    /// Read an input and print a first scenario for it
    Init(init::Arguments),
    /// Run the `test` blocks of scenarios
    Test(test::Arguments),
    /// Put scenarios into the one layout
    Fmt(fmt::Arguments),
    /// Describe a built-in, a library or a diagnostic, with an example
    Doc(doc::Arguments),
    /// Grade a detector's findings against a log
    Score(score::Arguments),
    /// Print a script that lets a shell complete commands and flags
    Completions(completions::Arguments),
}

/// What a command that ran to its end has to say through its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    /// It has printed why.
    Failed,
}

pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return ExitCode::from(usage.exit_code() as u8);
        }
    };
    std::panic::set_hook(Box::new(|panic| {
        if crate::io::arrow::expects_panic() {
            return;
        }
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line())).unwrap_or_default();
        console::say(&format!(
            "error: pol has a bug{place}\n help: please report it, with the scenario and a few rows of the input\n"
        ));
    }));
    let thread = std::thread::Builder::new().stack_size(crate::scenario::STACK).spawn(|| status(cli.command.run()));
    ExitCode::from(thread.ok().and_then(|thread| thread.join().ok()).unwrap_or(1))
}

impl Command {
    fn run(self) -> Result<Verdict, Failure> {
        match self {
            Command::Run(arguments) => run::run(&arguments),
            Command::Check(arguments) => check::run(&arguments),
            Command::Init(arguments) => init::run(&arguments),
            Command::Test(arguments) => test::run(&arguments),
            Command::Fmt(arguments) => fmt::run(&arguments),
            Command::Doc(arguments) => doc::run(&arguments),
            Command::Score(arguments) => score::run(&arguments),
            Command::Completions(arguments) => completions::run(&arguments),
        }
    }
}

fn status(outcome: Result<Verdict, Failure>) -> u8 {
    let failure = match outcome {
        Ok(verdict) => return u8::from(verdict == Verdict::Failed),
        Err(Failure::Fault(fault)) if fault.blame == Blame::ClosedPipe => return 0,
        Err(_) if crate::io::was_aborted() => return console::INTERRUPTED,
        Err(failure) => failure,
    };
    console::say(&failure.render(console::has_colour()));
    match failure {
        Failure::Fault(fault) if fault.blame == Blame::Usage => 2,
        Failure::Scenario(findings) if findings.diagnostics.iter().all(|fault| fault.code == &codes::BAD_OVERRIDE) => 2,
        _ => 1,
    }
}
