//! How far a run has come. This is the body of its saved state, so the order of the fields is frozen.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{first_number, offset_of};
use crate::engine::State;
use crate::engine::pollute::Router;
use crate::error::Fault;
use crate::io::connector::Address;
use crate::io::connector::kafka::{Inbox, Outbox};
use crate::pipeline::sink::Parcel;

/// The topics of the output and of the log, for those that are topics.
pub type Topics = [Option<Arc<Outbox>>; 2];

/// `R` is a router, or what was saved of one.
#[derive(Serialize, Deserialize)]
pub struct Progress<R> {
    /// The columns are learnt from these same messages at each start, whatever the topic has by then.
    pub sample: Vec<Vec<u8>>,
    pub partitions: BTreeMap<i32, Partition<R>>,
    /// The count of rows, if the output is a file.
    pub file_rows: u64,
    pub file_lengths: Vec<u64>,
    /// Whether all that waits is about to leave. A run that is killed then must do that again before it reads on.
    pub is_ending: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Partition<R> {
    /// The offset after the last message that was worked on; none while another member of the group has it.
    pub next: Option<i64>,
    pub state: State,
    pub router: R,
    /// The counts of its messages in the output topic, and in the log's.
    pub rows: u64,
    pub records: u64,
}

impl<R> Partition<R> {
    pub fn at(next: Option<i64>, router: R) -> Self {
        Self { next, state: State::default(), router, rows: 0, records: 0 }
    }
}

impl<R> Progress<R> {
    pub fn map<T>(self, change: impl Fn(R) -> T) -> Progress<T> {
        let Self { sample, partitions, file_rows, file_lengths, is_ending } = self;
        let partitions = partitions.into_iter().map(|(number, Partition { next, state, router, rows, records })| {
            (number, Partition { next, state, router: change(router), rows, records })
        });
        Progress { sample, partitions: partitions.collect(), file_rows, file_lengths, is_ending }
    }

    /// Addresses what is written next to a partition, and gives the number of its first row.
    pub fn aim(&self, number: i32, [data, log]: &Topics) -> u64 {
        let (first, Partition { rows, records, .. }) = (first_number(number) as u64, &self.partitions[&number]);
        let first_row = if data.is_some() { first + rows } else { 1 + self.file_rows };
        data.iter().for_each(|data| data.aim(number, first_row));
        log.iter().for_each(|log| log.aim(number % log.topic.partitions, first + records));
        first_row
    }

    /// Notes what was written since then.
    pub fn count(&mut self, number: i32, rows: u64, [data, log]: &Topics) {
        let partition = self.partitions.get_mut(&number).expect("it was aimed at");
        partition.records = log.as_ref().map_or(0, |log| log.next_number() - first_number(number) as u64);
        *if data.is_some() { &mut partition.rows } else { &mut self.file_rows } += rows;
    }

    /// The partitions that are being read, each with its next offset.
    pub fn places(&self) -> Vec<(i32, i64)> {
        self.partitions.iter().filter_map(|(&number, partition)| Some((number, partition.next?))).collect()
    }

    /// Makes sure that each partition can be read on from its place, and gives the offsets at which all now end.
    pub fn find_places(&mut self, inbox: &Inbox, address: &Address) -> Result<Vec<i64>, Fault> {
        let count = inbox.topic.partitions;
        if self.partitions.len() > count as usize {
            let message = format!("{address} had {} partitions, and now has {count}", self.partitions.len());
            return Err(Fault::new(message).help("it is a new topic, so start anew with another folder for --state"));
        }
        let end = |number| {
            let extent = inbox.extent(number)?;
            if let Some(partition) = self.partitions.get_mut(&number) {
                partition.next = Some(inbox.start(number, &extent, partition.next)?);
            }
            Ok(extent.end)
        };
        (0..count).map(end).collect()
    }
}

impl Progress<Router<Parcel>> {
    /// For each partition, the first message of which some output is still to come.
    pub fn offsets_to_commit(&self) -> Vec<(i32, i64)> {
        let first_unfinished = |(&number, partition): (&i32, &Partition<Router<Parcel>>)| {
            let waiting = partition.router.waiting().map(|parcel| offset_of(parcel.position()));
            Some((number, waiting.fold(partition.next?, i64::min)))
        };
        self.partitions.iter().filter_map(first_unfinished).collect()
    }
}
