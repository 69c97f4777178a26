//! All of a message but its row.

use serde::{Deserialize, Serialize};

use crate::error::Fault;

/// It travels as bytes in front of its row, and so is saved with a tuple that waits.
#[derive(Default, Serialize, Deserialize)]
pub struct Envelope<'a> {
    pub timestamp: Option<i64>,
    pub key: Option<&'a [u8]>,
    #[serde(borrow)]
    pub headers: Vec<(&'a str, Option<&'a [u8]>)>,
    /// What each tab of a JSON row was, if the message has line breaks inside.
    pub blanks: &'a [u8],
    /// The line ends after the row.
    pub ending: &'a [u8],
    /// On the way out, the timestamp that the message came with, if a rule has changed that.
    #[serde(skip)]
    pub clean_timestamp: Option<i64>,
}

impl<'a> Envelope<'a> {
    /// The one that `bytes` start with.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }

    /// The key of the one that `bytes` start with.
    pub fn key_in(bytes: &[u8]) -> Option<&[u8]> {
        let ((_timestamp, key), _) = postcard::take_from_bytes::<(Option<i64>, _)>(bytes).ok()?;
        key
    }

    /// The timestamp of the one that `bytes` start with.
    pub fn timestamp_in(bytes: &[u8]) -> Option<i64> {
        postcard::from_bytes(bytes).ok()?
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        *out = postcard::to_extend(self, std::mem::take(out)).expect("writing to memory cannot fail");
    }
}

/// Those of some messages at consecutive offsets; none for rows from a file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Envelopes {
    /// The topic's address.
    #[serde(skip)]
    pub name: std::sync::Arc<str>,
    pub partition: i32,
    pub first_offset: i64,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Envelopes {
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn push(&mut self, envelope: &Envelope<'_>) {
        envelope.write(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }

    pub fn truncate(&mut self, count: usize) {
        self.ends.truncate(count);
        self.bytes.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn get(&self, row: usize) -> Option<&[u8]> {
        let end = *self.ends.get(row)?;
        Some(&self.bytes[row.checked_sub(1).map_or(0, |before| self.ends[before])..end])
    }

    pub fn place(&self, row: usize) -> Option<String> {
        (row < self.count()).then(|| Self::place_of(&self.name, self.partition, self.first_offset + row as i64))
    }

    pub fn place_of(name: &str, partition: i32, offset: i64) -> String {
        format!("{name}, partition {partition}, offset {offset}")
    }
}

/// Takes the messages of an output topic.
pub trait MessageSink: Send + Sync {
    /// Queues a message, and waits while the queue is full. No value makes a tombstone.
    fn send(&self, envelope: &Envelope<'_>, value: Option<&[u8]>) -> Result<(), Fault>;

    /// Fails if a message could not be delivered.
    fn check(&self) -> Result<(), Fault>;

    /// Waits until all that was sent is acknowledged.
    fn settle(&self) -> Result<(), Fault>;
}

/// A message without the line ends after it, and those.
pub fn split_ending(message: &[u8]) -> (&[u8], &[u8]) {
    message.split_at(message.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n')).map_or(0, |last| last + 1))
}
