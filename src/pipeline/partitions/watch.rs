//! Reads a topic and leaves no trace: it joins no group, and commits nothing.

use std::time::Duration;

use rdkafka::Message as _;

use super::{Ends, Source, first_progress, kind_of};
use crate::compiler::scenario::Parsed;
use crate::data::table::{NULL, Word};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::kafka::{Arrival, Inbox, MessageReader, split_ending};
use crate::io::format::message::{Envelope, Envelopes};
use crate::io::format::{Kind, LONGEST_RECORD, csv, json};
use crate::jobs::pollute::{Failure, Job};

const IDLE: Duration = Duration::from_millis(50);
const MOST_CELLS: usize = 1 << 20;

/// Work that is the same for both formats of messages.
pub trait WithMessages {
    type Output;

    fn with<R: MessageReader>(
        self,
        scenario: &Parsed,
        job: &Job,
        messages: Messages<R>,
    ) -> Result<Self::Output, Failure>;
}

/// What the broker says about the rows of a chunk.
#[derive(Default)]
pub struct Delivery {
    pub partition: i32,
    pub stamps: Vec<Word>,
    /// In place of the chunk: the place of one message that is no row, and the reason.
    pub unfit: Option<(String, &'static str)>,
}

struct Message {
    at: (i32, i64),
    stamp: Word,
    value: Vec<u8>,
}

pub struct Messages<R> {
    pub reader: R,
    pub rows: u64,
    inbox: Inbox,
    name: String,
    ends: Option<Ends>,
    partitions: usize,
    chunk_bytes: usize,
    /// It did not belong in the last chunk.
    waiting: Option<Message>,
}

/// Gives nothing for a topic that is empty, and is not to be waited for.
pub fn watch<W: WithMessages>(
    scenario: &Parsed,
    job: &Job,
    source: &Source<'_>,
    work: W,
) -> Result<Option<W::Output>, Failure> {
    let inbox = Inbox::open(source.address, source.settings, false)?;
    let extents: Vec<_> = (0..inbox.topic.partitions).map(|number| inbox.extent(number)).collect::<Result<_, _>>()?;
    if source.until_end && extents.iter().all(std::ops::Range::is_empty) {
        return Ok(None);
    }
    let progress = first_progress(&inbox, source)?;
    let places = progress.places();
    let mut ends = source.until_end.then(|| Ends::at(extents.iter().map(|extent| extent.end).collect()));
    ends.iter_mut().for_each(|ends| places.iter().for_each(|&(number, next)| _ = ends.reach(number, next)));
    inbox.assign(places)?;

    let (name, sample) = (source.address.to_string(), progress.sample.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let outcome = if kind_of(job, &progress.sample) == Kind::Csv {
        let reader = csv::Table::from_sample(&name, &sample, &scenario.declarations)?;
        work.with(scenario, job, Messages::new(reader, inbox, name, ends, job))
    } else {
        let reader = json::Table::from_sample(&name, &sample, &scenario.declarations)?;
        work.with(scenario, job, Messages::new(reader, inbox, name, ends, job))
    };
    outcome.map(Some)
}

impl<R: MessageReader> Messages<R> {
    fn new(reader: R, inbox: Inbox, name: String, ends: Option<Ends>, job: &Job) -> Self {
        let partitions = inbox.topic.partitions as usize;
        Self { reader, rows: 0, inbox, name, ends, partitions, chunk_bytes: job.chunk_bytes, waiting: None }
    }

    /// Refills `chunk` with the rows at hand that are at consecutive offsets, and gives the position of the first.
    pub fn read(&mut self, chunk: &mut R::Chunk, delivery: &mut Delivery) -> Result<Option<Word>, Fault> {
        let (mut text, mut envelopes) = (Vec::new(), Envelopes::default());
        delivery.stamps.clear();
        while let Some(message) = self.next(text.is_empty())? {
            let (rows, start) = (envelopes.count(), text.len());
            if rows == 0 {
                (envelopes.partition, envelopes.first_offset) = message.at;
            }
            let row = split_ending(&message.value).0;
            let framed = match row.len() {
                _ if row.trim_ascii().is_empty() => Err("it is blank"),
                ..LONGEST_RECORD => self.reader.frame(row, &mut text, &mut Vec::new()),
                _ => Err("it is longer than the limit of 64 MiB"),
            };
            if rows > 0
                && (framed.is_err() || message.at != (envelopes.partition, envelopes.first_offset + rows as i64))
            {
                text.truncate(start);
                self.waiting = Some(message);
                break;
            }
            if let Err(cause) = framed {
                delivery.unfit = Some((Envelopes::place_of(&self.name, message.at.0, message.at.1), cause));
                self.rows += 1;
                return Ok(Some(self.rows as Word));
            }
            text.push(b'\n');
            envelopes.push(&Envelope::default());
            delivery.stamps.push(message.stamp);
            if text.len() >= self.chunk_bytes || rows * self.reader.columns().len() >= MOST_CELLS {
                break;
            }
        }
        let first = self.rows as Word + 1;
        self.rows += envelopes.count() as u64;
        (delivery.partition, envelopes.name) = (envelopes.partition, self.name.as_str().into());
        self.reader.load(chunk, &text, &mut envelopes);
        Ok((!text.is_empty()).then_some(first))
    }

    /// Passes over tombstones. Nothing means the end or, unless it `waits`, a pause.
    fn next(&mut self, waits: bool) -> Result<Option<Message>, Fault> {
        while self.waiting.is_none() && !is_interrupted() && !self.ends.as_ref().is_some_and(Ends::are_reached) {
            if waits && self.ends.is_none() {
                self.partitions += self.inbox.survey(self.partitions)?.len();
            }
            match self.inbox.next(if waits { IDLE } else { Duration::ZERO })? {
                Arrival::Message(message) => {
                    let at = (message.partition(), message.offset());
                    let is_wanted = self.ends.as_mut().is_none_or(|ends| ends.reach(at.0, at.1 + 1));
                    let stamp = message.timestamp().to_millis().map_or(NULL, |millis| millis.saturating_mul(1000));
                    let value = message.payload().filter(|_| is_wanted);
                    self.waiting = value.map(|value| Message { at, stamp, value: value.to_vec() });
                }
                Arrival::CaughtUp(number) => self.ends.iter_mut().for_each(|ends| _ = ends.reach(number, i64::MAX)),
                Arrival::Nothing if !waits => break,
                Arrival::Nothing | Arrival::Revoked(_) => {}
            }
        }
        Ok(self.waiting.take())
    }
}
