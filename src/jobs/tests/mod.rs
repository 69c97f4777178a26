//! Tests of whole runs, from a scenario's text and an input to the bytes that are written.

mod agreement;
mod arrays;
mod distributions;
mod division;
mod formatting;
mod forms;
mod frozen;
pub mod generate;
mod promises;
pub mod quiet;
mod replay;
mod semantics;

use std::path::Path;

use crate::compiler::scenario::Parsed;
use crate::engine::Executor;
use crate::io::connector::Origin;
use crate::io::format::Outlet;
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, Source};

/// All that a run wrote.
#[derive(Debug, PartialEq, Eq)]
struct Written {
    data: String,
    log: String,
    mask: String,
    episodes: String,
}

fn job_on(name: &str, input: &str) -> Job {
    Job::on(vec![Origin::Memory { name: name.to_owned(), bytes: input.as_bytes().into() }])
}

/// Runs a job once, and makes sure that its executor did not give way to the other.
fn attempt(scenario: &str, job: &Job) -> Result<Written, Failure> {
    let [data, log, mask, episodes] = ["the output", "the log", "the mask", "the episodes"].map(Outlet::memory);
    let outlets = Outlets {
        data: data.0,
        log: Some(log.0),
        mask: Some(mask.0),
        episodes: Some(episodes.0),
        clean: None,
        lineage: None,
    };
    let summary = pollute::run(Source::open(&Parsed::new(Path::new("test.pol"), scenario), job)?, outlets, &())?;
    assert_eq!(summary.executor, job.executor, "{:?}", summary.warnings);
    let [data, log, mask, episodes] =
        [data.1, log.1, mask.1, episodes.1].map(|captured| String::from_utf8(captured.take()).unwrap());
    Ok(Written { data, log, mask, episodes })
}

/// What both executors write, one of them in small chunks.
fn on_both(scenario: &str, job: &Job) -> Result<Written, String> {
    let chunk_bytes = job.inputs[0].size().unwrap() as usize / 7 + 1;
    let [compiled, interpreted] = [
        Job { executor: Executor::Jit, threads: 2, chunk_bytes, ..job.clone() },
        Job { executor: Executor::Interp, threads: 1, ..job.clone() },
    ]
    .map(|job| attempt(scenario, &job).map_err(|failure| failure.render(false)));
    assert_eq!(compiled, interpreted, "the executors differ on\n{scenario}");
    compiled
}

fn pollute(scenario: &str, csv: &str) -> Written {
    on_both(scenario, &job_on("in.csv", csv)).unwrap_or_else(|message| panic!("{scenario}\n{message}"))
}

/// The rows under the header.
fn rows(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(csv.as_bytes());
    reader.records().map(|record| record.unwrap().iter().map(str::to_owned).collect()).collect()
}

fn column(csv: &str, name: &str) -> Vec<String> {
    let index = csv.lines().next().unwrap().split(',').position(|header| header == name).expect("no such column");
    rows(csv).into_iter().map(|row| row.get(index).cloned().unwrap_or_default()).collect()
}

/// A synthetic table whose rows are numbered from 1.
fn table(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    [header.to_owned()].into_iter().chain((1..=count).map(row)).map(|line| line + "\n").collect()
}
