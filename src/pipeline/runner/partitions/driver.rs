//! Takes a topic's messages through an operator to its sink, and makes checkpoints.
//!
//! A checkpoint waits until all output is acknowledged, then saves the state, then commits. Whatever comes after the
//! last one is done again by the next run, from the same state and so with the same result.

use std::time::{Duration, Instant};

use rdkafka::Message;
use serde::Serialize;

use super::batch::MessageBatch;
use super::checkpoint::{At, Checkpoint, PER_PARTITION, first_number, offset_of};
use super::clocks::Clocks;
use crate::engine::{self, Identity};
use crate::error::Fault;
use crate::io::connector::kafka::{KafkaConsumer, envelope_of};
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, Envelopes};
use crate::pipeline::runner::Pusher;
use crate::pipeline::{Observer, OnBadRow, Operator, RowError, SharedSink, Source, TopicJob, bad_row};

pub struct Driver<'a, O: Operator, K> {
    pub job: TopicJob,
    pub consumer: &'a KafkaConsumer,
    pub source: &'a Source<'a>,
    pub observer: &'a dyn Observer,
    pub operator: &'a O,
    pub sink: K,
    pub identity: Identity,
    pub checkpoint: Checkpoint<O::State>,
    pub clocks: Clocks,
    pub batch: MessageBatch<'a>,
    pub chunk: Box<dyn Chunk>,
    pub pusher: Pusher<O::Work>,
    /// The count of messages that this run has worked on.
    pub messages: u64,
    pub has_left_out_tombstones: bool,
    /// The bad row at which the run is to stop. All before it has been worked on, and nothing after it.
    pub stop: Option<Fault>,
}

impl<O: Operator<State: Serialize>, K: SharedSink<O>> Driver<'_, O, K> {
    pub fn take(&mut self, message: &impl Message) -> Result<(), Fault> {
        let at = (message.partition(), message.offset());
        if at.1 >= PER_PARTITION - 1 || i64::from(at.0) >= i64::MAX / PER_PARTITION {
            let place = Envelopes::place_of(&self.job.address.to_string(), at.0, at.1);
            let limits = "over the limit of 922,336 for a partition or of 10^13 for an offset";
            return Err(Fault::new(format!("{place}: this is {limits}")));
        }
        if !self.batch.goes_on_at(at) {
            self.work()?;
        }
        let (mut envelope, is_whole) = envelope_of(message);
        let added = match message.payload() {
            None => Err("it is a tombstone"),
            Some(_) if !is_whole && !self.job.is_observed => Err("the name of a header is not UTF-8"),
            Some(value) => self.batch.add(at, &mut envelope, value),
        };
        added.or_else(|cause| self.take_raw(at, self.batch.raw(at, &envelope, message.payload(), cause)))
    }

    fn take_raw(&mut self, at: At, mut message: RawMessage) -> Result<(), Fault> {
        self.work()?;
        self.stop = self.stop.take().or_else(|| self.refusal(&message));
        if self.stop.is_some() {
            return Ok(());
        }
        message.is_left_out = message.value.is_none() && self.job.producers[0].is_none();
        if message.is_left_out && !self.job.is_observed && !std::mem::replace(&mut self.has_left_out_tombstones, true) {
            self.observer
                .notice(&format!("{}: a file has no place for this tombstone, or any other", message.place(0)));
        }
        let rows = std::mem::replace(&mut self.chunk, Box::new(message));
        let outcome = self.decode(at).map_err(|error| self.explain(error)).and_then(|()| self.push(at, 1));
        self.chunk = rows;
        outcome
    }

    /// The fault, if the run has to stop at a message that is no row.
    fn refusal(&self, message: &RawMessage) -> Option<Fault> {
        let help = match self.source.job.on_bad_row {
            _ if message.value.is_none() || self.job.is_observed => return None,
            OnBadRow::Stop => bad_row::GO_ON,
            OnBadRow::Pass if self.job.producers[0].is_none() => {
                "it cannot be a line of a file, so use --on-bad-row skip"
            }
            OnBadRow::Pass | OnBadRow::Skip => return None,
        };
        Some(Fault::new(format!("{}: this message is bad: {}", message.place(0), message.cause)).help(help))
    }

    /// Works on the rows that have been gathered.
    pub fn work(&mut self) -> Result<(), Fault> {
        let (start, rows) = (self.batch.start(), self.batch.rows());
        if rows == 0 || self.stop.is_some() {
            return Ok(());
        }
        if let Err((sound_rows, fault)) = self.batch.fetch() {
            return self.stop_after(sound_rows, fault);
        }
        self.batch.load(&mut *self.chunk);
        let Err(error) = self.decode(start) else {
            self.batch.keep_rows(0);
            return self.push(start, rows);
        };
        let (sound_rows, fault) = (error.row(), self.explain(error));
        self.batch.unload(&mut *self.chunk);
        self.stop_after(sound_rows, fault)
    }

    fn stop_after(&mut self, sound_rows: usize, fault: Fault) -> Result<(), Fault> {
        self.batch.keep_rows(sound_rows);
        self.work()?;
        self.stop.get_or_insert(fault);
        Ok(())
    }

    fn decode(&mut self, (partition, offset): At) -> Result<(), RowError> {
        let first =
            if self.job.is_observed { self.checkpoint.file_rows as i64 + 1 } else { first_number(partition) + offset };
        self.pusher.decode(self.operator, &mut *self.chunk, first)
    }

    fn explain(&self, error: RowError) -> Fault {
        let is_malformed = matches!(error, RowError::Bad(bad) if bad.column.is_none());
        let fault = error.into_fault(&*self.chunk, self.operator.plan());
        // A message cannot be mended as a line can.
        if is_malformed { fault.help(bad_row::GO_ON) } else { fault }
    }

    /// Takes the decoded chunk, which holds so many messages from `start` on, to the sink.
    fn push(&mut self, (partition, offset): At, messages: usize) -> Result<(), Fault> {
        self.checkpoint.partition(partition).next = Some(offset + messages as i64);
        self.messages += messages as u64;
        self.observer.progress(false, self.messages, None);
        let stream = if self.job.is_observed { 0 } else { partition };
        self.write(stream, |Self { pusher, operator, checkpoint, clocks, chunk, sink, .. }| {
            let state = &mut checkpoint.partition(stream).state;
            let pushed = match clocks.are_running {
                true => pusher.push_live((*operator, state, clocks.of(stream)), chunk, sink),
                false => pusher.push((*operator, state), chunk, sink),
            };
            pushed.map_err(|error| error.into_fault(&**chunk, operator.plan()))
        })
    }

    /// Moves the clocks of the streams that are read to their end, and tells whether that has let anything out.
    pub fn tick(&mut self, step: i64, is_read: impl Fn(usize) -> bool) -> Result<bool, Fault> {
        let Self { job, operator, checkpoint: Checkpoint { partitions, .. }, clocks, .. } = self;
        let rests = clocks.rests(step);
        let runs = |stream: i32| match job.is_observed {
            true => stream == 0 && partitions.keys().all(|&number| is_read(number as usize)),
            false => is_read(stream as usize),
        };
        for (&number, partition) in partitions.iter().filter(|(number, _)| runs(**number)) {
            let clock = clocks.of(number);
            clock.now += step;
            if !rests && operator.is_due(&partition.state, clock) {
                clocks.due.push(number);
            }
        }
        if self.clocks.due.is_empty() {
            return Ok(false);
        }
        if self.job.folder.is_some() {
            let saving = self.save()?;
            self.clocks.rest_after(saving);
        }
        self.advance().map(|()| true)
    }

    /// Lets out what is due by the clocks.
    pub fn advance(&mut self) -> Result<(), Fault> {
        std::mem::take(&mut self.clocks.due).into_iter().try_for_each(|stream| {
            self.write(stream, |Self { pusher, operator, checkpoint, clocks, source, sink, .. }| {
                let state = &mut checkpoint.partition(stream).state;
                pusher.advance((*operator, state, clocks.of(stream)), source.new_chunk(), sink)
            })
        })
    }

    /// Lets all that waits in a partition leave, as at the end of an input.
    pub fn finish(&mut self, partition: i32) -> Result<(), Fault> {
        self.write(partition, |Self { pusher, operator, checkpoint, source, sink, .. }| {
            pusher.finish((*operator, &mut checkpoint.partition(partition).state), source.new_chunk(), sink)
        })
    }

    pub fn finish_all(&mut self) -> Result<(), Fault> {
        self.checkpoint.is_ending = false;
        Vec::from_iter(self.checkpoint.partitions.keys().copied())
            .into_iter()
            .try_for_each(|number| self.finish(number))
    }

    /// Numbers and addresses what `write` writes as the next output of a partition.
    fn write(&mut self, partition: i32, write: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        let before = self.checkpoint.aim(partition, &self.job.producers);
        self.pusher.rows_out = before;
        write(self)?;
        self.checkpoint.count(partition, self.pusher.rows_out - before, &self.job.producers);
        Ok(())
    }

    /// For this member the partitions end here, so the next one neither misses nor repeats what was waiting.
    pub fn give_back(&mut self, partitions: &[i32]) -> Result<(), Fault> {
        self.work()?;
        if self.stop.is_none() {
            partitions.iter().try_for_each(|&number| self.finish(number))?;
        }
        self.make_checkpoint(true)?;
        for &number in partitions {
            let partition = self.checkpoint.partition(number);
            (partition.next, partition.state) = Default::default();
            self.clocks.reset(number);
        }
        self.consumer.release()
    }

    /// Gives the time that saving took. Unless it `waits`, a commit that fails is left to the next.
    pub fn make_checkpoint(&mut self, waits: bool) -> Result<Duration, Fault> {
        let saving = self.save()?;
        if self.consumer.has_group() && !self.job.has_columnar_output {
            self.job.files.checkpoint()?;
            self.consumer.commit(self.offsets_to_commit(), waits)?;
        }
        Ok(saving)
    }

    pub fn save(&mut self) -> Result<Duration, Fault> {
        self.sink.flush()?;
        let Some(folder) = &self.job.folder else { return Ok(Duration::ZERO) };
        self.checkpoint.file_lengths = self.job.files.settle()?;
        let start = Instant::now();
        folder.save(&engine::save(&self.identity, &(&self.checkpoint, self.sink.save(), &self.clocks)))?;
        Ok(start.elapsed())
    }

    /// For each partition, the first message of which some output is still to come.
    pub fn offsets_to_commit(&self) -> Vec<At> {
        let first_unfinished = |(number, next): At| {
            let waiting = self.operator.oldest_waiting(&self.checkpoint.partitions[&number].state);
            (number, waiting.map_or(next, |position| offset_of(position).min(next)))
        };
        self.checkpoint.places().into_iter().filter(|_| !self.job.is_observed).map(first_unfinished).collect()
    }
}
