//! `pol clean`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::clock::Clock;
use super::console::{self, Console};
use super::inputs::{self, Inputs};
use super::kafka::{Kafka, input_topic};
use super::link::Link;
use crate::compiler::scenario::Parsed;
use crate::engine::Executor;
use crate::error::Fault;
use crate::io::connector::Staged;
use crate::jobs::clean::{self, Outlets};
use crate::pipeline::{Failure, Job, OnBadRow, sink};

#[derive(clap::Args)]
#[command(
    override_usage = "pol clean [OPTIONS] SCENARIO [INPUT]...\n       pol clean [OPTIONS] -e STEPS [INPUT]...",
    mut_arg("rules", |steps| steps.value_name("STEPS").help("The steps of a `prepare` block, in place of a file")),
    after_help = "\
Examples:
  pol clean repair.pol dirty.csv -o repaired.csv --log repairs.csv --found found.csv
  pol clean repair.pol dirty.csv --use grid/lof/drop -o repaired.parquet
  cat dirty.csv | pol clean -e 'dedupe; fill interpolate'"
)]
pub struct Arguments {
    #[command(flatten)]
    source: Inputs,
    /// The preparation to run, if the scenario has several
    #[arg(long = "use", value_name = "NAME")]
    choice: Option<String>,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// What to do with a row that has the wrong number of fields, or is no JSON object
    #[arg(long, value_name = "WHAT", default_value = "stop")]
    on_bad_row: OnBadRow,
    /// What runs the expressions; the output is the same
    #[arg(long, default_value = "jit")]
    engine: Executor,
    /// How many threads to use; the output is the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Keep reading the last input as it grows, also when it is truncated or rotated
    #[arg(long, help_heading = "Live streams")]
    follow: bool,
    /// Show neither progress nor the closing table
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    kafka: Kafka,
    /// Clean messages with different keys as one series, as where each has a key of its own
    #[arg(long)]
    across_keys: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Outputs")]
struct Outputs {
    /// The repaired stream: a file, or a folder if the input is one or the name ends in `/` [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// A record for each repair, in the layout of the log of `pol run`
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// The rows and cells that were flagged, as CSV for `pol score`
    #[arg(long, value_name = "FILE")]
    found: Option<PathBuf>,
    /// Each detector's score for each row that it judged, as CSV
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// The counts of rows, and of what each step did, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
}

impl Outputs {
    fn by_flag(&self) -> Vec<(&'static str, &PathBuf)> {
        let optional =
            [("--log", &self.log), ("--found", &self.found), ("--scores", &self.scores), ("--summary", &self.summary)];
        let given = optional.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?)));
        [("-o", &self.output)].into_iter().chain(given).collect()
    }
}

impl Arguments {
    fn job(&self) -> Result<Job, Failure> {
        let mut job = Job { seed: self.seed, on_bad_row: self.on_bad_row, executor: self.engine, ..self.source.job() };
        job.threads = self.threads.map_or(job.threads, usize::from);
        if self.follow {
            inputs::follow(&mut job)?;
        }
        self.clock.apply(&mut job);
        inputs::fit_to_output(&mut job, &self.outputs.output)?;
        job.key = self.kafka.key.clone();
        self.kafka.consuming.check(&job, &self.outputs.by_flag(), false)?;
        if self.across_keys && input_topic(&job)?.is_none() {
            return Err(Fault::new("--across-keys needs a topic as the input").in_usage().into());
        }
        Ok(job)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (source, outputs) = (&arguments.source, &arguments.outputs);
    let scenario = source.scenario_with("steps", Parsed::of_steps)?;
    source.expect_input(&scenario)?;
    let (job, by_flag) = (arguments.job()?, outputs.by_flag());
    let mut claims = Claims::new(source.paths(), &scenario, &job);
    by_flag.iter().try_for_each(|(flag, path)| claims.claim(flag, path).map(drop))?;
    super::signals::catch(&job.inputs);

    let staged = if arguments.follow { Staged::in_place() } else { Staged::default() };
    let mut link = Link::new((&scenario, &job), &arguments.kafka.consuming, &by_flag, staged)?;
    let data = link.create("-o", &outputs.output)?;
    let mut create = |flag, path: &Option<PathBuf>| {
        path.as_ref().map(|path| link.create(flag, path).map(|side| side.beside(&data))).transpose()
    };
    let (log, found) = (create("--log", &outputs.log)?, create("--found", &outputs.found)?);
    let (scores, summary_outlet) = (create("--scores", &outputs.scores)?, create("--summary", &outputs.summary)?);
    let outlets = Outlets { rows: sink::Outlets { log, ..sink::Outlets::of(data) }, found, scores };

    let rows_fill_the_screen = outputs.output == Path::new("-") && std::io::stdout().is_terminal();
    let console = Console::new(true, !arguments.quiet && !rows_fill_the_screen);
    let choices = clean::Choices { preparation: arguments.choice.as_deref(), across_keys: arguments.across_keys };
    let summary = clean::run(link.source()?, choices, outlets, &console)?;
    drop(console);
    if let Some(mut outlet) = summary_outlet {
        outlet.put(summary.json().as_bytes())?;
        outlet.finish()?;
    }
    link.staged.commit()?;
    if !arguments.quiet {
        console::say(&summary.table());
    }
    summary.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(())
}
