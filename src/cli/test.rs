//! `pol test`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Verdict, console};
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::ast::Test;
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::connector::{Staged, is_same_file};
use crate::jobs::scenario_tests;
use crate::jobs::scenario_tests::junit::{self, Case, Problem, Suite};
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol test
  pol test gaps.pol --update
  pol test scenarios --junit report.xml")]
pub struct Arguments {
    /// Scenarios, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    update: bool,
    /// Also write the results as JUnit XML, for a CI server
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let (mut suites, mut read) = (Vec::new(), Vec::new());
    for path in scenario_tests::scenarios_in(&arguments.paths)? {
        let cases = match Parsed::load(&path) {
            Ok(scenario) => {
                read.extend(scenario_tests::files_read(&scenario, &path));
                run_file(&scenario, &path, arguments.update)
            }
            Err(fault) => broken(&path, fault.into(), Vec::new()),
        };
        suites.push(Suite { path: path.display().to_string(), cases });
        read.push(path);
    }
    let cases = suites.iter().flat_map(|suite| &suite.cases);
    let failed = cases.clone().filter(|case| case.problem.is_some()).count();
    let passed = cases.count() - failed;
    if passed + failed == 0 {
        let fault = Fault::new("no test was found");
        console::say(&format!("{}\n", fault.help("add a block such as `test \"gaps\" { … }` to a .pol file")));
    }
    console::say(&format!("{passed} passed, {failed} failed\n"));
    arguments.junit.iter().try_for_each(|path| write_report(path, &suites, &read))?;
    Ok(if passed > 0 && failed == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn run_file(scenario: &Parsed, path: &Path, update: bool) -> Vec<Case> {
    let case = |test: &Test| {
        let (title, text) = (test.title.value.clone(), &scenario.modules.sources.get(test.title.span.file).text);
        let line = 1 + text[..test.title.span.start as usize].matches('\n').count();
        Case { title, line: Some(line), time: Duration::ZERO, problem: None }
    };
    if let Some(findings) = scenario_tests::common_faults(scenario) {
        return broken(path, findings.into(), scenario.modules.tests().map(case).collect());
    }
    let run = |test: &Test| {
        let start = Instant::now();
        let outcome = scenario_tests::run(scenario, path, test, update);
        let (time, note) = (start.elapsed(), outcome.note.map(|note| format!(" ({note})")).unwrap_or_default());
        tell(&format!("{}: {}{note}", path.display(), quote(&test.title.value)), &outcome.failures);
        Case { time, problem: Problem::of(&outcome.failures, outcome.is_error), ..case(test) }
    };
    scenario.modules.tests().map(run).collect()
}

/// Fails all tests of a file that is at fault as a whole, or else the file itself.
fn broken(path: &Path, failure: Failure, mut cases: Vec<Case>) -> Vec<Case> {
    let (name, failures) = (path.display().to_string(), [failure]);
    tell(&name, &failures);
    if cases.is_empty() {
        cases.push(Case { title: name, line: None, time: Duration::ZERO, problem: None });
    }
    let problem = Problem::of(&failures, true);
    cases.into_iter().map(|case| Case { problem: problem.clone(), ..case }).collect()
}

fn tell(label: &str, failures: &[Failure]) {
    console::say(&format!("{}  {label}\n", if failures.is_empty() { "ok    " } else { "FAILED" }));
    failures.iter().for_each(|failure| console::say_in_colour(&failure.render(console::has_colour())));
}

fn write_report(path: &Path, suites: &[Suite], read: &[PathBuf]) -> Result<(), Fault> {
    if scenario_tests::is_scenario(path) || read.iter().any(|read| is_same_file(read, path)) {
        let fault = Fault::new(format!("--junit would overwrite {}, a scenario or its data", path.display()));
        return Err(fault.help("name a file for the report, as in --junit report.xml").in_usage());
    }
    let folder = path.with_file_name("");
    fs::create_dir_all(&folder).map_err(|cause| Fault::io("create", &folder.display().to_string(), &cause))?;
    let mut staged = Staged::default();
    let mut outlet = staged.create(path)?;
    outlet.put(junit::report(suites).as_bytes())?;
    outlet.finish()?;
    staged.commit()
}
