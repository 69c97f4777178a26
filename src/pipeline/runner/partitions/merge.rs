//! Puts the backlog of several partitions in the order of its timestamps, so that every run sees the same stream.

use std::collections::VecDeque;

use rdkafka::Message;
use rdkafka::message::OwnedMessage;

use super::backlog::Backlog;
use crate::error::Fault;
use crate::io::connector::kafka::KafkaConsumer;

/// For all partitions together. One that is further ahead of the others than its share is not read for a while.
const MOST_BYTES: usize = 64 << 20;
const LEAST_SHARE: usize = 1 << 20;

/// It has no queues if the partitions are streams of their own.
#[derive(Default)]
pub struct Merge(Vec<Queue>);

#[derive(Default)]
struct Queue {
    messages: VecDeque<OwnedMessage>,
    bytes: usize,
    /// The next offset, while the partition is not read.
    paused_at: Option<i64>,
}

fn size(message: &OwnedMessage) -> usize {
    size_of::<OwnedMessage>() + message.key().map_or(0, <[u8]>::len) + message.payload().map_or(0, <[u8]>::len)
}

impl Merge {
    pub fn of(partitions: usize) -> Self {
        Self(std::iter::repeat_with(Queue::default).take(if partitions > 1 { partitions } else { 0 }).collect())
    }

    pub fn is_over(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, partition: i32) -> bool {
        (partition as usize) < self.0.len()
    }

    /// Whether some of a partition's messages have arrived, and have not been worked on.
    pub fn holds(&self, partition: i32) -> bool {
        self.0.get(partition as usize).is_some_and(|queue| !queue.messages.is_empty())
    }

    pub fn add(&mut self, message: OwnedMessage, consumer: &KafkaConsumer) -> Result<(), Fault> {
        let share = (MOST_BYTES / self.0.len()).max(LEAST_SHARE);
        let queue = &mut self.0[message.partition() as usize];
        queue.bytes += size(&message);
        if queue.bytes > share {
            consumer.unassign_one(message.partition())?;
            queue.paused_at = Some(message.offset() + 1);
        }
        queue.messages.push_back(message);
        Ok(())
    }

    /// The earliest message, unless an earlier one may still come. After the backlog, the merge is over.
    pub fn next(&mut self, backlog: &Backlog, consumer: &KafkaConsumer) -> Result<Option<OwnedMessage>, Fault> {
        if self.0.iter().enumerate().any(|(partition, queue)| queue.messages.is_empty() && backlog.awaits(partition)) {
            return Ok(None);
        }
        let waiting = self.0.iter_mut().filter(|queue| !queue.messages.is_empty());
        let Some(queue) = waiting.min_by_key(|queue| queue.messages[0].timestamp().to_millis()) else {
            self.0.clear();
            return Ok(None);
        };
        let message = queue.messages.pop_front().expect("it is not empty");
        queue.bytes -= size(&message);
        if let Some(next) = queue.paused_at.take_if(|_| queue.bytes < LEAST_SHARE / 2) {
            consumer.assign([(message.partition(), next)])?;
        }
        Ok(Some(message))
    }
}
