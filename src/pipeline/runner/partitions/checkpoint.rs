//! How far a run has come. This is the body of its saved state, so the order of the fields is frozen.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::table::Word;
use crate::error::Fault;
use crate::io::connector::Address;
use crate::io::connector::kafka::{KafkaConsumer, KafkaProducer};

/// Each partition has this many positions and row numbers. A power of ten leaves both parts of a number readable.
pub const PER_PARTITION: i64 = 10_000_000_000_000;

/// A partition and an offset.
pub type At = (i32, i64);

/// `S` is an operator's state.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint<S> {
    /// The columns are learnt from these same messages at each start, whatever the topic has by then.
    pub sample: Vec<Vec<u8>>,
    pub partitions: BTreeMap<i32, Partition<S>>,
    /// The count of rows, if the output is no topic.
    pub file_rows: u64,
    pub file_lengths: Vec<u64>,
    /// Whether all that waits is about to leave. A run that is killed then must do that again before it reads on.
    pub is_ending: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Partition<S> {
    /// The offset after the last message that was worked on; none while another member of the group has it.
    pub next: Option<i64>,
    pub state: S,
    /// The counts of its messages in the output topic, and in the log's.
    rows: u64,
    records: u64,
}

/// The number of a partition's first position, first row and first record.
pub fn first_number(partition: i32) -> Word {
    Word::from(partition) * PER_PARTITION + 1
}

pub fn offset_of(position: Word) -> i64 {
    (position - 1) % PER_PARTITION
}

impl<S: Default> Checkpoint<S> {
    pub fn new(sample: Vec<Vec<u8>>, starts: Vec<i64>) -> Self {
        let partitions =
            (0..).zip(starts).map(|(number, start)| (number, Partition { next: Some(start), ..Partition::default() }));
        Self { sample, partitions: partitions.collect(), file_rows: 0, file_lengths: Vec::new(), is_ending: false }
    }

    pub fn partition(&mut self, number: i32) -> &mut Partition<S> {
        self.partitions.entry(number).or_default()
    }

    /// Addresses what is written next to a partition, and gives the number of the row before it.
    pub fn aim(&mut self, number: i32, [data, log]: &[Option<Arc<KafkaProducer>>; 2]) -> u64 {
        let (first, &mut Partition { rows, records, .. }) = (first_number(number) as u64, self.partition(number));
        let first_row = if data.is_some() { first + rows } else { 1 + self.file_rows };
        data.iter().for_each(|data| data.aim(number, first_row));
        log.iter().for_each(|log| log.aim(number % log.topic.partitions, first + records));
        first_row - 1
    }

    /// Notes what was written since then.
    pub fn count(&mut self, number: i32, rows: u64, [data, log]: &[Option<Arc<KafkaProducer>>; 2]) {
        let partition = self.partitions.get_mut(&number).expect("it was aimed at");
        partition.records = log.as_ref().map_or(0, |log| log.next_number() - first_number(number) as u64);
        *if data.is_some() { &mut partition.rows } else { &mut self.file_rows } += rows;
    }

    /// The partitions that are being read, each with its next offset.
    pub fn places(&self) -> Vec<At> {
        self.partitions.iter().filter_map(|(&number, partition)| Some((number, partition.next?))).collect()
    }

    /// Makes sure that each partition can be read on from its place, and gives the offsets at which all now end.
    pub fn find_places(&mut self, consumer: &KafkaConsumer, address: &Address) -> Result<Vec<i64>, Fault> {
        let count = consumer.topic.partitions;
        if self.partitions.len() > count as usize {
            let message = format!("{address} had {} partitions, and now has {count}", self.partitions.len());
            return Err(Fault::new(message).help("it is a new topic, so start anew with another folder for --state"));
        }
        let end = |number| {
            let extent = consumer.extent(number)?;
            if let Some(partition) = self.partitions.get_mut(&number) {
                partition.next = Some(consumer.start(number, &extent, partition.next)?);
            }
            Ok(extent.end)
        };
        (0..count).map(end).collect()
    }
}
