//! The chunks of which some rows are still with the steps.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::data::table::Word;
use crate::engine::Batch;
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, NewChunk};

/// A live input may give a row at a time, each in buffers that were made for thousands.
const FEW_ROWS: usize = 256;
const MOST_SPARES: usize = 4;

/// A chunk, decoded.
pub struct Decoded {
    pub chunk: Box<dyn Chunk>,
    pub batch: Batch,
}

pub struct Pending {
    /// By the position of its first row, each with the count of rows that have yet to leave.
    chunks: BTreeMap<Word, (Decoded, usize)>,
    spares: Vec<Decoded>,
    new_chunk: NewChunk,
    /// What stood after the last row so far, such as blank lines. It goes with the next row.
    pub filler: Vec<u8>,
}

/// Takes what stands before a row.
pub fn take_filler(batch: &mut Batch, row: u32) -> Option<Vec<u8>> {
    let fillers = &mut batch.fillers;
    fillers.binary_search_by_key(&row, |(before, _)| *before).ok().map(|at| std::mem::take(&mut fillers[at].1))
}

impl Decoded {
    pub fn positions(&self) -> Range<Word> {
        let first = self.batch.positions.first().copied().unwrap_or(0);
        first..first + self.batch.rows() as Word
    }
}

impl Pending {
    pub fn new(new_chunk: NewChunk) -> Self {
        Self { chunks: BTreeMap::new(), spares: Vec::new(), new_chunk, filler: Vec::new() }
    }

    /// Keeps a chunk and its batch until so many of its rows have left, and puts others in their place.
    pub fn keep(&mut self, chunk: &mut Box<dyn Chunk>, batch: &mut Batch, rows: usize) {
        self.filler.extend(take_filler(batch, 0).unwrap_or_default());
        if rows == 0 {
            return;
        }
        let trailer = take_filler(batch, rows as u32).unwrap_or_default();
        let leader = std::mem::replace(&mut self.filler, trailer);
        batch.fillers.retain(|(_, bytes)| !bytes.is_empty());
        batch.fillers.splice(..0, (!leader.is_empty()).then_some((0, leader)));

        let fresh = || Decoded { chunk: (self.new_chunk)(), batch: Batch::default() };
        let mut kept = self.spares.pop().unwrap_or_else(fresh);
        std::mem::swap(chunk, &mut kept.chunk);
        std::mem::swap(batch, &mut kept.batch);
        self.chunks.insert(kept.positions().start, (kept, rows));
    }

    /// Each chunk, with its first position and the count of its rows that have yet to leave.
    pub fn all(&self) -> impl Iterator<Item = (&dyn Chunk, Word, usize)> {
        self.chunks.iter().map(|(&first, (decoded, waiting))| (&*decoded.chunk, first, *waiting))
    }

    /// Cuts a chunk down to its rows if they are few, and have not all left at once.
    pub fn shrink(&mut self, first_position: Word) {
        let Some((decoded, _)) = self.chunks.get_mut(&first_position).filter(|(_, rows)| *rows < FEW_ROWS) else {
            return;
        };
        if decoded.batch.rows() < FEW_ROWS {
            decoded.chunk.shrink();
            decoded.batch = decoded.batch.shrunk();
        }
    }

    /// The chunk that holds a row.
    pub fn at(&mut self, position: Word) -> &mut Decoded {
        &mut self.entry(position).0
    }

    /// Notes that `count` rows have left the chunk that holds this one.
    pub fn release(&mut self, position: Word, count: usize) {
        let (decoded, left) = self.entry(position);
        *left -= count;
        if *left == 0 {
            let (first, is_raw) = (decoded.positions().start, decoded.chunk.downcast::<RawMessage>().is_some());
            let is_needed = self.spares.len() < MOST_SPARES && !is_raw;
            self.spares.extend(self.chunks.remove(&first).map(|(decoded, _)| decoded).filter(|_| is_needed));
        }
    }

    fn entry(&mut self, position: Word) -> &mut (Decoded, usize) {
        self.chunks.range_mut(..=position).next_back().expect("a row leaves once, and its chunk waits for that").1
    }
}
