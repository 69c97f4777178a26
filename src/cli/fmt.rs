//! `pol fmt`.

use std::io;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use super::{Verdict, console};
use crate::compiler::diagnostic::Sources;
use crate::compiler::scenario::{self, Findings};
use crate::compiler::syntax;
use crate::error::Fault;
use crate::io::connector::Staged;
use crate::jobs::scenario_tests;
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
A file that does not parse is left as it is.

Examples:
  pol fmt gaps.pol
  pol fmt --check .
  cat gaps.pol | pol fmt -")]
pub struct Arguments {
    /// Scenarios, or folders to search for them. `-` formats standard input to standard output
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write nothing: show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

pub fn run(&Arguments { ref paths, check }: &Arguments) -> Result<Verdict, Failure> {
    if paths.iter().any(|path| path == Path::new("-")) {
        if paths.len() > 1 {
            return Err(Fault::new("`-` cannot be formatted together with other paths").in_usage().into());
        }
        super::claims::protect_from_stdout([], None)?;
        return standard_input(check);
    }
    let files = scenario_tests::scenarios_in(paths)?;
    super::claims::protect_from_stdout(&files, None)?;
    if files.is_empty() {
        return Err(Fault::new("no .pol file was found").into());
    }
    let (mut changed, mut failed) = (0, 0);
    for path in &files {
        match file(path, check) {
            Ok(differs) => changed += usize::from(differs),
            Err(failure) => {
                failed += 1;
                console::say_in_colour(&failure.render(console::has_colour()));
            }
        }
    }
    let done = if check { "to format" } else { "formatted" };
    let failures = if failed > 0 { format!(", {failed} failed") } else { String::new() };
    console::say(&format!("{changed} {done}, {} already in shape{failures}\n", files.len() - changed - failed));
    Ok(if failed > 0 || check && changed > 0 { Verdict::Failed } else { Verdict::Passed })
}

fn standard_input(check: bool) -> Result<Verdict, Failure> {
    const NAME: &str = "standard input";
    let text = scenario::read_text(NAME, io::stdin())?;
    let formatted = formatted(NAME, &text)?;
    if check {
        console::print(&difference(NAME, &text, &formatted))?;
    } else {
        console::print_verbatim(formatted.as_bytes())?;
    }
    Ok(if check && formatted != text { Verdict::Failed } else { Verdict::Passed })
}

/// Whether the file was out of shape.
fn file(path: &Path, check: bool) -> Result<bool, Failure> {
    let name = path.display().to_string();
    if !path.is_file() {
        let fault = Fault::new(format!("{name} is not a regular file"));
        return Err(fault.help("to format a pipe, give it to `pol fmt -`").into());
    }
    let (_, text) = scenario::read(path)?;
    let formatted = formatted(&name, &text)?;
    if formatted == text {
        return Ok(false);
    }
    if check {
        // The exit status must tell the truth even if nobody reads the whole difference.
        let _ = console::print(&difference(&name, &text, &formatted));
    } else {
        // By its true name, since a name such as `/dev/stdin` would be written to in place.
        let place = path.canonicalize().map_err(|cause| Fault::io("write", &name, &cause))?;
        let mut staged = Staged::default();
        let mut outlet = staged.create(&place)?;
        outlet.put(formatted.as_bytes())?;
        outlet.finish()?;
        staged.commit()?;
    }
    Ok(true)
}

fn formatted(name: &str, text: &str) -> Result<String, Failure> {
    syntax::format(text).ok_or_else(|| {
        let mut sources = Sources::default();
        let (_, diagnostics) = syntax::parse(text, sources.add(name, text));
        if !diagnostics.is_empty() {
            return Findings { diagnostics, sources }.into();
        }
        let fault = Fault::new(format!("{name} would not read the same once formatted"));
        fault.help("unless it is close to the limit of 4 MiB, this is a bug: please report it, with the file").into()
    })
}

fn difference(name: &str, text: &str, formatted: &str) -> String {
    TextDiff::from_lines(text, formatted).unified_diff().header(name, name).to_string()
}
