//! A job's inputs as one stream of chunks: files, pipes and tables one after another, or a topic.

use super::{Failure, Job, Topic};
use crate::compiler::check::{Declarations, Environment};
use crate::compiler::scenario::Parsed;
use crate::data::table::Word;
use crate::error::Fault;
use crate::io::bytes::{InputHandle, is_interrupted};
use crate::io::connector::Origin;
use crate::io::dataset::FolderReader;
use crate::io::format::json::Survey;
use crate::io::format::{self, Chunk, Input, Kind, Reader};

pub struct Source<'a> {
    pub scenario: &'a Parsed,
    pub job: &'a Job,
    /// The scenario's, with the columns that are asked for and what a survey has found of them.
    pub declarations: Declarations,
    pub kind: Kind,
    pub reader: Box<dyn Reader>,
    /// If there is one, the reader is handed its messages, and the fields below are unused.
    pub topic: Option<Box<Topic>>,
    pub handle: InputHandle,
    /// Of all inputs, if they can be read more than once.
    pub size: Option<u64>,
    /// How many of the inputs have been opened.
    opened: usize,
    pub rows: u64,
}

fn open(job: &Job, index: usize, handle: &InputHandle) -> Result<Input, Fault> {
    let input = job.inputs[index].open(handle)?;
    let is_last = index + 1 == job.inputs.len() && !matches!(job.inputs[index], Origin::Followed(_));
    Ok(Input { kind: job.from.unwrap_or(input.kind), is_last, ..input })
}

impl<'a> Source<'a> {
    /// Reads enough of the first input to know its columns.
    pub fn open(scenario: &'a Parsed, job: &'a Job) -> Result<Self, Failure> {
        // A scenario's own faults come first, and are not worth waiting on a pipe for.
        if job.inputs[0].size().is_none() {
            scenario.expect_well_formed(&job.overrides)?;
        }
        let source = job.inputs.iter().try_for_each(Origin::find).and_then(|()| Self::surveyed(scenario, job));
        let source = source.or_else(|fault| {
            scenario.expect_well_formed(&job.overrides)?;
            Err(Failure::from(fault))
        })?;
        let notices = source.reader.downcast::<FolderReader>().into_iter().flat_map(|folder| &folder.notices);
        notices.for_each(|notice| source.handle.notice(notice.clone()));
        Ok(source)
    }

    /// Reads files of JSON once ahead, if the sample may lack some of the columns that are asked for.
    fn surveyed(scenario: &'a Parsed, job: &'a Job) -> Result<Self, Fault> {
        let mut source = Self::opened(scenario, job, scenario.for_reader())?;
        // The files of a folder may differ in their keys, and all of those are columns.
        source.declarations.reach.late_keys |= source.reader.downcast().is_some_and(FolderReader::has_late_keys);
        let may_look = source.kind == Kind::Jsonl && source.size.is_some();
        let survey = may_look.then(|| Survey::new(&source.declarations, source.reader.columns())).flatten();
        let Some(mut survey) = survey else { return Ok(source) };
        let mut chunks: Vec<_> = (0..source.useful_threads().pow(2).min(16)).map(|_| source.new_chunk()).collect();
        loop {
            // A fault ends the survey, and the run reports it in its turn.
            let unread = chunks.iter_mut().position(|chunk| !matches!(source.read(&mut **chunk), Ok(Some(_))));
            let filled = unread.unwrap_or(chunks.len());
            if !survey.add(&mut chunks[..filled]) || unread.is_some() {
                return Self::opened(scenario, job, Declarations { reach: survey.finish(true), ..source.declarations });
            }
        }
    }

    /// The same input from its start, with the same columns.
    pub fn again(&self) -> Result<Self, Fault> {
        Self::opened(self.scenario, self.job, self.declarations.clone())
    }

    fn opened(scenario: &'a Parsed, job: &'a Job, declarations: Declarations) -> Result<Self, Fault> {
        let handle = InputHandle::default();
        let (kind, reader, opened): (_, Box<dyn Reader>, _) =
            if job.inputs.iter().any(|it| matches!(it, Origin::Folder(_))) {
                let reader = FolderReader::open(&job.inputs, job.from, &declarations, &handle)?;
                (reader.kind(), Box::new(reader), job.inputs.len())
            } else {
                let input = open(job, 0, &handle)?;
                (input.kind, format::open(input, &declarations)?, 1)
            };
        let size = job.inputs.iter().map(Origin::size).sum();
        Ok(Self { scenario, job, declarations, kind, reader, topic: None, handle, size, opened, rows: 0 })
    }

    #[cfg(feature = "kafka")]
    pub fn of_topic(scenario: &'a Parsed, job: &'a Job, mut topic: Topic) -> Result<Self, Fault> {
        let (kind, reader, declarations) = super::topic_columns::open(&mut topic, scenario, job)?;
        let (topic, handle) = (Some(Box::new(topic)), InputHandle::default());
        Ok(Self { scenario, job, declarations, kind, reader, topic, handle, size: None, opened: 1, rows: 0 })
    }

    /// What the rules are checked against, if the output has the format `to`.
    pub fn environment(&self, to: Kind) -> Environment<'_> {
        Environment {
            prepares: false,
            columns: Some(self.reader.columns()),
            overrides: &self.job.overrides,
            rereadable: self.size.is_some(),
            may_drift: !self.job.inputs.iter().any(|input| matches!(input, Origin::Batches(_))),
            lines: to.is_lines(),
        }
    }

    pub fn seed(&self) -> u64 {
        self.job.seed.unwrap_or(self.scenario.declarations.seed)
    }

    pub fn new_chunk(&self) -> Box<dyn Chunk> {
        self.reader.chunk_to_fill()
    }

    /// Refills `chunk`, and gives the position of its first row; nothing at the end. Of a topic it gives the sample.
    pub fn read(&mut self, chunk: &mut dyn Chunk) -> Result<Option<Word>, Fault> {
        self.handle.check().map_err(|_| Fault::new("interrupted"))?;
        #[cfg(feature = "kafka")]
        if let Some((topic, reader)) = self.topic.as_ref().zip(self.reader.of_messages()) {
            topic.load_sample(reader, chunk)?;
            return Ok((std::mem::replace(&mut self.rows, chunk.rows() as u64) == 0 && self.rows > 0).then_some(1));
        }
        while !self.reader.read(chunk, self.job.chunk_bytes)? {
            let resumes = matches!(self.job.inputs[self.opened - 1], Origin::Followed(_));
            if (self.opened == self.job.inputs.len() && !resumes) || self.was_ended_by_interrupt() {
                return Ok(None);
            }
            self.opened -= usize::from(resumes);
            let input = Input { resumes, ..open(self.job, self.opened, &self.handle)? };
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

    /// Reads all that is left, and gives the count of all rows.
    pub fn count_rows(&mut self) -> Result<u64, Fault> {
        let mut chunk = self.new_chunk();
        while self.read(&mut *chunk)?.is_some() {}
        Ok(self.rows)
    }

    fn was_ended_by_interrupt(&self) -> bool {
        is_interrupted() && self.handle.check().is_ok()
    }

    /// Threads with nothing to do would only cost their start.
    pub fn useful_threads(&self) -> usize {
        let chunks = self.size.map_or(u64::MAX, |size| 1 + 8 * size / self.job.chunk_bytes as u64);
        (self.job.threads as u64).min(chunks).max(1) as usize
    }

    pub fn share_read(&self) -> Option<f64> {
        let read = Some(self.handle.bytes_read()).filter(|&read| read > 1 << 10)?;
        Some(read as f64 / self.size? as f64)
    }
}
