//! The loop that reads a topic, and decides when to work and when to make a checkpoint.

use std::time::{Duration, Instant};

use rdkafka::Message;
use serde::Serialize;

use super::backlog::Backlog;
use super::driver::Driver;
use super::merge::Merge;
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::kafka::Arrival;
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
        let mut merge = if self.job.is_observed { Merge::of(partitions) } else { Merge::default() };
        let interval = consumer.commit_interval();
        let (mut due, mut has_news) = (Instant::now() + interval, false);
        while !is_interrupted() && self.stop.is_none() && !(until_end && backlog.is_read()) {
            let arrival = consumer.next(if self.batch.rows() > 0 { Duration::ZERO } else { IDLE })?;
            let is_message = matches!(arrival, Arrival::Message(_));
            has_news |= is_message || matches!(arrival, Arrival::CaughtUp(_));
            match arrival {
                Arrival::Message(message) if backlog.reach(message.partition(), message.offset() + 1) || !until_end => {
                    if merge.covers(message.partition()) {
                        merge.add(message.detach(), consumer)?
                    } else {
                        self.take(&message)?
                    }
                }
                Arrival::Message(_) => {}
                // The last offsets may be those of a transaction's markers, which no consumer sees.
                Arrival::CaughtUp(partition) => _ = backlog.reach(partition, i64::MAX),
                Arrival::Revoked(partitions) => self.give_back(&partitions)?,
                Arrival::Nothing => self.work()?,
            }
            while let Some(message) = merge.next(backlog, consumer)? {
                self.take(&message)?;
            }
            // The clock is read only between batches.
            if is_message && self.batch.rows() > 1 && merge.is_over() {
                continue;
            }
            if has_news && Instant::now() >= due {
                self.catch_up(backlog, &merge)?;
                let saving = self.make_checkpoint(false)?;
                // However large the state grows, saving it takes at most a tenth of the time.
                (due, has_news) = (Instant::now() + interval.max(9 * saving), false);
            }
            if !until_end && !consumer.is_member {
                for (number, start) in consumer.refresh(partitions)? {
                    (self.checkpoint.partition(number).next, partitions) = (Some(start), partitions + 1);
                }
            }
        }
        self.catch_up(backlog, &merge)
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
