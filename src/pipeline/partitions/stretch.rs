//! Gathers messages into the rows of a chunk.
//!
//! A stretch is rows at consecutive offsets of one partition. Whatever breaks it ends the chunk: another partition, a
//! gap, a tombstone, a message that is no row, or a pause. No result depends on where that falls.

use std::sync::Arc;

use rdkafka::Message;
use rdkafka::message::BorrowedMessage;

use crate::data::table::Word;
use crate::error::Fault;
use crate::io::connector::kafka::{MessageReader, PER_PARTITION, split_ending};
use crate::io::format::message::{Envelope, Envelopes};
use crate::io::format::{Chunk, LONGEST_RECORD};
use crate::jobs::pollute::OnBadRow;
use crate::pipeline::{Stream, bad_row};

/// Bounds a batch's table of cells where short rows share many columns.
const MOST_CELLS: usize = 1 << 20;

/// A partition and an offset.
pub type At = (i32, i64);

pub struct Stretch<'a, R> {
    stream: &'a Stream<'a, R>,
    name: Arc<str>,
    text: Vec<u8>,
    /// Where each row starts.
    starts: Vec<usize>,
    envelopes: Envelopes,
    has_left_out_tombstones: bool,
}

/// A message that is no row.
pub struct Other<'a> {
    pub envelope: Envelope<'a>,
    /// Its value and what is wrong with that; nothing for a tombstone.
    pub bad: Option<(&'a [u8], &'static str)>,
}

/// The number of a partition's first position, first row and first record.
pub fn first_number(partition: i32) -> Word {
    Word::from(partition) * PER_PARTITION + 1
}

pub fn offset_of(position: Word) -> i64 {
    (position - 1) % PER_PARTITION
}

impl<'a, R: MessageReader> Stretch<'a, R> {
    pub fn new(stream: &'a Stream<'a, R>, name: &str) -> Self {
        let (text, starts, envelopes) = Default::default();
        Self { stream, name: name.into(), text, starts, envelopes, has_left_out_tombstones: false }
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn start(&self) -> At {
        (self.envelopes.partition, self.envelopes.first_offset)
    }

    /// Whether the message there can join it.
    pub fn goes_on_at(&self, at: At) -> bool {
        let is_full = self.text.len() + self.envelopes.size() >= self.stream.job.chunk_bytes
            || self.rows() * self.stream.reader.columns().len() >= MOST_CELLS;
        !is_full && at == (self.envelopes.partition, self.envelopes.first_offset + self.rows() as i64)
    }

    /// Adds a message, or gives it back if it is no row.
    pub fn add<'m>(&mut self, at: At, message: &'m BorrowedMessage<'_>) -> Result<Option<Other<'m>>, Fault> {
        if at.1 >= PER_PARTITION - 1 || i64::from(at.0) >= Word::MAX / PER_PARTITION {
            let limits = "over the limit of 922,336 for a partition or of 10^13 for an offset";
            return Err(Fault::new(format!("{}: this is {limits}", self.place(at))));
        }
        let (envelope, is_whole) = Envelope::of(message);
        let Some(value) = message.payload() else { return Ok(Some(Other { envelope, bad: None })) };
        let ((row, ending), start, mut blanks) = (split_ending(value), self.text.len(), Vec::new());
        let framed = match row.len() {
            _ if !is_whole => Err("the name of a header is not UTF-8"),
            _ if row.trim_ascii().is_empty() => Err("it is blank"),
            ..LONGEST_RECORD => self.stream.reader.frame(row, &mut self.text, &mut blanks),
            _ => Err("it is longer than the limit of 64 MiB"),
        };
        if let Err(cause) = framed {
            return Ok(Some(Other { envelope, bad: Some((value, cause)) }));
        }
        if self.starts.is_empty() {
            (self.envelopes.partition, self.envelopes.first_offset) = at;
        }
        self.text.push(b'\n');
        self.starts.push(start);
        self.envelopes.push(&Envelope { blanks: &blanks, ending, ..envelope });
        Ok(None)
    }

    /// Refills `chunk`, which takes the envelopes. [`Stretch::keep_rows`] must follow.
    pub fn load(&mut self, chunk: &mut R::Chunk) {
        self.envelopes.name = self.name.clone();
        self.stream.reader.load(chunk, &self.text, &mut self.envelopes);
        assert_eq!(chunk.rows(), self.rows(), "a framed message is exactly one row");
    }

    /// Takes the envelopes back from the chunk that was loaded last.
    pub fn unload(&mut self, chunk: &mut R::Chunk) {
        self.stream.reader.load(chunk, b"", &mut self.envelopes);
    }

    pub fn keep_rows(&mut self, count: usize) {
        self.text.truncate(self.starts[count]);
        self.starts.truncate(count);
        self.envelopes.truncate(count);
    }

    /// The fault, if the run has to stop at this message.
    pub fn refusal(&self, at: At, other: &Other<'_>, goes_to_topic: bool) -> Option<Fault> {
        let fault = Fault::new(format!("{}: this message is bad: {}", self.place(at), other.bad?.1));
        match self.stream.job.on_bad_row {
            OnBadRow::Stop => Some(fault.help(bad_row::GO_ON)),
            OnBadRow::Pass if !goes_to_topic => {
                Some(fault.help("it cannot be a line of a file, so use --on-bad-row skip"))
            }
            OnBadRow::Pass | OnBadRow::Skip => None,
        }
    }

    /// What to tell of a tombstone that a file has no place for, if it is the first.
    pub fn leave_out_tombstone(&mut self, at: At) -> Option<String> {
        let is_first = !std::mem::replace(&mut self.has_left_out_tombstones, true);
        is_first.then(|| format!("{}: a file has no place for this tombstone, or any other", self.place(at)))
    }

    fn place(&self, (partition, offset): At) -> String {
        Envelopes::place_of(&self.name, partition, offset)
    }
}
