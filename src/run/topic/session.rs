//! When to read, to save and to commit.
//!
//! A checkpoint waits until all output is acknowledged, then saves the state, then commits. Whatever comes after the
//! last one is done again by the next run, from the same state and so with the same result.

use std::time::{Duration, Instant};

use rdkafka::Message;

use super::relay::Relay;
use crate::engine::{self, Identity, State};
use crate::fault::Fault;
use crate::io::kafka::{Arrival, Inbox, MessageReader};
use crate::io::{Folder, is_interrupted};
use crate::run::summary::Outcome;

const IDLE: Duration = Duration::from_millis(50);
const BETWEEN_COUNTS_OF_PARTITIONS: Duration = Duration::from_secs(60);

pub struct Session<'a> {
    pub inbox: &'a Inbox,
    pub folder: Option<&'a Folder>,
    pub identity: Identity,
    /// Whether what has been written counts as delivered before the outputs are complete.
    pub commits_early: bool,
}

/// With `--until-end`: the offset at which each partition ends, until it has.
pub struct Ends {
    offsets: Vec<Option<i64>>,
    left: usize,
}

impl Ends {
    pub fn at(offsets: Vec<i64>) -> Self {
        Self { left: offsets.len(), offsets: offsets.into_iter().map(Some).collect() }
    }

    pub fn are_reached(&self) -> bool {
        self.left == 0
    }

    /// Notes that nothing before `next` is still to come, and tells whether the offset before it is wanted.
    pub fn reach(&mut self, partition: i32, next: i64) -> bool {
        let end = &mut self.offsets[partition as usize];
        let is_wanted = end.is_some_and(|end| next <= end);
        self.left -= usize::from(end.take_if(|end| next >= *end).is_some());
        is_wanted
    }
}

impl Session<'_> {
    pub fn run<R: MessageReader>(&self, mut relay: Relay<'_, R>, ends: Option<Vec<i64>>) -> Result<Outcome, Fault> {
        let mut ends = ends.map(Ends::at);
        if relay.progress.is_ending {
            self.flush_all(&mut relay)?;
        }
        if self.inbox.is_member {
            self.inbox.join()?;
        } else {
            let places: Vec<_> =
                relay.progress.partitions.iter().filter_map(|(&at, one)| Some((at, one.next?))).collect();
            self.inbox.assign(places.iter().copied())?;
            ends.iter_mut().for_each(|ends| places.iter().for_each(|&(at, next)| _ = ends.reach(at, next)));
            self.add_partitions(&mut relay, self.inbox.topic.partitions)?;
        }
        // The sample and the starting points are saved before any output hangs on them.
        self.checkpoint(&mut relay, true)?;
        self.read(&mut relay, &mut ends)?;

        // With a folder, an interrupt is only a pause, and what waits is saved.
        let has_ended = self.folder.is_none() || ends.is_some_and(|ends| ends.left == 0);
        if has_ended && relay.stop.is_none() {
            relay.progress.is_ending = true;
            self.save(&mut relay)?;
            self.flush_all(&mut relay)?;
        }
        self.save(&mut relay)?;
        let (offsets, stop) = (relay.progress.offsets_to_commit(), relay.stop.take());
        let outcome = relay.finish()?;
        self.inbox.commit(offsets, true)?;
        stop.map_or(Ok(outcome), Err)
    }

    fn read<R: MessageReader>(&self, relay: &mut Relay<'_, R>, ends: &mut Option<Ends>) -> Result<(), Fault> {
        let interval = self.inbox.commit_interval();
        let (mut due, mut counted, mut rows_saved) = (Instant::now() + interval, Instant::now(), 0);
        while !is_interrupted() && relay.stop.is_none() && ends.as_ref().is_none_or(|ends| ends.left > 0) {
            match self.inbox.next(if relay.gathered() > 0 { Duration::ZERO } else { IDLE })? {
                Arrival::Message(message) => {
                    let (partition, offset) = (message.partition(), message.offset());
                    if ends.as_mut().is_none_or(|ends| ends.reach(partition, offset + 1)) {
                        relay.take((partition, offset), &message)?;
                    }
                    // The clock is read only between batches.
                    if relay.gathered() > 1 {
                        continue;
                    }
                }
                // The last offsets may be those of a transaction's markers, which no consumer sees.
                Arrival::CaughtUp(partition) => ends.iter_mut().for_each(|ends| _ = ends.reach(partition, i64::MAX)),
                Arrival::Revoked(partitions) => self.give_back(relay, &partitions)?,
                Arrival::Nothing => relay.work()?,
            }
            let now = Instant::now();
            if now >= due && (relay.gathered() > 0 || relay.rows_in() > rows_saved) {
                relay.work()?;
                let saving = self.checkpoint(relay, false)?;
                // However large the state grows, saving it takes at most a tenth of the time.
                (due, rows_saved) = (Instant::now() + interval.max(9 * saving), relay.rows_in());
            }
            if now > counted + BETWEEN_COUNTS_OF_PARTITIONS && ends.is_none() && !self.inbox.is_member {
                counted = now;
                self.add_partitions(relay, self.inbox.count_partitions().unwrap_or(0))?;
            }
        }
        relay.work()
    }

    /// Reads those that the topic has gained from their start.
    fn add_partitions<R: MessageReader>(&self, relay: &mut Relay<'_, R>, count: i32) -> Result<(), Fault> {
        for number in relay.progress.partitions.len() as i32..count {
            let start = self.inbox.extent(number)?.start;
            relay.partition(number).next = Some(start);
            self.inbox.assign([(number, start)])?;
        }
        Ok(())
    }

    /// For this member the partitions end here, so the next one neither misses nor repeats what was waiting.
    fn give_back<R: MessageReader>(&self, relay: &mut Relay<'_, R>, partitions: &[i32]) -> Result<(), Fault> {
        relay.work()?;
        if relay.stop.is_none() {
            partitions.iter().try_for_each(|&number| relay.flush(number))?;
        }
        self.checkpoint(relay, true)?;
        for &number in partitions {
            let partition = relay.partition(number);
            (partition.next, partition.state) = (None, State::default());
        }
        self.inbox.release()
    }

    fn flush_all<R: MessageReader>(&self, relay: &mut Relay<'_, R>) -> Result<(), Fault> {
        relay.progress.is_ending = false;
        let numbers: Vec<_> = relay.progress.partitions.keys().copied().collect();
        numbers.into_iter().try_for_each(|number| relay.flush(number))
    }

    /// Gives the time that saving took.
    fn checkpoint<R: MessageReader>(&self, relay: &mut Relay<'_, R>, waits: bool) -> Result<Duration, Fault> {
        let saving = self.save(relay)?;
        if self.commits_early && self.inbox.has_group() {
            self.inbox.commit(relay.progress.offsets_to_commit(), waits)?;
        }
        Ok(saving)
    }

    fn save<R: MessageReader>(&self, relay: &mut Relay<'_, R>) -> Result<Duration, Fault> {
        relay.outputs.settle()?;
        let Some(folder) = self.folder else { return Ok(Duration::ZERO) };
        relay.progress.file_lengths = folder.settle_files()?;
        let start = Instant::now();
        folder.save(&engine::save(&self.identity, &relay.progress))?;
        Ok(start.elapsed())
    }
}
