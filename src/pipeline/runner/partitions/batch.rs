//! Gathers messages into the rows of a chunk.
//!
//! A batch is rows at consecutive offsets of one partition. Whatever breaks it ends the chunk: another partition, a
//! gap, a tombstone, a message that is no row, or a pause. No result depends on where that falls.

use std::sync::Arc;

use super::checkpoint::At;
use crate::error::Fault;
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, Envelope, Envelopes, LONGEST_RECORD, MessageReader, split_ending};
use crate::pipeline::Source;

/// Bounds a batch's table of cells where short rows share many columns.
const MOST_CELLS: usize = 1 << 20;

pub struct MessageBatch<'a> {
    reader: &'a dyn MessageReader,
    most_bytes: usize,
    most_rows: usize,
    name: Arc<str>,
    text: Vec<u8>,
    /// Where each row starts.
    starts: Vec<usize>,
    envelopes: Envelopes,
}

impl<'a> MessageBatch<'a> {
    pub fn new(source: &'a Source<'_>, name: &str) -> Self {
        let reader = source.reader.of_messages().expect("it was opened for messages");
        let (most_bytes, most_rows) = (source.job.chunk_bytes, MOST_CELLS / source.reader.columns().len().max(1));
        let (text, starts, envelopes) = Default::default();
        Self { reader, most_bytes, most_rows, name: name.into(), text, starts, envelopes }
    }

    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    pub fn start(&self) -> At {
        (self.envelopes.partition, self.envelopes.first_offset)
    }

    /// Whether the message there can join it.
    pub fn goes_on_at(&self, at: At) -> bool {
        let is_full = self.text.len() + self.envelopes.size() >= self.most_bytes || self.rows() >= self.most_rows;
        !is_full && at == (self.envelopes.partition, self.envelopes.first_offset + self.rows() as i64)
    }

    /// Adds a message's value as a row, or says why it is none.
    pub fn add(&mut self, at: At, envelope: &mut Envelope<'_>, value: &[u8]) -> Result<(), &'static str> {
        let (start, mut blanks, is_binary) = (self.text.len(), Vec::new(), self.reader.is_binary());
        let (row, ending) = if is_binary { (value, &[][..]) } else { split_ending(value) };
        match row.len() {
            _ if !is_binary && row.trim_ascii().is_empty() => return Err("it is blank"),
            ..LONGEST_RECORD => self.reader.frame(row, &mut self.text, &mut blanks)?,
            _ => return Err("it is longer than the limit of 64 MiB"),
        }
        if self.starts.is_empty() {
            (self.envelopes.partition, self.envelopes.first_offset) = at;
        }
        self.text.push(b'\n');
        self.starts.push(start);
        let headers = std::mem::take(&mut envelope.headers);
        self.envelopes.push(&Envelope { blanks: &blanks, ending, headers, ..*envelope });
        Ok(())
    }

    /// A chunk for a message that is no row.
    pub fn raw(&self, at: At, envelope: &Envelope<'_>, value: Option<&[u8]>, cause: &str) -> RawMessage {
        let mut envelopes = Envelopes::default();
        (envelopes.name, envelopes.partition, envelopes.first_offset) = (self.name.clone(), at.0, at.1);
        envelopes.push(envelope);
        RawMessage { envelopes, value: value.map(<[u8]>::to_vec), cause: cause.to_owned(), is_left_out: false }
    }

    /// Fails with the count of rows before the first that cannot be loaded for now.
    pub fn fetch(&self) -> Result<(), (usize, Fault)> {
        let ((partition, first), name) = (self.start(), &self.name);
        let place = |row: usize| Envelopes::place_of(name, partition, first + row as i64);
        self.reader.fetch(&self.text).map_err(|(row, fault)| (row, fault.at(&place(row))))
    }

    /// Refills `chunk`, which takes the envelopes. [`MessageBatch::keep_rows`] must follow.
    pub fn load(&mut self, chunk: &mut dyn Chunk) {
        self.envelopes.name = self.name.clone();
        self.reader.load(chunk, &self.text, &mut self.envelopes);
        assert_eq!(chunk.rows(), self.rows(), "a framed message is exactly one row");
    }

    /// Takes the envelopes back from the chunk that was loaded last.
    pub fn unload(&mut self, chunk: &mut dyn Chunk) {
        self.reader.load(chunk, b"", &mut self.envelopes);
    }

    pub fn keep_rows(&mut self, count: usize) {
        self.text.truncate(self.starts[count]);
        self.starts.truncate(count);
        self.envelopes.truncate(count);
    }
}
