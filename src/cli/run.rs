//! `pol run`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::claims::Claims;
use super::clock::Clock;
use super::console::{self, Console};
use super::inputs::{self, Inputs, assignment};
use super::kafka::Kafka;
use super::link::Link;
use super::sweep::{Point, Sweep};
use crate::compiler::scenario::Parsed;
use crate::engine::Executor;
use crate::error::Fault;
use crate::io::connector::{Origin, Staged};
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, OnBadRow, Pace};
use crate::report::Recorder;

#[derive(clap::Args)]
#[command(
    override_usage = "pol run [OPTIONS] SCENARIO [INPUT]...\n       pol run [OPTIONS] -e RULES [INPUT]...",
    after_help = "\
Examples:
  pol run gaps.pol weather.csv -o dirty.csv --log log.csv
  cat weather.csv | pol run -e 'missing on temp when chance(10%)'
  pol run gaps.pol weather.csv --repeat 5 --vary rate=10%,20% -o 'dirty-{rate}-{seed}.csv'"
)]
pub struct Arguments {
    #[command(flatten)]
    source: Inputs,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run just these top-level statements or streams
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    only: Option<Vec<String>>,
    /// Run N times, with seeds that count up; `{seed}` in output paths is filled in
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    repeat: Option<u64>,
    /// Run once for each value of a param; `{NAME}` in output paths is filled in
    #[arg(long, value_name = "NAME=A,B,…", value_parser = assignment)]
    vary: Vec<(String, String)>,
    /// What to do with a row that has the wrong number of fields, or a cell in use that does not fit its type
    #[arg(long, value_name = "WHAT", default_value = "stop")]
    on_bad_row: OnBadRow,
    /// What runs the rules; the output is the same
    #[arg(long, default_value = "jit")]
    engine: Executor,
    /// How many threads to use; the output is the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show neither progress nor the closing table
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    live: Live,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    kafka: Kafka,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Outputs")]
struct Outputs {
    /// The polluted stream: a file, or a folder if the input is one or the name ends in `/` [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Put the columns `_id` and `_stream` first
    #[arg(long)]
    ids: bool,
    /// The ground truth: a record for each change
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// A line per output row, with 1 for each cell that differs from the clean one
    #[arg(long, value_name = "FILE")]
    mask: Option<PathBuf>,
    /// A labelled interval for each episode
    #[arg(long, value_name = "FILE")]
    episodes: Option<PathBuf>,
    /// The clean stream, with `_id` first
    #[arg(long, value_name = "FILE")]
    clean: Option<PathBuf>,
    /// The seed, params and counts, as JSON
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// One HTML page that plots the clean stream against the polluted one
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Outputs {
    fn by_flag(&self) -> impl Iterator<Item = (&'static str, &PathBuf)> {
        let optional = [
            ("--log", &self.log),
            ("--mask", &self.mask),
            ("--episodes", &self.episodes),
            ("--clean", &self.clean),
            ("--summary", &self.summary),
            ("--report", &self.report),
        ];
        [("-o", &self.output)]
            .into_iter()
            .chain(optional.into_iter().filter_map(|(flag, path)| Some((flag, path.as_ref()?))))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Live streams")]
struct Live {
    /// Keep reading the last input as it grows, also when it is truncated or rotated
    #[arg(long)]
    follow: bool,
    /// Replay at a multiple of event time, as in 60x; delayed tuples leave when due
    #[arg(long, value_name = "FACTOR")]
    pace: Option<Pace>,
    /// Put the column `_sent` first, with the time at which each row is written
    #[arg(long)]
    stamp: bool,
}

impl Live {
    fn apply(&self, job: &mut Job) -> Result<(), Fault> {
        (job.pace, job.stamp) = (self.pace, self.stamp);
        if self.follow { inputs::follow(job) } else { Ok(()) }
    }

    fn staging(&self) -> Staged {
        if self.follow || self.pace.is_some() { Staged::in_place() } else { Staged::default() }
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let scenario = arguments.source.scenario()?;
    let mut job = arguments.source.job();
    (job.only, job.ids, job.on_bad_row, job.executor) =
        (arguments.only.clone(), arguments.outputs.ids, arguments.on_bad_row, arguments.engine);
    job.threads = arguments.threads.map_or(job.threads, usize::from);
    arguments.live.apply(&mut job)?;
    arguments.clock.apply(&mut job);
    arguments.source.expect_input(&scenario)?;
    inputs::fit_to_output(&mut job, &arguments.outputs.output)?;

    let seed = arguments.seed.unwrap_or(scenario.declarations.seed);
    let sweep = Sweep::new(seed, arguments.repeat, &arguments.vary, &arguments.source.set)?;
    let points = sweep.points()?;
    job.key = arguments.kafka.key.clone();
    arguments.kafka.consuming.check(&job, &arguments.outputs.by_flag().collect::<Vec<_>>(), points.len() > 1)?;
    if points.len() > 1 {
        job.inputs.iter().try_for_each(Origin::find)?;
        if let Some(pipe) = job.inputs.iter().find(|input| input.size().is_none()) {
            let fault = Fault::new(format!(
                "a sweep reads its input once for each run, and {} can be read only once",
                pipe.name()
            ));
            return Err(fault.help("save it to a file first").in_usage().into());
        }
        // A wrong value should not come to light half-way through.
        sweep.settings().iter().try_for_each(|point| pollute::check(&scenario, &point.applied_to(&job)).map(drop))?;
    }
    refuse_collisions(arguments, &scenario, &job, &points)?;
    super::signals::catch(&job.inputs);
    for (index, point) in points.iter().enumerate() {
        run_once(arguments, &scenario, &point.applied_to(&job), point, index == 0)?;
    }
    Ok(())
}

fn run_once(arguments: &Arguments, scenario: &Parsed, job: &Job, point: &Point, is_first: bool) -> Result<(), Failure> {
    let outputs = &arguments.outputs;
    let by_flag: Vec<_> = outputs.by_flag().collect();
    let mut link = Link::new((scenario, job), &arguments.kafka.consuming, &by_flag, arguments.live.staging())?;
    let data = link.create("-o", &point.fill(&outputs.output))?;
    let mut create = |flag, path: &Option<PathBuf>| {
        path.as_ref().map(|path| link.create(flag, &point.fill(path)).map(|side| side.beside(&data))).transpose()
    };
    let (log, mask) = (create("--log", &outputs.log)?, create("--mask", &outputs.mask)?);
    let (episodes, clean) = (create("--episodes", &outputs.episodes)?, create("--clean", &outputs.clean)?);
    let (report, summary_outlet) = (create("--report", &outputs.report)?, create("--summary", &outputs.summary)?);
    let outlets = Outlets { data, log, mask, episodes, clean, lineage: None };

    let rows_fill_the_screen = outputs.output == Path::new("-") && std::io::stdout().is_terminal();
    let console = Console::new(is_first, !arguments.quiet && !rows_fill_the_screen);
    let source = link.source()?;
    let compiled = pollute::compile(&source, &outlets, report.is_some(), &console)?;
    let mut recorder = report.is_some().then(|| Recorder::new(&compiled.machine.plan, &compiled.program));
    let summary = pollute::execute(source, &compiled, outlets, recorder.as_mut().map(|one| one as _), &console)?;
    drop(console);
    if let Some((mut outlet, recorder)) = report.zip(recorder) {
        outlet.put(recorder.page(scenario, job, &summary).as_bytes())?;
        outlet.finish()?;
    }
    if let Some(mut outlet) = summary_outlet {
        outlet.put(summary.json().as_bytes())?;
        outlet.finish()?;
    }
    link.staged.commit()?;
    if !arguments.quiet {
        console::say(&format!("{}{}", point.label(), summary.table()));
    }
    summary.warnings.iter().for_each(|warning| console::warn(warning));
    Ok(())
}

/// No output may be a file that is read, or the output of another flag or of another run.
fn refuse_collisions(arguments: &Arguments, scenario: &Parsed, job: &Job, points: &[Point]) -> Result<(), Fault> {
    let mut claims = Claims::new(arguments.source.paths(), scenario, job);
    for point in points {
        for (flag, path) in arguments.outputs.by_flag() {
            if let Some(name) = claims.claim(flag, &point.fill(path))? {
                let help = format!("give {flag} a path with {} in it", point.placeholders());
                return Err(Fault::new(format!("several runs of the sweep would write {name}")).help(help).in_usage());
            }
        }
    }
    Ok(())
}
