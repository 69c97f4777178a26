//! Turns rows into the bytes of a format, on any thread.

use std::ops::{Range, RangeInclusive};

use super::{ByteSink, Chunk, Kind, Outlet, Outline, Portion, SchemaChange, Stamper, write_cell};
use crate::data::encoding::Encoding;
use crate::data::table::{Column, Word};
use crate::engine::pollute::Diff;
use crate::error::Fault;

/// A format, and how many threads may encode it.
#[derive(Clone, Copy)]
pub struct Target {
    pub kind: Kind,
    pub threads: usize,
}

/// The columns that go before the input's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ids {
    None,
    Id,
    IdAndStream,
}

impl Ids {
    pub fn names(self) -> &'static [&'static str] {
        &["_id", "_stream"][..self as usize]
    }

    /// Writes them as cells of delimited text, each with the delimiter after it.
    #[inline(never)]
    pub fn write_cells(self, diff: &Diff, lanes: &[String], delimiter: u8, out: &mut Vec<u8>) {
        let digits = &mut itoa::Buffer::new();
        for cell in &[diff.id_text(digits), lanes[diff.lane as usize].as_bytes()][..self as usize] {
            write_cell(cell, cell.is_empty() && delimiter == b' ', delimiter, out);
            out.push(delimiter);
        }
    }
}

/// The ints that a column of the output holds. Floats have all.
pub type WordRange = RangeInclusive<Word>;

/// Finds the places of packed rows in an output that has them in another order than they come in.
pub trait Regroup {
    /// Hears of each row, and of how often it is written.
    fn count(&self, packed: &[u8], rows: u32);

    /// Once it has heard of all: readies the next row, and gives the key to sort it by. Nothing if it has no bytes.
    fn place(&self, packed: &mut [u8], rows: u32) -> Option<Word>;
}

/// Appends rows to a portion's bytes. Each thread has its own.
pub trait Writer: Send + Sync {
    fn fork(&self) -> Box<dyn Writer>;

    /// Starts the output.
    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault>;

    fn outline(&self) -> Outline {
        Outline::Fixed
    }

    /// Starts an output whose columns have these changes, if its outline is delimited text, batches or records.
    fn sink_with(&self, outlet: Outlet, _changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        self.sink(outlet)
    }

    fn regrouping(&self) -> Option<&dyn Regroup> {
        None
    }

    /// What ends a line that lacks its end once something follows it; empty if the bytes are not lines.
    fn line_end(&self) -> &'static [u8] {
        b""
    }

    /// Changed text is adapted to this encoding before it is logged.
    fn encoding(&self) -> Encoding {
        Encoding::default()
    }

    /// Whether an untouched row is written as the very bytes that the chunk has for it.
    fn copies_through(&self) -> bool {
        false
    }

    /// Whether the output is made of the chunk's arrays, so that [`Writer::rows`] is of use.
    fn keeps_arrays(&self) -> bool {
        false
    }

    /// If it takes a column's new numbers from the portion's records, which words it can hold.
    fn takes_words(&self, _column: usize) -> Option<WordRange> {
        None
    }

    /// Appends rows that have no changes but such records. `position` is that of the first.
    fn rows(&mut self, _chunk: &dyn Chunk, _rows: Range<u32>, _position: Word, _lane: u32, _out: &mut Vec<u8>) {}

    /// Whether a cell without quotes can hold no comma, as in CSV and JSON.
    fn separates_by_commas(&self) -> bool {
        true
    }

    /// What is written for a null in a numeric column, if neither that nor any number of the column needs quotes.
    fn bare_null<'a>(&self, _column: &'a Column) -> Option<&'a [u8]> {
        None
    }

    /// Appends a row, which may be a bad one if its diff is empty, and carries out the diff's cut.
    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>);

    /// Like `row`, if its outline is records. The values are those of the retyped columns, and then of the new ones.
    fn changed_row(
        &mut self,
        (chunk, row): (&dyn Chunk, usize),
        diff: &mut Diff,
        _changes_and_values: (&[SchemaChange], &[Option<&[u8]>]),
        out: &mut Vec<u8>,
    ) {
        self.row(chunk, row, diff, out);
    }

    /// Like `row`, in a form that may be appended to the portion of any later chunk.
    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.row(chunk, row, diff, out);
    }

    /// Makes room for `--stamp` in the header, and says how lines take it; nothing if the bytes are not lines.
    fn stamper(&mut self) -> Option<Stamper> {
        None
    }

    /// Gives each row a line of its own, even if the input is a JSON array.
    fn use_lines(&mut self) {}

    /// Whether blank lines and the like belong in this output.
    fn keeps_fillers(&self) -> bool {
        false
    }

    fn filler(&self, filler: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(filler);
    }

    /// Readies a portion for the sink, while `chunk` is still at hand, or says what could not be written.
    fn seal(&mut self, _chunk: &dyn Chunk, _portion: &mut Portion) -> Result<(), Fault> {
        Ok(())
    }
}
