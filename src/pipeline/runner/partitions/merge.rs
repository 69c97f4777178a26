//! Makes one stream of several partitions: window by window of event time, and within each by timestamp. Every run sees
//! a backlog as the same stream.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rdkafka::Message;
use rdkafka::message::OwnedMessage;

use super::backlog::Backlog;
use super::lag::Lag;
use crate::data::table::{NULL, Word};
use crate::error::Fault;
use crate::io::connector::kafka::KafkaConsumer;

/// For all partitions together. One that is further ahead of the others than its share is not read for a while.
const MOST_BYTES: usize = 64 << 20;
const LEAST_SHARE: usize = 1 << 20;
/// Ranks are found for up to so many messages at once.
const MOST_UNRANKED: usize = 256;
/// A message that is later than so many after it has a wild stamp, which must not hold up its partition.
const LOOKAHEAD: usize = 16;
/// After the backlog, a message waits so long for earlier ones in partitions that have nothing.
const HOLD: Duration = Duration::from_secs(1);

/// It has no queues if there is one partition, or if each is a stream of its own.
#[derive(Default)]
pub struct Merge {
    queues: Vec<Queue>,
    unranked: usize,
}

#[derive(Default)]
struct Queue {
    messages: VecDeque<Queued>,
    /// Those that came last.
    unranked: Vec<OwnedMessage>,
    bytes: usize,
    /// The next offset, while the partition is not read.
    paused_at: Option<i64>,
}

struct Queued {
    message: OwnedMessage,
    rank: Word,
    since: Instant,
}

/// What may still come.
#[derive(Clone, Copy)]
pub struct Outlook<'a> {
    pub backlog: &'a Backlog,
    pub lag: &'a Lag,
    /// Nothing if the run is ending.
    pub now: Option<Instant>,
}

fn size(message: &OwnedMessage) -> usize {
    size_of::<Queued>() + message.key().map_or(0, <[u8]>::len) + message.payload().map_or(0, <[u8]>::len)
}

impl Queue {
    /// When its first message is due. A late one goes at once, as does one without a rank where others have one.
    fn turn(&self) -> Option<(Word, Option<i64>)> {
        let Queued { message, rank: own, .. } = self.messages.front()?;
        let next = || self.messages.iter().skip(1).take(LOOKAHEAD).map(|queued| queued.rank);
        let is_wild = self.messages.len() > LOOKAHEAD && next().all(|rank| rank < *own);
        let rank = is_wild.then(|| next().max()).flatten().filter(|&rank| rank != NULL).unwrap_or(*own);
        Some((rank, message.timestamp().to_millis()))
    }
}

impl Merge {
    pub fn cover(&mut self, partitions: usize) {
        self.queues.resize_with(if partitions > 1 { partitions } else { 0 }, Queue::default);
    }

    pub fn covers(&self, partition: i32) -> bool {
        (partition as usize) < self.queues.len()
    }

    /// Whether some messages have come since [`Merge::rank`], and more could join them.
    pub fn is_filling(&self) -> bool {
        (1..MOST_UNRANKED).contains(&self.unranked)
    }

    /// Whether some of a partition's messages have arrived, and have not been worked on.
    pub fn holds(&self, partition: i32) -> bool {
        self.queues.get(partition as usize).is_some_and(|queue| queue.bytes > 0)
    }

    fn share(&self) -> usize {
        (MOST_BYTES / self.queues.len()).max(LEAST_SHARE)
    }

    pub fn add(&mut self, message: OwnedMessage, consumer: &KafkaConsumer) -> Result<(), Fault> {
        let share = self.share();
        let queue = &mut self.queues[message.partition() as usize];
        queue.bytes += size(&message);
        if queue.bytes > share {
            consumer.unassign_one(message.partition())?;
            queue.paused_at = Some(message.offset() + 1);
        }
        queue.unranked.push(message);
        self.unranked += 1;
        Ok(())
    }

    /// Lets the new messages take part. `ranks_of` is given some of one partition.
    pub fn rank(&mut self, since: Instant, mut ranks_of: impl FnMut(&[OwnedMessage]) -> Vec<Word>) {
        self.unranked = 0;
        for Queue { messages, unranked, .. } in self.queues.iter_mut().filter(|queue| !queue.unranked.is_empty()) {
            let ranks = ranks_of(unranked);
            messages.extend(unranked.drain(..).zip(ranks).map(|(message, rank)| Queued { message, rank, since }));
        }
    }

    /// The earliest message, unless an earlier one may still come.
    pub fn next(&mut self, outlook: Outlook<'_>, consumer: &KafkaConsumer) -> Result<Option<OwnedMessage>, Fault> {
        let Some(partition) = self.earliest(outlook) else { return Ok(None) };
        let queue = &mut self.queues[partition];
        let Queued { message, .. } = queue.messages.pop_front().expect("it is not empty");
        queue.bytes -= size(&message);
        if let Some(next) = queue.paused_at.take_if(|_| queue.bytes < LEAST_SHARE / 2) {
            consumer.assign([(message.partition(), next)])?;
        }
        Ok(Some(message))
    }

    fn earliest(&self, Outlook { backlog, lag, now }: Outlook<'_>) -> Option<usize> {
        let queues = || self.queues.iter().enumerate();
        let is_short = |queue: &Queue| queue.messages.len() <= LOOKAHEAD && queue.paused_at.is_none();
        if queues().any(|(partition, queue)| is_short(queue) && backlog.awaits(partition)) {
            return None;
        }
        let (_, partition) = queues().filter_map(|(partition, queue)| Some((queue.turn()?, partition))).min()?;
        let Queue { messages, bytes, .. } = &self.queues[partition];
        let is_new = backlog.ends.get(partition).is_none_or(|&end| messages[0].message.offset() >= end);
        let Some(now) = now.filter(|_| is_new) else { return Some(partition) };
        let can_wait = now < messages[0].since + HOLD && 2 * bytes < self.share();
        let waits = queues().any(|(other, queue)| queue.messages.is_empty() && (can_wait || lag.is_behind(other)));
        (!waits).then_some(partition)
    }
}
