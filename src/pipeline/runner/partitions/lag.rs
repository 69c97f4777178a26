//! Which partitions are known to have messages that have not arrived yet.

use crate::io::connector::kafka::KafkaConsumer;

/// For each such partition, the offset after its last arrival.
#[derive(Default)]
pub struct Lag(Vec<Option<i64>>);

impl Lag {
    /// Until the client says otherwise, more may follow.
    #[inline]
    pub fn arrived(&mut self, partition: i32, next: i64) {
        self.0.resize(self.0.len().max(partition as usize + 1), None);
        self.0[partition as usize] = Some(next);
    }

    pub fn clear(&mut self, partition: i32) {
        self.0.get_mut(partition as usize).into_iter().for_each(|next| *next = None);
    }

    /// The client reports a partition's end only after a fetch that finds nothing, which a busy one never has.
    pub fn refresh(&mut self, consumer: &KafkaConsumer) {
        for (partition, next) in (0..).zip(&mut self.0) {
            next.take_if(|next| consumer.known_end(partition).is_some_and(|end| *next >= end));
        }
    }

    pub fn is_behind(&self, partition: usize) -> bool {
        self.0.get(partition).is_some_and(Option::is_some)
    }
}
