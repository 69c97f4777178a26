//! Takes messages through the engine to the outputs.
//!
//! A batch is a stretch of rows at consecutive offsets of one partition. Whatever breaks such a stretch ends the batch:
//! another partition, a gap, a tombstone, a message that is no row, or a pause. No result depends on where that falls.

use std::sync::Arc;

use rdkafka::Message;
use rdkafka::message::BorrowedMessage;

use super::progress::{Partition, Progress};
use crate::engine::{Batch, Departure, Machine, Router};
use crate::fault::Fault;
use crate::io::kafka::{Envelope, Envelopes, MessageReader, Outbox, PER_PARTITION, split_ending};
use crate::io::{Chunk, LONGEST_RECORD};
use crate::run::outputs::{Outputs, Writers};
use crate::run::render::{Parcel, Renderer};
use crate::run::summary::Outcome;
use crate::run::{Halt, Observer, OnBadRow, Stream, bad_row, stopped};
use crate::table::Word;

/// Bounds a batch's table of cells where short rows share many columns.
const MOST_CELLS: usize = 1 << 20;

/// The topics of the output and of the log, for those that are topics.
type Topics = [Option<Arc<Outbox>>; 2];

pub struct Relay<'a, R: MessageReader> {
    stream: &'a Stream<'a, R>,
    machine: &'a Machine,
    renderer: Renderer<'a, R::Chunk>,
    pub outputs: Outputs,
    topics: Topics,
    observer: &'a dyn Observer,
    name: Arc<str>,
    pub progress: Progress<Router<Parcel>>,
    /// The bad row at which the run is to stop. All before it has been worked on, and nothing after it.
    pub stop: Option<Fault>,
    outcome: Outcome,
    has_left_out_tombstones: bool,
    /// The stretch that is being gathered, and where each of its rows starts.
    text: Vec<u8>,
    starts: Vec<usize>,
    envelopes: Envelopes,
    chunk: R::Chunk,
    batch: Batch,
    departures: Vec<Departure<Parcel>>,
}

/// The number of a partition's first position, first row and first record.
fn first_number(partition: i32) -> Word {
    Word::from(partition) * PER_PARTITION + 1
}

pub fn offset_of(position: Word) -> i64 {
    (position - 1) % PER_PARTITION
}

impl<'a, R: MessageReader> Relay<'a, R> {
    pub fn new(
        stream: &'a Stream<'a, R>,
        machine: &'a Machine,
        (writers, outputs, topics): (&'a Writers<R::Chunk>, Outputs, Topics),
        progress: Progress<Router<Parcel>>,
        name: &str,
        observer: &'a dyn Observer,
    ) -> Self {
        Self {
            stream,
            machine,
            renderer: Renderer::new(&machine.plan, writers),
            outputs,
            topics,
            observer,
            name: name.into(),
            progress,
            stop: None,
            outcome: Outcome::default(),
            has_left_out_tombstones: false,
            text: Vec::new(),
            starts: Vec::new(),
            envelopes: Envelopes::default(),
            chunk: R::Chunk::default(),
            batch: Batch::default(),
            departures: Vec::new(),
        }
    }

    /// The count of rows that wait for [`Relay::work`].
    pub fn gathered(&self) -> usize {
        self.starts.len()
    }

    pub fn partition(&mut self, number: i32) -> &mut Partition<Router<Parcel>> {
        let router = || Router::new(&self.machine.plan, self.stream.job.on_bad_row == OnBadRow::Pass);
        self.progress.partitions.entry(number).or_insert_with(|| Partition::at(None, router()))
    }

    /// No value means a tombstone.
    pub fn take(&mut self, at: (i32, i64), message: &BorrowedMessage<'_>) -> Result<(), Fault> {
        let ((envelope, is_whole), value) = (Envelope::of(message), message.payload());
        let rows = self.starts.len();
        let is_full = self.text.len() + self.envelopes.size() >= self.stream.job.chunk_bytes
            || rows * self.machine.plan.columns.len() >= MOST_CELLS;
        if is_full || at != (self.envelopes.partition, self.envelopes.first_offset + rows as i64) {
            self.work()?;
            (self.envelopes.partition, self.envelopes.first_offset) = at;
        }
        if at.1 >= PER_PARTITION - 1 || i64::from(at.0) >= Word::MAX / PER_PARTITION {
            let limits = "over the limit of 922,336 for a partition or of 10^13 for an offset";
            return Err(Fault::new(format!("{}: this is {limits}", self.place(at))));
        }
        let Some((row, ending)) = value.map(split_ending) else { return self.take_other(at, &envelope, None) };
        let (start, mut blanks) = (self.text.len(), Vec::new());
        let framed = match row.len() {
            _ if !is_whole => Err("the name of a header is not UTF-8"),
            _ if row.trim_ascii().is_empty() => Err("it is blank"),
            ..LONGEST_RECORD => self.stream.reader.frame(row, &mut self.text, &mut blanks),
            _ => Err("it is longer than the limit of 64 MiB"),
        };
        if let Err(cause) = framed {
            return self.take_other(at, &envelope, value.map(|value| (value, cause)));
        }
        self.text.push(b'\n');
        self.starts.push(start);
        self.envelopes.push(&Envelope { blanks: &blanks, ending, ..envelope });
        Ok(())
    }

    fn place(&self, (partition, offset): (i32, i64)) -> String {
        Envelopes::place_of(&self.name, partition, offset)
    }

    /// Takes a tombstone, or a value that is no row and the reason why.
    fn take_other(&mut self, at: (i32, i64), envelope: &Envelope<'_>, bad: Option<(&[u8], &str)>) -> Result<(), Fault> {
        self.work()?;
        let fault = |cause| Fault::new(format!("{}: this message is bad: {cause}", self.place(at)));
        match (bad, self.stream.job.on_bad_row, self.topics[0].clone()) {
            _ if self.stop.is_some() => {}
            (Some((_, cause)), OnBadRow::Stop, _) => self.stop = Some(fault(cause).help(bad_row::GO_ON)),
            (Some((_, cause)), OnBadRow::Pass, None) => {
                self.stop = Some(fault(cause).help("it cannot be a line of a file, so use --on-bad-row skip"));
            }
            (Some(_), OnBadRow::Skip, _) => {}
            (.., Some(outbox)) => self.write(at.0, |relay| {
                relay.renderer.next_row += 1;
                outbox.send(envelope, bad.map(|(value, _)| value))
            })?,
            (None, _, None) if self.has_left_out_tombstones => {}
            (None, _, None) => {
                self.has_left_out_tombstones = true;
                self.observer
                    .notice(&format!("{}: a file has no place for this tombstone, or any other", self.place(at)));
            }
        }
        if self.stop.is_none() {
            self.outcome.rows_in += 1;
            self.outcome.bad_rows += u64::from(bad.is_some());
            self.partition(at.0).next = Some(at.1 + 1);
        }
        Ok(())
    }

    /// Pollutes the stretch that has been gathered.
    pub fn work(&mut self) -> Result<(), Fault> {
        let (number, first_offset, rows) = (self.envelopes.partition, self.envelopes.first_offset, self.starts.len());
        if rows == 0 || self.stop.is_some() {
            return Ok(());
        }
        let (plan, on_bad_row) = (&self.machine.plan, self.stream.job.on_bad_row);
        self.envelopes.name = self.name.clone();
        self.stream.reader.load(&mut self.chunk, &self.text, &mut self.envelopes);
        assert_eq!(self.chunk.rows(), rows, "a framed message is exactly one row");
        self.batch.begin(plan, first_number(number) + first_offset, rows);
        self.chunk.decode(plan, &mut self.batch);
        self.batch.settle(plan);
        if let Some(&bad) = self.batch.bad.first().filter(|_| on_bad_row == OnBadRow::Stop) {
            let fault = bad_row::fault(&self.chunk, plan, bad);
            // Loading again swaps the envelopes back.
            self.stream.reader.load(&mut self.chunk, b"", &mut self.envelopes);
            self.keep_rows(bad.row as usize);
            self.work()?;
            self.stop = Some(if bad.column.is_some() { fault } else { fault.help(bad_row::GO_ON) });
            return Ok(());
        }
        self.keep_rows(0);
        (self.envelopes.partition, self.envelopes.first_offset) = (number, first_offset + rows as i64);

        self.partition(number).next = Some(first_offset + rows as i64);
        let Self { chunk, batch, renderer, departures, progress, outcome, machine, .. } = self;
        let Partition { state, router, .. } = progress.partitions.get_mut(&number).expect("it was just added");
        let routed = machine
            .run(batch, state)
            .and_then(|()| router.route(plan, batch, departures, |tuple| renderer.pack(chunk, batch, tuple)));
        routed.map_err(|stop| stopped(chunk, stop))?;
        renderer.clean_copy(chunk, batch, on_bad_row == OnBadRow::Pass);
        outcome.rows_in += rows as u64;
        outcome.bad_rows += batch.bad.len() as u64;
        outcome.time_stalled |= state.time_stalled;
        self.observer.progress(false, outcome.rows_in, None);
        self.write(number, Self::render)
    }

    fn keep_rows(&mut self, count: usize) {
        self.text.truncate(self.starts[count]);
        self.starts.truncate(count);
        self.envelopes.truncate(count);
    }

    /// Lets all that waits in a partition leave, as at the end of an input.
    pub fn flush(&mut self, number: i32) -> Result<(), Fault> {
        self.progress.partitions.get_mut(&number).into_iter().for_each(|partition| {
            partition.router.finish(&mut self.departures);
        });
        (self.chunk, self.batch) = Default::default();
        self.write(number, Self::render)
    }

    fn render(&mut self) -> Result<(), Fault> {
        let Self { chunk, batch, renderer, departures, outputs, .. } = self;
        match renderer.render(chunk, batch, departures.drain(..), &mut |portions| Ok(outputs.write(portions)?)) {
            Err(Halt::Fault(fault)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Numbers and addresses what `write` writes as the next output of a partition.
    fn write(&mut self, number: i32, write: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let (first, &mut Partition { rows, records, .. }) = (first_number(number) as u64, self.partition(number));
        let [data, log] = &self.topics;
        let first_row = if data.is_some() { first + rows } else { 1 + self.progress.file_rows };
        data.iter().for_each(|data| data.aim(number, first_row));
        log.iter().for_each(|log| log.aim(number % log.topic.partitions, first + records));
        self.renderer.next_row = first_row;
        write(self)?;

        let count = self.renderer.next_row - first_row;
        let records = self.topics[1].as_ref().map_or(0, |log| log.next_number() - first);
        self.outcome.rows_out += count;
        self.partition(number).records = records;
        *if self.topics[0].is_some() { &mut self.partition(number).rows } else { &mut self.progress.file_rows } +=
            count;
        Ok(())
    }

    pub fn rows_in(&self) -> u64 {
        self.outcome.rows_in
    }

    pub fn finish(self) -> Result<Outcome, Fault> {
        self.outputs.finish(b"")?;
        let routers = || self.progress.partitions.values().map(|partition| &partition.router);
        Ok(Outcome {
            records: self.renderer.counts,
            delayed: routers().map(|router| router.delayed).sum(),
            moved: routers().map(|router| router.moved).sum(),
            ..self.outcome
        })
    }
}
