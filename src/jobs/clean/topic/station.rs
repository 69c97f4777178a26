//! Takes messages through the steps to the outputs, and commits no offset whose row is still with them.

use std::collections::BTreeMap;
use std::time::Duration;

use rdkafka::message::BorrowedMessage;

use super::series::Series;
use crate::data::table::Word;
use crate::engine::repair::{Cleaner, Routine, Row};
use crate::error::Fault;
use crate::io::connector::Files;
use crate::io::connector::kafka::{Inbox, MessageReader};
use crate::io::format::Chunk;
use crate::io::format::message::Envelope;
use crate::jobs::clean::{Load, Scribe, Tally};
use crate::jobs::pollute::{Observer, OnBadRow};
use crate::pipeline::partitions::{
    At, Consumer, Ends, Other, Partition, Progress, Stretch, Topics, consume, first_number, offset_of,
};
use crate::pipeline::{Loader, bad_row, number_keys};
use crate::runtime::Keys;

const UNIQUE_KEYS: &str = "no message key has come twice, and each is cleaned by itself; if the keys are ids of \
                           messages, pass --across-keys";

pub struct Station<'a, R: MessageReader> {
    pub inbox: &'a Inbox,
    pub files: Files,
    pub keeps_keys_apart: bool,
    pub has_told_of_keys: bool,
    pub stretch: Stretch<'a, R>,
    pub on_bad_row: OnBadRow,
    pub loader: &'a Loader,
    pub routine: &'a Routine<'a>,
    pub scribe: Scribe<'a, R::Chunk>,
    pub load: Load<R::Chunk>,
    pub progress: Progress<Lane<'a>>,
    pub topics: Topics,
    pub commits_early: bool,
    pub observer: &'a dyn Observer,
    /// The bad row at which the run is to stop. All before it has gone to the steps, and nothing after it.
    pub stop: Option<Fault>,
}

/// The steps of one partition.
pub struct Lane<'a> {
    cleaner: Cleaner<'a>,
    keys: Keys,
    series: Series,
    /// The messages that are with the steps, by position.
    held: BTreeMap<Word, Held>,
}

/// A message that is no row waits among the rows all the same: a tombstone must not overtake what it deletes.
enum Held {
    Row,
    Skipped,
    Passed { envelope: Vec<u8>, value: Option<Vec<u8>> },
}

impl<'a> Lane<'a> {
    pub fn new(routine: &'a Routine<'a>) -> Self {
        Self { cleaner: routine.start(), keys: Keys::default(), series: Series::default(), held: BTreeMap::new() }
    }
}

impl<'a, R: MessageReader> Station<'a, R> {
    pub fn run(mut self, mut ends: Option<Ends>) -> Result<Tally, Fault> {
        consume(self.inbox, &mut self, &mut ends)?;
        self.flush(&Vec::from_iter(self.progress.partitions.keys().copied()))?;
        let (offsets, tally) = (self.offsets_to_commit(), self.scribe.finish()?);
        self.files.finish(tally.rows_in > 0)?;
        self.inbox.commit(offsets, true)?;
        self.stop.map_or(Ok(tally), Err)
    }

    fn partition(&mut self, number: i32) -> &mut Partition<Lane<'a>> {
        self.progress.partitions.entry(number).or_insert_with(|| Partition::at(None, Lane::new(self.routine)))
    }

    fn offsets_to_commit(&self) -> Vec<At> {
        let first_held = |number| self.progress.partitions[&number].router.held.keys().next().copied().map(offset_of);
        self.progress.places().into_iter().map(|(number, next)| (number, first_held(number).unwrap_or(next))).collect()
    }

    fn take_other(&mut self, at: At, other: &Other<'_>) -> Result<(), Fault> {
        self.work()?;
        self.stop = self.stop.take().or_else(|| self.stretch.refusal(at, other, self.topics[0].is_some()));
        if self.is_stopped() {
            return Ok(());
        }
        self.partition(at.0).next = Some(at.1 + 1);
        let (position, goes_to_topic) = (first_number(at.0) + at.1, self.topics[0].is_some());
        if let Some(key) = other.envelope.key.filter(|_| other.bad.is_none()) {
            self.partition(at.0).router.series.delete(key, position, goes_to_topic);
        }
        let held = if other.bad.is_some() && self.on_bad_row == OnBadRow::Skip {
            Held::Skipped
        } else if goes_to_topic {
            let mut envelope = Vec::new();
            other.envelope.write(&mut envelope);
            Held::Passed { envelope, value: other.bad.map(|(value, _)| value.to_vec()) }
        } else {
            self.stretch.leave_out_tombstone(at).iter().for_each(|notice| self.observer.notice(notice));
            return Ok(());
        };
        self.scribe.tally.rows_in += 1;
        self.scribe.tally.bad_rows += u64::from(other.bad.is_some());
        let lane = &mut self.partition(at.0).router;
        lane.held.insert(position, held);
        let done = lane.cleaner.take(vec![Row::malformed(position)]);
        self.write(at.0, done)
    }

    /// Ends the streams of these partitions. After a bad row their rows are left to the next run, which can go on.
    fn flush(&mut self, numbers: &[i32]) -> Result<(), Fault> {
        for &number in if self.is_stopped() { &[] } else { numbers } {
            let fresh = self.routine.start();
            let done = std::mem::replace(&mut self.partition(number).router.cleaner, fresh).finish(Vec::new());
            self.write(number, done)?;
        }
        Ok(())
    }

    fn write(&mut self, number: i32, done: Vec<Row>) -> Result<(), Fault> {
        let done = self.partition(number).router.series.behind_tombstones(done);
        let first_row = self.progress.aim(number, &self.topics);
        *self.scribe.next_row() = first_row;
        let mut written = 0;
        for (at, row) in done.iter().enumerate() {
            let held = self.partition(number).router.held.remove(&row.position);
            let Some(other @ (Held::Skipped | Held::Passed { .. })) = held else { continue };
            self.scribe.write(&done[std::mem::replace(&mut written, at + 1)..at])?;
            if let (Held::Passed { envelope, value }, Some(outbox)) = (other, &self.topics[0]) {
                let envelope = postcard::from_bytes(&envelope).expect("it was written here");
                outbox.send(&envelope, value.as_deref())?;
                *self.scribe.next_row() += 1;
                self.scribe.tally.rows_out += 1;
            } else {
                self.scribe.write_skipped(row.position)?;
            }
        }
        self.scribe.write(&done[written..])?;
        self.progress.count(number, *self.scribe.next_row() - first_row, &self.topics);
        Ok(())
    }
}

impl<R: MessageReader> Consumer for Station<'_, R> {
    fn places(&self) -> Vec<At> {
        self.progress.places()
    }

    fn move_to(&mut self, (number, next): At) {
        self.partition(number).next = Some(next);
    }

    fn take(&mut self, at: At, message: &BorrowedMessage<'_>) -> Result<(), Fault> {
        if !self.stretch.goes_on_at(at) {
            self.work()?;
        }
        self.stretch.add(at, message)?.map_or(Ok(()), |other| self.take_other(at, &other))
    }

    fn gathered(&self) -> usize {
        self.stretch.rows()
    }

    fn work(&mut self) -> Result<(), Fault> {
        if self.gathered() == 0 || self.is_stopped() {
            return Ok(());
        }
        let ((number, offset), loading) = (self.stretch.start(), &self.loader.machine.plan);
        let mut load = std::mem::take(&mut self.load);
        self.stretch.load(&mut load.chunk);
        self.stretch.keep_rows(0);
        let (mut rows, misfits) =
            self.loader.decode(&mut load.chunk, &mut load.batch, first_number(number) + offset)?;
        if let Some(&bad) = load.batch.bad.first().filter(|_| self.on_bad_row == OnBadRow::Stop) {
            self.stop = Some(bad_row::fault(&load.chunk, loading, bad).help(bad_row::GO_ON));
            rows.truncate(bad.row as usize);
        }
        let (count, apart) = (rows.len(), self.keeps_keys_apart);
        let Partition { next, router: lane, .. } = self.partition(number);
        *next = Some(offset + count as i64);
        number_keys(loading, &load.batch, &mut lane.keys, &mut rows);
        for (at, row) in rows.iter_mut().enumerate() {
            lane.series.admit(row, load.chunk.envelope(at).and_then(Envelope::key_in), apart);
        }
        lane.held.extend(rows.iter().map(|row| (row.position, Held::Row)));
        let done = lane.cleaner.take(rows);
        if apart && lane.series.has_only_unique_keys() && !std::mem::replace(&mut self.has_told_of_keys, true) {
            self.observer.notice(UNIQUE_KEYS);
        }

        self.scribe.note_misfits(loading, &load.chunk, &misfits);
        self.load = self.scribe.admit(load, count);
        self.observer.progress(false, self.scribe.tally.rows_in, None);
        self.write(number, done)
    }

    fn is_stopped(&self) -> bool {
        self.stop.is_some()
    }

    fn checkpoint(&mut self, waits: bool) -> Result<Duration, Fault> {
        self.scribe.settle()?;
        if self.commits_early {
            self.files.checkpoint()?;
            self.inbox.commit(self.offsets_to_commit(), waits)?;
        }
        Ok(Duration::ZERO)
    }

    fn give_back(&mut self, partitions: &[i32]) -> Result<(), Fault> {
        self.flush(partitions)?;
        self.checkpoint(true)?;
        for &number in partitions {
            let partition = self.partition(number);
            (partition.next, partition.router.keys, partition.router.series) = Default::default();
        }
        Ok(())
    }
}
