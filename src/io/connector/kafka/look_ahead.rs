//! A look at the messages that a topic holds, before the run reads them.

use std::time::Duration;

use rdkafka::Message;

use super::{Arrival, KafkaConsumer};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;

impl KafkaConsumer {
    /// Shows `visit` the partition and the value of each message from a partition's start up to its end.
    pub fn look_ahead(&self, starts: &[i64], ends: &[i64], mut visit: impl FnMut(usize, &[u8])) -> Result<(), Fault> {
        let mut is_open: Vec<_> = starts.iter().zip(ends).map(|(start, end)| start < end).collect();
        self.assign((0..).zip(starts.iter().copied()).filter(|&(number, _)| is_open[number as usize]))?;
        let mut left = is_open.iter().filter(|&&is_open| is_open).count();
        while left > 0 && !is_interrupted() {
            let ended = match self.next(Duration::from_millis(50))? {
                Arrival::Message(message) => {
                    let (partition, end) = (message.partition() as usize, ends[message.partition() as usize]);
                    message
                        .payload()
                        .filter(|_| message.offset() < end)
                        .into_iter()
                        .for_each(|value| visit(partition, value));
                    (message.offset() + 1 >= end).then_some(partition)
                }
                Arrival::CaughtUp(partition) => Some(partition as usize),
                Arrival::Revoked(_) | Arrival::Nothing => None,
            };
            left -= usize::from(ended.is_some_and(|partition| std::mem::take(&mut is_open[partition])));
        }
        self.unassign()
    }
}
