//! What a command is asked to do with its inputs, and how it tells of its course.

use std::sync::LazyLock;

use super::{ClockChoice, Pace};
use crate::compiler::check::Override;
use crate::compiler::scenario::Findings;
use crate::engine::Executor;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::Kind;

/// Asking reads several files, which takes longer than a run on a small table.
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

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
    pub clock: ClockChoice,
    /// After how many microseconds without a row a key or a stream is silent, unless that is left to its pauses.
    pub idle: Option<i64>,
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
            clock: ClockChoice::Event,
            idle: None,
            key: None,
            on_bad_row: OnBadRow::Stop,
            executor: Executor::Jit,
            threads: *CORES,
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

    /// `share` is how much of the input has been read, if its size is known.
    fn progress(&self, _first_pass: bool, _rows: u64, _share: Option<f64>) {}
}

impl Observer for () {}
