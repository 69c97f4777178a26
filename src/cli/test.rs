//! `pol test`.

use std::path::{Path, PathBuf};

use super::{Verdict, console};
use crate::compiler::scenario::Parsed;
use crate::data::text::quote;
use crate::error::Fault;
use crate::jobs::scenario_tests;
use crate::pipeline::Failure;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol test
  pol test gaps.pol --update")]
pub struct Arguments {
    /// Scenarios, or folders to search for them
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    update: bool,
}

#[derive(Default)]
struct Counts {
    passed: usize,
    failed: usize,
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let mut counts = Counts::default();
    for path in scenario_tests::scenarios_in(&arguments.paths)? {
        match Parsed::load(&path) {
            Ok(scenario) => run_file(&scenario, &path, arguments.update, &mut counts),
            Err(fault) => counts.fail(&path.display().to_string(), &[fault.into()], 1),
        }
    }
    let Counts { passed, failed } = counts;
    if passed + failed == 0 {
        let fault = Fault::new("no test was found");
        console::say(&format!("{}\n", fault.help("add a block such as `test \"gaps\" { … }` to a .pol file")));
    }
    console::say(&format!("{passed} passed, {failed} failed\n"));
    Ok(if passed > 0 && failed == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn run_file(scenario: &Parsed, path: &Path, update: bool, counts: &mut Counts) {
    if let Some(findings) = scenario_tests::common_faults(scenario) {
        return counts.fail(&path.display().to_string(), &[findings.into()], scenario.modules.tests().count().max(1));
    }
    for test in scenario.modules.tests() {
        let outcome = scenario_tests::run(scenario, path, test, update);
        let note = outcome.note.map(|note| format!(" ({note})")).unwrap_or_default();
        let label = format!("{}: {}{note}", path.display(), quote(&test.title.value));
        if outcome.failures.is_empty() {
            counts.passed += 1;
            console::say(&format!("ok      {label}\n"));
        } else {
            counts.fail(&label, &outcome.failures, 1);
        }
    }
}

impl Counts {
    fn fail(&mut self, label: &str, failures: &[Failure], tests: usize) {
        self.failed += tests;
        console::say(&format!("FAILED  {label}\n"));
        failures.iter().for_each(|failure| console::say_in_colour(&failure.render(console::has_colour())));
    }
}
