//! A message that is no row. It travels as a chunk with one malformed row, so it keeps its place among the rows.

use serde::{Deserialize, Serialize};

use crate::compiler::plan::Plan;
use crate::engine::pollute::CleanCells;
use crate::engine::{BadRow, Batch};
use crate::io::format::{Chunk, Envelope, Envelopes};

#[derive(Clone, Serialize, Deserialize)]
pub struct RawMessage {
    pub envelopes: Envelopes,
    /// None for a tombstone.
    pub value: Option<Vec<u8>>,
    /// Why it is no row.
    pub cause: String,
    /// A tombstone has no place in a file, so its chunk then has no row at all.
    pub is_left_out: bool,
}

impl RawMessage {
    pub fn tombstone_in(chunk: &dyn Chunk) -> Option<&Self> {
        chunk.downcast::<Self>().filter(|message| message.value.is_none())
    }

    pub fn key(&self) -> Option<&[u8]> {
        Envelope::key_in(self.envelopes.get(0)?)
    }
}

impl CleanCells for RawMessage {
    fn has_null(&self) -> bool {
        false
    }

    fn cell(&self, _: usize, _: usize, _: &mut Vec<u8>) {}
}

impl Chunk for RawMessage {
    fn rows(&self) -> usize {
        usize::from(!self.is_left_out)
    }

    fn decode(&mut self, _: &Plan, batch: &mut Batch) {
        batch.bad.extend((!self.is_left_out).then_some(BadRow { row: 0, column: None }));
    }

    fn place(&self, row: usize) -> String {
        self.envelopes.place(row).unwrap_or_default()
    }

    fn envelopes(&self) -> Option<&Envelopes> {
        Some(&self.envelopes)
    }

    fn malformation(&self, _: BadRow) -> String {
        self.cause.clone()
    }
}
