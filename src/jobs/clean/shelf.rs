//! The chunks of which some rows are still with the steps.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::data::table::Word;
use crate::engine::Batch;
use crate::io::format::Chunk;

/// A live input may give a row at a time, each in buffers that were made for thousands.
const FEW_ROWS: usize = 256;
const MOST_SPARES: usize = 4;

/// A chunk, decoded.
#[derive(Default)]
pub struct Load<C> {
    pub chunk: C,
    pub batch: Batch,
}

#[derive(Default)]
pub struct Shelf<C> {
    /// By the position of its first row, each with the count of rows that have yet to leave.
    loads: BTreeMap<Word, (Load<C>, usize)>,
    spares: Vec<Load<C>>,
    /// What stood after the last row so far, such as blank lines. It goes with the next row.
    pub filler: Vec<u8>,
}

impl<C> Load<C> {
    pub fn positions(&self) -> Range<Word> {
        let first = self.batch.positions.first().copied().unwrap_or(0);
        first..first + self.batch.rows() as Word
    }

    /// Takes what stands before a row.
    pub fn take_filler(&mut self, row: u32) -> Option<Vec<u8>> {
        let fillers = &mut self.batch.fillers;
        fillers.binary_search_by_key(&row, |(before, _)| *before).ok().map(|at| std::mem::take(&mut fillers[at].1))
    }
}

impl<C: Chunk> Shelf<C> {
    /// Keeps a load until its first `rows` have left, and gives another to refill.
    pub fn keep(&mut self, mut load: Load<C>, rows: usize) -> Load<C> {
        self.filler.extend(load.take_filler(0).unwrap_or_default());
        if rows == 0 {
            return load;
        }
        let trailer = load.take_filler(rows as u32).unwrap_or_default();
        let leader = std::mem::replace(&mut self.filler, trailer);
        load.batch.fillers.retain(|(_, bytes)| !bytes.is_empty());
        load.batch.fillers.splice(..0, (!leader.is_empty()).then_some((0, leader)));
        self.loads.insert(load.positions().start, (load, rows));
        self.spares.pop().unwrap_or_default()
    }

    /// Cuts a load down to its rows if they are few, and have not all left at once.
    pub fn shrink(&mut self, first_position: Word) {
        let Some((load, _)) = self.loads.get_mut(&first_position).filter(|(_, rows)| *rows < FEW_ROWS) else { return };
        if load.batch.rows() < FEW_ROWS {
            load.chunk.shrink();
            load.batch = load.batch.shrunk();
        }
    }

    /// The load that holds a row.
    pub fn at(&mut self, position: Word) -> &mut Load<C> {
        &mut self.entry(position).0
    }

    /// Notes that `count` rows have left the load that holds this one.
    pub fn release(&mut self, position: Word, count: usize) {
        let (load, left) = self.entry(position);
        *left -= count;
        if *left == 0 {
            let first = load.positions().start;
            let is_needed = self.spares.len() < MOST_SPARES;
            self.spares.extend(self.loads.remove(&first).map(|(load, _)| load).filter(|_| is_needed));
        }
    }

    fn entry(&mut self, position: Word) -> &mut (Load<C>, usize) {
        self.loads.range_mut(..=position).next_back().expect("a row leaves once, and its load waits for that").1
    }
}
