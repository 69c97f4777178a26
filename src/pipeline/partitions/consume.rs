//! The loop that reads a topic, and decides when to work and when to commit.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use rdkafka::Message;
use rdkafka::message::BorrowedMessage;

use super::At;
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::kafka::{Arrival, Inbox};

const IDLE: Duration = Duration::from_millis(50);

/// What the messages go to.
pub trait Consumer {
    /// The partitions that it reads, each with its next offset.
    fn places(&self) -> Vec<At>;

    /// Sets the next offset of a partition, which may be a new one.
    fn move_to(&mut self, at: At);

    fn take(&mut self, at: At, message: &BorrowedMessage<'_>) -> Result<(), Fault>;

    /// The count of rows that wait for [`Consumer::work`].
    fn gathered(&self) -> usize;

    fn work(&mut self) -> Result<(), Fault>;

    /// Whether it has met a bad row at which the run is to stop.
    fn is_stopped(&self) -> bool;

    /// Waits until all output is acknowledged, and commits. Gives the time that saving its state took.
    fn checkpoint(&mut self, waits: bool) -> Result<Duration, Fault>;

    /// For this member the partitions end here, so the next one neither misses nor repeats what was waiting.
    fn give_back(&mut self, partitions: &[i32]) -> Result<(), Fault>;
}

/// With `--until-end`: the offset at which each partition ends.
pub struct Ends {
    offsets: Vec<i64>,
    are_reached: Vec<bool>,
    left: usize,
}

impl Ends {
    pub fn at(offsets: Vec<i64>) -> Self {
        Self { left: offsets.len(), are_reached: vec![false; offsets.len()], offsets }
    }

    pub fn are_reached(&self) -> bool {
        self.left == 0
    }

    /// Notes that nothing before `next` is still to come, and tells whether the offset before it is wanted.
    pub fn reach(&mut self, partition: i32, next: i64) -> bool {
        let (end, is_reached) = (self.offsets[partition as usize], &mut self.are_reached[partition as usize]);
        let is_wanted = !*is_reached && next <= end;
        if !*is_reached && next >= end {
            (*is_reached, self.left) = (true, self.left - 1);
        }
        is_wanted
    }
}

/// Reads until the ends are reached, the consumer stops or an interrupt comes.
pub fn consume(inbox: &Inbox, consumer: &mut impl Consumer, ends: &mut Option<Ends>) -> Result<(), Fault> {
    if inbox.is_member {
        inbox.join()?;
    } else {
        let places = consumer.places();
        inbox.assign(places.iter().copied())?;
        ends.iter_mut().for_each(|ends| places.iter().for_each(|&(at, next)| _ = ends.reach(at, next)));
        // Those that the topic has gained since the state was saved.
        for number in places.len() as i32..inbox.topic.partitions {
            let start = (number, inbox.extent(number)?.start);
            consumer.move_to(start);
            inbox.assign([start])?;
        }
    }
    // The sample and the starting points are saved before any output hangs on them.
    consumer.checkpoint(true)?;

    let interval = inbox.commit_interval();
    let (mut due, mut has_news) = (Instant::now() + interval, false);
    let mut partitions = inbox.topic.partitions as usize;
    while !is_interrupted() && !consumer.is_stopped() && !ends.as_ref().is_some_and(Ends::are_reached) {
        match inbox.next(if consumer.gathered() > 0 { Duration::ZERO } else { IDLE })? {
            Arrival::Message(message) => {
                let (partition, offset) = (message.partition(), message.offset());
                if ends.as_mut().is_none_or(|ends| ends.reach(partition, offset + 1)) {
                    consumer.take((partition, offset), &message)?;
                    has_news = true;
                }
                // The clock is read only between batches.
                if consumer.gathered() > 1 {
                    continue;
                }
            }
            // The last offsets may be those of a transaction's markers, which no consumer sees.
            Arrival::CaughtUp(partition) => {
                ends.iter_mut().for_each(|ends| _ = ends.reach(partition, i64::MAX));
                has_news = true;
            }
            Arrival::Revoked(partitions) => {
                consumer.work()?;
                consumer.give_back(&partitions)?;
                inbox.release()?;
            }
            Arrival::Nothing => consumer.work()?,
        }
        if has_news && Instant::now() >= due {
            catch_up(inbox, consumer, ends.as_ref())?;
            let saving = consumer.checkpoint(false)?;
            // However large the state grows, saving it takes at most a tenth of the time.
            (due, has_news) = (Instant::now() + interval.max(9 * saving), false);
        }
        if ends.is_none() && !inbox.is_member {
            let gained = inbox.survey(partitions)?;
            partitions += gained.len();
            gained.into_iter().for_each(|start| consumer.move_to(start));
        }
    }
    catch_up(inbox, consumer, ends.as_ref())
}

/// Works on all that has arrived, and moves past the markers after it. Left unread, they would pass for lost messages
/// once they have expired.
fn catch_up(inbox: &Inbox, consumer: &mut impl Consumer, ends: Option<&Ends>) -> Result<(), Fault> {
    consumer.work()?;
    if consumer.is_stopped() {
        return Ok(());
    }
    let places: HashMap<_, _> = consumer.places().into_iter().collect();
    for (partition, position) in inbox.positions()? {
        let position = ends.map_or(position, |ends| position.min(ends.offsets[partition as usize]));
        if places.get(&partition).is_some_and(|&next| next < position) {
            consumer.move_to((partition, position));
        }
    }
    Ok(())
}
