//! `pol run`: a source and its scenario come in. The polluted stream, its ground truth and a summary go out.

mod effects;
mod sink;
mod summary;

pub use sink::Inspector;
pub use summary::{Outcome, Summary, param};

use self::sink::PolluteSink;
use crate::compiler::plan::{Effect, Options};
use crate::compiler::scenario::{Findings, Parsed};
use crate::engine::Identity;
use crate::error::Fault;
use crate::io::format::{Envelope, Outlet};
use crate::pipeline::sink::{Outlets, Writers};
use crate::pipeline::{Compiled, Failure, Job, Observer, OnBadRow, Pollute, Source};

/// A setting of saved state, which those of format 1 may lack.
const EXACT_CELLS: &str = "telling values apart by their cells";

pub fn run(source: Source<'_>, outlets: Outlets, observer: &dyn Observer) -> Result<Summary, Failure> {
    let compiled = compile(&source, &outlets, false, observer)?;
    Ok(execute(source, &compiled, outlets, None, observer)?)
}

/// `is_inspected` says whether an [`Inspector`] will want each row's time, key and episodes.
pub fn compile(
    source: &Source<'_>,
    outlets: &Outlets,
    is_inspected: bool,
    observer: &dyn Observer,
) -> Result<Compiled, Failure> {
    let saved = source.topic.as_ref().and_then(|topic| topic.saved_identity());
    let options = Options {
        seed: source.seed(),
        only: source.job.only.clone(),
        paced: source.job.pace.is_some(),
        label_episodes: outlets.episodes.is_some() || is_inspected,
        locate_tuples: is_inspected,
        is_unordered: false,
        continues_older_state: saved.is_some_and(|saved| !saved.has(EXACT_CELLS)),
    };
    let to = outlets.format(source.job, source.kind);
    let mut compiled = source.compile(to, options.clone(), observer)?;
    // Only event times tell whether a pipe is live, and `hold` may not need them.
    if source.may_be_live_pipe() && compiled.machine.plan.has(|effect| effect == Effect::Hold) {
        compiled = source.compile(to, Options { locate_tuples: true, ..options }, &())?;
    }
    if compiled.machine.plan.sorts && source.topic.is_some() {
        let fault = Fault::new("`order by time` needs the whole input at once, and a topic is read as it comes");
        return Err(fault.help("remove it, or copy the topic to a file first").into());
    }
    Ok(compiled)
}

pub fn execute(
    mut source: Source<'_>,
    compiled: &Compiled,
    outlets: Outlets,
    inspector: Option<&mut dyn Inspector>,
    observer: &dyn Observer,
) -> Result<Summary, Fault> {
    let (Compiled { program, options, machine, .. }, Source { scenario, job, .. }) = (compiled, &source);
    let (plan, scenario, job) = (&machine.plan, *scenario, *job);
    let writers = Writers::new(&mut source, plan, &outlets, plan.keeps_rows() && job.on_bad_row != OnBadRow::Skip)?;
    let sink =
        PolluteSink::new(&source, compiled, &writers, outlets, (inspector.map(|inspector| inspector as _), observer))?;
    let operator =
        Pollute::<Vec<u8>> { machine, on_bad_row: job.on_bad_row, message_key: |packed| Envelope::key_in(&packed.row) };
    let identity = || {
        Identity::new(&scenario.modules, program, options, plan)
            .with_switch(EXACT_CELLS, !options.continues_older_state)
            .with_switch("--ids", job.ids)
            .with_switch("--stamp", job.stamp)
    };
    let outcome = source.run(&operator, (sink, writers.format), identity, observer)?;
    Ok(Summary::new(program, options.seed, job.executor, machine, outcome))
}

/// Checks a scenario against the input's columns, and gives its warnings.
pub fn check(scenario: &Parsed, job: &Job) -> Result<Findings, Failure> {
    let source = Source::open(scenario, job)?;
    Ok(scenario.check(source.environment(job.to.unwrap_or(source.kind)))?.1)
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
    let summary = run(Source::open(scenario, job)?, Outlets { log: Some(log), ..Outlets::of(data) }, &())?;
    Ok(Product { data: captured_data.take(), log: captured_log.take(), summary })
}
