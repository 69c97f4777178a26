//! `pol search`.

use std::path::{Path, PathBuf};

use super::claims::{Claims, protect_from_stdout};
use super::trials::{self, Command, Flags, Progress};
use super::{Verdict, console};
use crate::data::text::counted;
use crate::error::Fault;
use crate::io::connector::copies;
use crate::jobs::faults::Ending;
use crate::jobs::search::{self, Finding, Goal, LEAST_RUNS, Report, Request};
use crate::pipeline::{Failure, Job};

const SCENARIO: &str = "found.pol";
/// The terminal shows no more of the rules, or of the command's output.
const MOST_LINES: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol search readings.csv --run 'python job.py {}'
  pol search readings.csv --run 'python job.py {}' --skip type --runs 1000
  pol search events.jsonl --run './daily-sums < {}' --faults redelivery.pol --goal differ
  pol search train.parquet --run 'python fit.py {}' --goal below:0.8

The exit status is 3 with a finding, and 0 without.")]
pub struct Arguments {
    /// A file or a folder on which the command works. It is never changed
    input: PathBuf,
    /// A line for `sh`, with {} for the path of a polluted copy
    #[arg(long, value_name = "COMMAND")]
    run: String,
    /// What to look for: fail; differ, for other output than on the clean input; below:X or above:X, for a number on
    /// the last line
    #[arg(long, default_value = "fail")]
    goal: Goal,
    /// How often the command may run, shrinking included
    #[arg(long, value_name = "N", default_value = "300")]
    #[arg(value_parser = clap::value_parser!(u32).range(LEAST_RUNS as i64..))]
    runs: u32,
    /// Where a finding goes: its scenario, the polluted input and the command's output
    #[arg(short, long, value_name = "FOLDER", default_value = "found")]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    /// Those of the scenario, the copy, the two streams and the output on the clean input.
    fn paths(&self) -> [PathBuf; 5] {
        let copy = copies::name_of(&self.input);
        let [scenario, stdout, stderr, clean] =
            [SCENARIO, "found.stdout", "found.stderr", "clean.stdout"].map(Path::new);
        [scenario, copy.as_ref(), stdout, stderr, clean].map(|name| self.output.join(name))
    }
}

pub fn run(arguments: &Arguments) -> Result<Verdict, Failure> {
    let Arguments { input, output, flags, .. } = arguments;
    let (origin, chosen) = (trials::origin(input)?, flags.chosen()?);
    let command = Command::on_file(&arguments.run, input)?;
    let read: Vec<PathBuf> = [input].into_iter().chain(&flags.faults).cloned().collect();
    protect_from_stdout(&read, Some(&chosen.scenario))?;
    let mut claims = Claims::new(&read, &chosen.scenario, &Job::on(vec![origin.clone()]));
    for path in arguments.paths() {
        if let Some(name) = claims.claim("-o", &path).map_err(|fault| fault.help("name another folder"))? {
            return Err(Fault::new(format!("a finding has a file {name} of its own")).help("rename the input").into());
        }
    }
    if output.ancestors().find(|path| path.exists()).is_some_and(|path| !path.is_dir()) {
        return Err(Fault::new(format!("-o needs a folder, and {} cannot be one", output.display())).in_usage().into());
    }

    if let [_, copy, ..] = arguments.paths()
        && copy.is_dir()
    {
        let fault = Fault::new(format!("{} is there already, and a finding would mix with it", copy.display()));
        return Err(fault.help("remove it, or name another folder with -o").into());
    }

    super::signals::catch(&[]);
    let (faults, runs, settings) = (chosen.faults(), arguments.runs as usize, flags.settings());
    let request = Request { input: &origin, faults, goal: arguments.goal, runs, settings };
    let report = search::run(&request, &command, &Progress::start())?;
    report.warnings.iter().for_each(|warning| console::warn(warning));
    let Some(finding) = &report.finding else {
        if output.join(SCENARIO).exists() {
            console::warn(&format!("{} is still that of an earlier search", output.join(SCENARIO).display()));
        }
        let (runs, copies) = (counted(report.calls, "run"), report.copies);
        console::print(&format!("Nothing found in {runs}, of which {copies} had a polluted copy.\n"))?;
        return Ok(Verdict::Passed);
    };
    save(arguments, finding, &report)?;
    // The status tells of the finding, also to a reader that has seen enough.
    let _ = console::print(&account(arguments, finding, &report));
    Ok(Verdict::Found)
}

fn save(arguments: &Arguments, finding: &Finding, report: &Report) -> Result<(), Fault> {
    let folder = &arguments.output;
    std::fs::create_dir_all(folder).map_err(|cause| Fault::io("create", &folder.display().to_string(), &cause))?;
    let Finding { scenario, bytes, outcome, .. } = finding;
    let contents = [scenario.as_bytes(), bytes, &outcome.stdout, &outcome.stderr, &report.clean.stdout];
    let paths = arguments.paths();
    for (path, bytes) in paths.iter().zip(contents) {
        copies::write(path, bytes, *path == paths[1] && arguments.input.is_dir())
            .map_err(|cause| Fault::io("write", &path.display().to_string(), &cause))?;
    }
    Ok(())
}

fn account(arguments: &Arguments, finding: &Finding, report: &Report) -> String {
    let Finding { sentence, rules, outcome, changes, is_shrunk, .. } = finding;
    let mut text = format!("The command {sentence}.\n\n");
    text.extend(rules.lines().take(MOST_LINES).map(|rule| format!("  {rule}\n")));
    text.extend(rules.lines().nth(MOST_LINES).map(|_| "  …\n"));
    text += &match &outcome.ending {
        Ending::Failed(how) => format!("\nIt ended with {how}.{}\n", outcome.last_words(MOST_LINES)),
        Ending::Hung(how) => format!("\nIt was {how}.{}\n", outcome.last_words(MOST_LINES)),
        Ending::Passed if arguments.goal.is_score() => String::new(),
        Ending::Passed => format!("\nIn its output:{}\n", search::difference(&report.clean, outcome)),
    };
    let [scenario, copy, ..] = arguments.paths().map(|path| path.display().to_string());
    let (changes, runs) = (counted(*changes as usize, "change"), counted(report.calls, "run"));
    text += &format!("\n{changes}, after {runs}. {scenario} makes {copy}, and the output is beside them.\n");
    text.extend(
        (!is_shrunk).then_some("Fewer changes may do: the runs ran out while shrinking. Allow more with --runs.\n"),
    );
    text
}
