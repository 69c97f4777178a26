//! The short way for the most common tuple: one on which rules only put new numbers, or nulls, in cells.
//!
//! Such a tuple needs no diff. Any doubt sends a tuple the long way, through the differ, which gives the same output.

mod arrays;
mod destination;
mod edits;
mod lines;

use std::ops::Range;

pub use destination::Destination;

use self::arrays::Arrays;
use self::lines::Lines;
use super::Writers;
use super::log::Log;
use super::portions::Portions;
use crate::compiler::plan::Plan;
use crate::engine::Batch;
use crate::engine::pollute::Tuple;
use crate::io::format::Chunk;

pub enum Shortcut<'a> {
    Lines(Lines<'a>),
    Arrays(Arrays<'a>),
}

impl<'a> Shortcut<'a> {
    /// Nothing unless the output is made of the input's own bytes or arrays, and no other output needs a diff.
    pub fn new(plan: &'a Plan, writers: &Writers) -> Option<Self> {
        let (writer, log) = (&*writers.data, writers.log.as_ref());
        if plan.sorts || writers.mask.is_some() || writers.has_lineage || writers.stamper.is_some() {
            None
        } else if writer.copies_through() && log.is_none_or(Log::is_csv) {
            Some(Self::Lines(Lines::new(plan, writer)))
        } else if writer.keeps_arrays() && log.is_none_or(|log| log.is_csv() || log.is_table()) {
            Some(Self::Arrays(Arrays::new(plan, writer)))
        } else {
            None
        }
    }

    pub fn begin(&mut self, chunk: &dyn Chunk, batch: &Batch) {
        if let Self::Lines(lines) = self {
            lines.begin(chunk, batch);
        }
    }

    /// Takes rows that leave as they came, up to the first that needs a closer look, and moves both ranges past them.
    #[inline]
    pub fn take_rows(
        &mut self,
        input: (&dyn Chunk, &Batch),
        (rows, events): (&mut Range<u32>, &mut Range<u32>),
        output_row: u64,
        portions: &mut Portions,
    ) {
        match self {
            Self::Lines(lines) => lines.take_rows(input, rows, events, output_row),
            Self::Arrays(arrays) => arrays.take_rows(input, (rows, events), output_row, &mut portions.data.records),
        }
    }

    /// Takes one tuple, or else does nothing and returns false.
    #[inline]
    pub fn take_tuple(
        &mut self,
        input: (&dyn Chunk, &Batch),
        tuple: &Tuple,
        output_row: u64,
        portions: &mut Portions,
    ) -> bool {
        match self {
            Self::Lines(lines) => lines.take_tuple(input.0, tuple, output_row),
            Self::Arrays(arrays) => arrays.take_tuple(input, tuple, output_row, &mut portions.data.records),
        }
    }

    /// Must come before anything else adds to the output or the log.
    #[inline]
    pub fn flush(&mut self, input: (&dyn Chunk, &Batch), to: Destination<'_>) {
        match self {
            Self::Lines(lines) => lines.flush(input, to),
            Self::Arrays(arrays) => arrays.flush(input, to),
        }
    }
}
