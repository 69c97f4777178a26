//! What a run saves and commits.
//!
//! A checkpoint waits until all output is acknowledged, then saves the state, then commits. Whatever comes after the
//! last one is done again by the next run, from the same state and so with the same result.

use std::time::{Duration, Instant};

use rdkafka::message::BorrowedMessage;

use super::relay::Relay;
use super::{At, Consumer, Ends, consume};
use crate::engine::{self, Identity, State};
use crate::error::Fault;
use crate::io::connector::kafka::{Inbox, MessageReader};
use crate::io::connector::{Files, Folder};
use crate::jobs::pollute::Outcome;

pub struct Session<'a, R: MessageReader> {
    pub relay: Relay<'a, R>,
    pub inbox: &'a Inbox,
    pub folder: Option<&'a Folder>,
    pub files: Files,
    pub identity: Identity,
    /// Whether what has been written counts as delivered before the outputs are complete.
    pub commits_early: bool,
}

impl<R: MessageReader> Session<'_, R> {
    pub fn run(mut self, ends: Option<Vec<i64>>) -> Result<Outcome, Fault> {
        let mut ends = ends.map(Ends::at);
        if self.relay.progress.is_ending {
            self.flush_all()?;
        }
        consume(self.inbox, &mut self, &mut ends)?;

        // With a folder, an interrupt is only a pause, and what waits is saved.
        let has_ended = self.folder.is_none() || ends.is_some_and(|ends| ends.are_reached());
        if has_ended && !self.is_stopped() {
            self.relay.progress.is_ending = true;
            self.save()?;
            self.flush_all()?;
        }
        self.save()?;
        let (offsets, stop) = (self.relay.progress.offsets_to_commit(), self.relay.stop.take());
        let outcome = self.relay.finish()?;
        self.files.finish(outcome.rows_in > 0)?;
        self.inbox.commit(offsets, true)?;
        stop.map_or(Ok(outcome), Err)
    }

    fn flush_all(&mut self) -> Result<(), Fault> {
        self.relay.progress.is_ending = false;
        let numbers: Vec<_> = self.relay.progress.partitions.keys().copied().collect();
        numbers.into_iter().try_for_each(|number| self.relay.flush(number))
    }

    fn save(&mut self) -> Result<Duration, Fault> {
        self.relay.outputs.settle()?;
        let Some(folder) = self.folder else { return Ok(Duration::ZERO) };
        self.relay.progress.file_lengths = self.files.settle()?;
        let start = Instant::now();
        folder.save(&engine::save(&self.identity, &self.relay.progress))?;
        Ok(start.elapsed())
    }
}

impl<R: MessageReader> Consumer for Session<'_, R> {
    fn places(&self) -> Vec<At> {
        self.relay.progress.places()
    }

    fn move_to(&mut self, (number, next): At) {
        self.relay.partition(number).next = Some(next);
    }

    fn take(&mut self, at: At, message: &BorrowedMessage<'_>) -> Result<(), Fault> {
        self.relay.take(at, message)
    }

    fn gathered(&self) -> usize {
        self.relay.stretch.rows()
    }

    fn work(&mut self) -> Result<(), Fault> {
        self.relay.work()
    }

    fn is_stopped(&self) -> bool {
        self.relay.stop.is_some()
    }

    fn checkpoint(&mut self, waits: bool) -> Result<Duration, Fault> {
        let saving = self.save()?;
        if self.commits_early && self.inbox.has_group() {
            self.files.checkpoint()?;
            self.inbox.commit(self.relay.progress.offsets_to_commit(), waits)?;
        }
        Ok(saving)
    }

    fn give_back(&mut self, partitions: &[i32]) -> Result<(), Fault> {
        if !self.is_stopped() {
            partitions.iter().try_for_each(|&number| self.relay.flush(number))?;
        }
        self.checkpoint(true)?;
        for &number in partitions {
            let partition = self.relay.partition(number);
            (partition.next, partition.state) = (None, State::default());
        }
        Ok(())
    }
}
