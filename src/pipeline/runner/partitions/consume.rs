//! The loop that reads a topic, and decides when to work and when to make a checkpoint.

use std::time::{Duration, Instant};

use rdkafka::Message;
use serde::Serialize;

use super::backlog::Backlog;
use super::driver::Driver;
use super::lag::Lag;
use super::merge::{Merge, Outlook};
use super::ranking::Ranking;
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::kafka::Arrival;
use crate::pipeline::live::Stopwatch;
use crate::pipeline::{Operator, SharedSink};

const IDLE: Duration = Duration::from_millis(50);

impl<O: Operator<State: Serialize>, K: SharedSink<O>> Driver<'_, O, K> {
    /// Reads until a bad row stops it, an interrupt comes or, with `--until-end`, the backlog is read.
    pub fn consume(&mut self, backlog: &mut Backlog) -> Result<(), Fault> {
        let (consumer, until_end) = (self.consumer, self.job.until_end);
        self.subscribe(backlog)?;
        // The sample and the starting points are saved before any output hangs on them.
        self.make_checkpoint(true)?;

        let mut partitions = consumer.topic.partitions as usize;
        let (mut merge, mut lag, mut stopwatch) = (Merge::default(), Lag::default(), Stopwatch::start());
        let mut ranking = Ranking::new(self.operator, self.source, &self.job.address.to_string());
        let interval = consumer.commit_interval();
        let (mut due, mut has_news) = (Instant::now() + interval, false);
        while !is_interrupted() && self.stop.is_none() && !(until_end && backlog.is_read()) {
            if self.job.is_observed {
                merge.cover(partitions);
            }
            let arrival =
                consumer.next(if self.batch.rows() > 0 || merge.is_filling() { Duration::ZERO } else { IDLE })?;
            let is_idle = matches!(arrival, Arrival::Nothing);
            has_news |= matches!(arrival, Arrival::Message(_) | Arrival::CaughtUp(_));
            match arrival {
                Arrival::Message(message) => {
                    let (partition, next) = (message.partition(), message.offset() + 1);
                    lag.arrived(partition, next);
                    stopwatch.unanswered = Duration::ZERO;
                    if !backlog.reach(partition, next) && until_end {
                        continue;
                    }
                    let is_filling = if merge.covers(partition) {
                        merge.add(message.detach(), consumer)?;
                        merge.is_filling()
                    } else {
                        self.take(&message)?;
                        self.batch.rows() > 1
                    };
                    // The clock is read only between batches.
                    if is_filling {
                        continue;
                    }
                }
                Arrival::CaughtUp(partition) => {
                    // The last offsets may be those of a transaction's markers, which no consumer sees.
                    backlog.reach(partition, i64::MAX);
                    lag.clear(partition);
                }
                Arrival::Revoked(partitions) => self.give_back(&partitions)?,
                Arrival::Nothing => {}
            }
            let now = Instant::now();
            if merge.covers(0) {
                lag.refresh(consumer);
                self.take_merged((&mut merge, &mut ranking), Outlook { backlog, lag: &lag, now: Some(now) })?;
            }
            if is_idle {
                self.work()?;
                if let Some(step) = stopwatch.lap().filter(|_| self.clocks.are_running && self.stop.is_none()) {
                    lag.refresh(consumer);
                    has_news |= self.tick(step, |partition| !backlog.awaits(partition) && !lag.is_behind(partition))?;
                }
            }
            if has_news && now >= due {
                self.catch_up(backlog, &merge)?;
                let saving = self.make_checkpoint(false)?;
                // However large the state grows, saving it takes at most a tenth of the time.
                (due, has_news) = (Instant::now() + interval.max(9 * saving), false);
            }
            if !until_end && !consumer.is_member {
                let asked = Instant::now();
                for (number, start) in consumer.refresh(partitions)? {
                    (self.checkpoint.partition(number).next, partitions) = (Some(start), partitions + 1);
                }
                stopwatch.unanswered += asked.elapsed();
            }
        }
        self.take_merged((&mut merge, &mut ranking), Outlook { backlog, lag: &lag, now: None })?;
        self.catch_up(backlog, &merge)
    }

    fn take_merged(
        &mut self,
        (merge, ranking): (&mut Merge, &mut Ranking<'_, O>),
        outlook: Outlook<'_>,
    ) -> Result<(), Fault> {
        merge.rank(Instant::now(), |messages| ranking.ranks_of(messages));
        while let Some(message) = merge.next(outlook, self.consumer)? {
            self.take(&message)?;
        }
        Ok(())
    }

    fn subscribe(&mut self, backlog: &mut Backlog) -> Result<(), Fault> {
        if self.consumer.is_member {
            return self.consumer.join();
        }
        // Those that the topic has gained since the state was saved.
        for number in self.checkpoint.places().len() as i32..self.consumer.topic.partitions {
            self.checkpoint.partition(number).next = Some(self.consumer.extent(number)?.start);
        }
        let places = self.checkpoint.places();
        places.iter().for_each(|&(number, next)| _ = backlog.reach(number, next));
        self.consumer.assign(places)
    }

    /// Works on all that has arrived, and moves past the markers after it. Left unread, they would pass for lost
    /// messages once they have expired.
    fn catch_up(&mut self, backlog: &Backlog, merge: &Merge) -> Result<(), Fault> {
        self.work()?;
        if self.stop.is_some() {
            return Ok(());
        }
        for (number, position) in self.consumer.positions()?.into_iter().filter(|&(number, _)| !merge.holds(number)) {
            let position = if self.job.until_end { position.min(backlog.ends[number as usize]) } else { position };
            let next = self.checkpoint.partitions.get_mut(&number).and_then(|partition| partition.next.as_mut());
            next.into_iter().for_each(|next| *next = position.max(*next));
        }
        Ok(())
    }
}
