//! A whole run: inputs, a scenario and outputs, on all cores.

mod effects;
mod summary;

pub use summary::{Outcome, Summary, param};

use crate::compiler::check::{Environment, Override};
use crate::compiler::plan;
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::text::{listing, nearest, quote};
use crate::engine::{Executor, Machine};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::{Kind, Outlet, Reader};
use crate::pipeline::first_pass::plan_with_figures;
use crate::pipeline::sink::Pace;
use crate::pipeline::{Stream, WithReader, pollute, survey, with_reader};
use crate::report::Recorder;

#[derive(Clone, Debug)]
pub struct Job {
    pub inputs: Vec<Origin>,
    pub from: Option<Kind>,
    pub to: Option<Kind>,
    pub overrides: Vec<Override>,
    pub seed: Option<u64>,
    pub only: Option<Vec<String>>,
    pub ids: bool,
    pub pace: Option<Pace>,
    pub stamp: bool,
    /// The column that keys the messages of an output topic.
    pub key: Option<String>,
    pub on_bad_row: OnBadRow,
    /// The last three never change the output.
    pub executor: Executor,
    pub threads: usize,
    pub chunk_bytes: usize,
}

impl Job {
    pub fn on(inputs: Vec<Origin>) -> Self {
        Self {
            inputs,
            from: None,
            to: None,
            overrides: Vec::new(),
            seed: None,
            only: None,
            ids: false,
            pace: None,
            stamp: false,
            key: None,
            on_bad_row: OnBadRow::Stop,
            executor: Executor::Jit,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            // With all that is made from it, a chunk of this size stays in a core's own cache.
            chunk_bytes: 192 << 10,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnBadRow {
    /// End the run with an error.
    #[default]
    Stop,
    /// Copy it through unchanged.
    Pass,
    /// Leave it out.
    Skip,
}

pub struct Outlets {
    pub data: Outlet,
    pub log: Option<Outlet>,
    pub mask: Option<Outlet>,
    pub episodes: Option<Outlet>,
    pub clean: Option<Outlet>,
    pub report: Option<Outlet>,
    /// Takes a [`Lineage`] for each row of the output.
    pub lineage: Option<Outlet>,
}

impl Outlets {
    /// With none of the optional ones.
    pub fn of(data: Outlet) -> Self {
        Self { data, log: None, mask: None, episodes: None, clean: None, report: None, lineage: None }
    }

    /// That of the output, for an input in the format `from`.
    pub fn format(&self, job: &Job, from: Kind) -> Kind {
        let alike = if self.data.outbox().is_some() && !from.is_lines() { Kind::Jsonl } else { from };
        job.to.or(self.data.kind()).unwrap_or(alike)
    }
}

#[derive(Debug)]
pub enum Failure {
    Scenario(Findings),
    Fault(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Failure::Fault(fault)
    }
}

impl From<Findings> for Failure {
    fn from(findings: Findings) -> Self {
        Failure::Scenario(findings)
    }
}

impl Failure {
    pub fn render(&self, colour: bool) -> String {
        match self {
            Failure::Scenario(findings) => findings.render(colour),
            Failure::Fault(fault) => format!("{fault}\n"),
        }
    }
}

/// Hears of a run while it lasts.
pub trait Observer: Sync {
    fn warnings(&self, _findings: &Findings) {}

    /// Something that happened to the input, which the run has got over.
    fn notice(&self, _text: &str) {}

    /// Takes notices from threads that may outlive this observer, as those of a Kafka client do.
    fn alarm(&self) -> fn(&str) {
        |_| {}
    }

    /// `share` is how much of the input has been read, if its size is known.
    fn progress(&self, _first_pass: bool, _rows: u64, _share: Option<f64>) {}
}

impl Observer for () {}

pub fn run(scenario: &Parsed, job: &Job, outlets: Outlets, observer: &dyn Observer) -> Result<Summary, Failure> {
    with_reader(scenario, job, Run { outlets, observer })
}

/// Checks a scenario against the input's columns, and gives its warnings.
pub fn check(scenario: &Parsed, job: &Job) -> Result<Findings, Failure> {
    struct Check;
    impl WithReader for Check {
        type Output = Findings;

        fn with<R: Reader>(self, stream: Stream<'_, R>) -> Result<Findings, Failure> {
            Ok(checked(&stream, stream.job.to.unwrap_or(stream.kind))?.1)
        }
    }
    with_reader(scenario, job, Check)
}

pub fn checked<R: Reader>(stream: &Stream<'_, R>, to: Kind) -> Result<(Program, Findings), Findings> {
    stream.scenario.check(Environment {
        prepares: false,
        columns: Some(stream.reader.columns()),
        overrides: &stream.job.overrides,
        rereadable: stream.size.is_some(),
        json: stream.kind == Kind::Jsonl && to == Kind::Jsonl,
        lines: to.is_lines(),
    })
}

struct Run<'a> {
    outlets: Outlets,
    observer: &'a dyn Observer,
}

impl WithReader for Run<'_> {
    type Output = Summary;

    fn with<R: Reader>(mut self, stream: Stream<'_, R>) -> Result<Summary, Failure> {
        let (scenario, job, report) = (stream.scenario, stream.job, self.outlets.report.take());
        let to = self.outlets.format(job, stream.kind);
        let (program, findings) = checked(&stream, to)?;
        check_only(&program, job)?;
        if job.pace.is_some() && program.time.is_none() {
            let fault = Fault::new("--pace replays by event time, and this input has none that is known");
            return Err(fault.help("declare it in the scenario, as in `time timestamp`").into());
        }
        if job.pace.is_some() && program.is_newest_first {
            let fault = Fault::new("--pace needs the oldest row first, and this input has the newest first");
            return Err(fault.help("sort it first, as `pol run -e 'order by time'` does").into());
        }
        if !findings.diagnostics.is_empty() {
            self.observer.warnings(&findings);
        }
        let options = plan::Options {
            seed: job.seed.unwrap_or(stream.scenario.declarations.seed),
            only: job.only.clone(),
            paced: job.pace.is_some(),
            label_episodes: self.outlets.episodes.is_some() || report.is_some(),
            locate_tuples: report.is_some(),
            is_unordered: false,
            continues_older_state: false,
        };
        let plan = plan_with_figures(&program, &options, &findings.sources, |plan, tallies| {
            survey(stream.again()?, &Machine::new(plan, job.executor), tallies, self.observer)
        })?;
        let machine = Machine::new(plan, job.executor);
        let mut recorder = report.is_some().then(|| Recorder::new(&machine.plan, &program));
        let outcome = pollute(stream, &machine, &program.zone, self.outlets, to, self.observer, recorder.as_mut())?;
        let summary = Summary::new(program, options.seed, job.executor, &machine, outcome);
        if let Some((mut outlet, recorder)) = report.zip(recorder) {
            outlet.put(recorder.page(scenario, job, &summary).as_bytes())?;
            outlet.finish()?;
        }
        Ok(summary)
    }
}

pub fn check_only(program: &Program, job: &Job) -> Result<(), Fault> {
    let in_streams = program.streams.iter().flat_map(|stream| &stream.body);
    let statements = program
        .before_split
        .iter()
        .chain(in_streams)
        .chain(&program.after_split)
        .map(|statement| statement.name.as_str());
    let names: Vec<&str> = statements
        .chain(program.streams.iter().map(|stream| stream.name.as_str()))
        .filter(|name| !name.contains('$'))
        .collect();
    let Some(unknown) = job.only.iter().flatten().find(|name| !names.contains(&name.as_str())) else { return Ok(()) };
    let fault =
        Fault::new(format!("--only names {}, which is no top-level statement or stream", quote(unknown))).in_usage();
    Err(fault.help(match nearest(unknown, names.iter().copied()) {
        Some(meant) => format!("did you mean {}?", quote(meant)),
        None => format!("choose among {}", listing(names.into_iter().map(quote), "and")),
    }))
}

/// What a run wrote into memory.
pub struct Product {
    pub data: Vec<u8>,
    pub log: Vec<u8>,
    pub summary: Summary,
}

/// Runs a job whose output and log are small enough to keep in memory.
pub fn in_memory(scenario: &Parsed, job: &Job) -> Result<Product, Failure> {
    let ((data, captured_data), (log, captured_log)) = (Outlet::memory("the output"), Outlet::memory("the log"));
    let summary = run(scenario, job, Outlets { log: Some(log), ..Outlets::of(data) }, &())?;
    Ok(Product { data: captured_data.take(), log: captured_log.take(), summary })
}
