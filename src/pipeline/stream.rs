//! A job's inputs as one stream of chunks.

use crate::compiler::check::Environment;
use crate::compiler::scenario::Parsed;
use crate::data::table::Word;
use crate::error::Fault;
use crate::io::bytes::{Tap, is_interrupted};
use crate::io::connector::{Input, Origin};
use crate::io::format::{Chunk, Kind, Reader, arrow, csv, json};
use crate::jobs::pollute::{Failure, Job};

pub struct Stream<'a, R> {
    pub scenario: &'a Parsed,
    pub job: &'a Job,
    pub kind: Kind,
    pub reader: R,
    pub tap: Tap,
    /// Of all inputs, if they can be read more than once.
    pub size: Option<u64>,
    /// How many of the inputs have been opened.
    opened: usize,
    pub rows: u64,
}

/// Work that is the same for every format.
pub trait WithReader {
    type Output;

    fn with<R: Reader>(self, stream: Stream<'_, R>) -> Result<Self::Output, Failure>;
}

pub fn with_reader<W: WithReader>(scenario: &Parsed, job: &Job, work: W) -> Result<W::Output, Failure> {
    // A scenario's own faults come first, and are not worth waiting on a pipe for.
    let own_faults = || {
        scenario
            .check(Environment { overrides: &job.overrides, ..Environment::default() })
            .err()
            .filter(|_| scenario.is_malformed())
    };
    if scenario.is_malformed() && job.inputs[0].size().is_none() {
        return Err(own_faults().expect("a malformed scenario has errors").into());
    }
    let tap = Tap::default();
    let outcome =
        job.inputs.iter().try_for_each(Origin::find).and_then(|()| open(job, 0, &tap)).map_err(Failure::from).and_then(
            |input| match input.kind {
                Kind::Csv => work.with(Stream::<csv::Table>::new(scenario, job, input, tap)?),
                Kind::Jsonl => work.with(Stream::<json::Table>::new(scenario, job, input, tap)?),
                Kind::Parquet | Kind::Arrow => work.with(Stream::<arrow::Table>::new(scenario, job, input, tap)?),
            },
        );
    match outcome {
        Err(Failure::Fault(fault)) if scenario.is_malformed() => Err(own_faults().map_or(fault.into(), Failure::from)),
        outcome => outcome,
    }
}

fn open(job: &Job, index: usize, tap: &Tap) -> Result<Input, Fault> {
    let input = job.inputs[index].open(tap)?;
    let is_last = index + 1 == job.inputs.len() && !matches!(job.inputs[index], Origin::Followed(_));
    Ok(Input { kind: job.from.unwrap_or(input.kind), is_last, ..input })
}

impl<'a, R: Reader> Stream<'a, R> {
    fn new(scenario: &'a Parsed, job: &'a Job, input: Input, tap: Tap) -> Result<Self, Fault> {
        let (kind, size) = (input.kind, job.inputs.iter().map(Origin::size).sum());
        Ok(Self { scenario, job, kind, reader: R::open(input, &scenario.declarations)?, tap, size, opened: 1, rows: 0 })
    }

    /// For a reader that is handed its rows, and so is never read from here.
    pub(super) fn of_messages(scenario: &'a Parsed, job: &'a Job, kind: Kind, reader: R) -> Self {
        Self { scenario, job, kind, reader, tap: Tap::default(), size: None, opened: 1, rows: 0 }
    }

    /// The same stream from its start.
    pub fn again(&self) -> Result<Self, Fault> {
        let tap = Tap::default();
        Self::new(self.scenario, self.job, open(self.job, 0, &tap)?, tap)
    }

    /// Refills `chunk`, and gives the position of its first row; nothing at the end.
    pub fn read(&mut self, chunk: &mut R::Chunk) -> Result<Option<Word>, Fault> {
        self.tap.check().map_err(|_| Fault::new("interrupted"))?;
        while !self.reader.read(chunk, self.job.chunk_bytes)? {
            let resumes = matches!(self.job.inputs[self.opened - 1], Origin::Followed(_));
            if (self.opened == self.job.inputs.len() && !resumes) || self.was_ended_by_interrupt() {
                return Ok(None);
            }
            self.opened -= usize::from(resumes);
            let input = Input { resumes, ..open(self.job, self.opened, &self.tap)? };
            self.opened += 1;
            if resumes && self.was_ended_by_interrupt() {
                return Ok(None);
            }
            if input.kind != self.kind {
                let message = format!("{} is {}, and the inputs before it are {}", input.name, input.kind, self.kind);
                return Err(Fault::new(message).help("several inputs are one stream, so they need the same format"));
            }
            self.reader.append(input, &self.scenario.declarations)?;
        }
        let first = self.rows + 1;
        self.rows += chunk.rows() as u64;
        Ok(Some(first as Word))
    }

    fn was_ended_by_interrupt(&self) -> bool {
        is_interrupted() && self.tap.check().is_ok()
    }

    /// Threads with nothing to do would only cost their start.
    pub fn useful_threads(&self) -> usize {
        let chunks = self.size.map_or(u64::MAX, |size| 1 + 8 * size / self.job.chunk_bytes as u64);
        (self.job.threads as u64).min(chunks).max(1) as usize
    }

    pub fn share_read(&self) -> Option<f64> {
        let read = Some(self.tap.bytes_read()).filter(|&read| read > 1 << 10)?;
        Some(read as f64 / self.size? as f64)
    }
}
