//! The loop that reads a topic, and decides when to work and when to commit.

use std::time::{Duration, Instant};

use rdkafka::Message;
use rdkafka::message::BorrowedMessage;

use super::stretch::At;
use crate::fault::Fault;
use crate::io::is_interrupted;
use crate::io::kafka::{Arrival, Inbox};

const IDLE: Duration = Duration::from_millis(50);
const BETWEEN_COUNTS_OF_PARTITIONS: Duration = Duration::from_secs(60);

/// What the messages go to.
pub trait Consumer {
    /// The partitions that it reads, each with its next offset.
    fn places(&self) -> Vec<At>;

    fn add_partition(&mut self, at: At);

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

/// Reads until the ends are reached, the consumer stops or an interrupt comes.
pub fn consume(inbox: &Inbox, consumer: &mut impl Consumer, ends: &mut Option<Ends>) -> Result<(), Fault> {
    if inbox.is_member {
        inbox.join()?;
    } else {
        let places = consumer.places();
        inbox.assign(places.iter().copied())?;
        ends.iter_mut().for_each(|ends| places.iter().for_each(|&(at, next)| _ = ends.reach(at, next)));
        add_partitions(inbox, consumer, inbox.topic.partitions)?;
    }
    // The sample and the starting points are saved before any output hangs on them.
    consumer.checkpoint(true)?;

    let interval = inbox.commit_interval();
    let (mut due, mut counted, mut has_news) = (Instant::now() + interval, Instant::now(), false);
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
            Arrival::CaughtUp(partition) => ends.iter_mut().for_each(|ends| _ = ends.reach(partition, i64::MAX)),
            Arrival::Revoked(partitions) => {
                consumer.work()?;
                consumer.give_back(&partitions)?;
                inbox.release()?;
            }
            Arrival::Nothing => consumer.work()?,
        }
        let now = Instant::now();
        if now >= due && has_news {
            consumer.work()?;
            let saving = consumer.checkpoint(false)?;
            // However large the state grows, saving it takes at most a tenth of the time.
            (due, has_news) = (Instant::now() + interval.max(9 * saving), false);
        }
        if now > counted + BETWEEN_COUNTS_OF_PARTITIONS && ends.is_none() && !inbox.is_member {
            counted = now;
            add_partitions(inbox, consumer, inbox.count_partitions().unwrap_or(0))?;
        }
    }
    consumer.work()
}

/// Reads those that the topic has gained from their start.
fn add_partitions(inbox: &Inbox, consumer: &mut impl Consumer, count: i32) -> Result<(), Fault> {
    for number in consumer.places().len() as i32..count {
        let start = (number, inbox.extent(number)?.start);
        consumer.add_partition(start);
        inbox.assign([start])?;
    }
    Ok(())
}
