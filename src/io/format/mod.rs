//! Formats and connectors.
//!
//! A format is a [`Reader`] that gives [`Chunk`]s, one after another, and a [`Writer`] and a [`Sink`] for the way back.
//! Chunks are decoded and written on any thread; only the reader and the sink see them in order.

pub mod arrow;
pub mod convert;
pub mod csv;
pub mod formula;
pub mod json;
mod kind;
mod lines;
pub mod message;
mod numbers;
mod outlet;
mod stamp;

use std::ops::Range;

pub use kind::Kind;
pub use lines::{LineSink, copy, cut_point, end_line};
pub use outlet::Outlet;
pub use stamp::{SENT, Stamper};

use super::connector::Input;
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::encoding::Encoding;
use crate::data::table::{Column, InputSettings};
use crate::engine::pollute::{Account, CleanCells};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;

pub const LONGEST_RECORD: usize = 64 << 20;
const MOST_COLUMNS: usize = 100_000;
pub const SAMPLE_ROWS: usize = 1_000;
pub const SAMPLE_BYTES: usize = 16 << 20;

pub trait Reader: Sized + Send {
    type Chunk: Chunk;

    /// Reads enough of the input to know its columns.
    fn open(input: Input, declarations: &Declarations) -> Result<Self, Fault>;

    fn columns(&self) -> &[Column];

    /// The settings that would pin down what was detected about the first input.
    fn layout(&self) -> InputSettings {
        InputSettings::default()
    }

    /// Goes on with a further input, which must have the same columns.
    fn append(&mut self, input: Input, declarations: &Declarations) -> Result<(), Fault>;

    /// Hears, before the first read, what the run will ask of its chunks and how many threads it has.
    fn prepare(&mut self, _plan: &Plan, _demand: Demand, _threads: usize) {}

    /// Refills `chunk` with about `target` bytes, or with what a live input has at hand. False at the end of an input.
    fn read(&mut self, chunk: &mut Self::Chunk, target: usize) -> Result<bool, Fault>;

    /// Writes this format again, leaving all that is untouched as it is.
    fn writer(&self, plan: &Plan, ids: Ids) -> Result<Box<dyn Writer<Self::Chunk>>, Fault>;

    /// Writes Parquet or Arrow.
    fn columnar_writer(&self, plan: &Plan, ids: Ids, target: arrow::Target) -> Box<dyn Writer<Self::Chunk>> {
        Box::new(arrow::Converter::new(plan, ids, target))
    }
}

/// How much of the input a run needs, besides the columns that its plan uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    /// Nothing, as in a first pass.
    UsedColumns,
    /// The only output with cells has the input's format, and each of its rows once and in order.
    SameRows,
    Everything,
}

pub trait Chunk: CleanCells + Default + Send + 'static {
    fn rows(&self) -> usize;

    /// Fills in the inputs, bad rows and fillers of a batch that has begun. Cells can be asked for only afterwards.
    fn decode(&mut self, plan: &Plan, batch: &mut Batch);

    /// Gives back the room that it has beyond its rows, as it is kept for long and not refilled.
    fn shrink(&mut self) {}

    /// Where a row stands, such as `in.csv:12`.
    fn place(&self, row: usize) -> String;

    /// The [envelope](kafka::Envelope) of a row that came as a message.
    fn envelope(&self, _row: usize) -> Option<&[u8]> {
        None
    }

    /// Why a row is bad as a whole, as a clause.
    fn malformation(&self, bad: BadRow) -> String;

    /// Fails if a row holds more than its cells do, so that a conversion would lose something.
    fn check_cells(&self, _row: usize) -> Result<(), Fault> {
        Ok(())
    }

    /// The whole text of such a row; nothing for one whose cells tell all.
    fn beyond_cells(&self, _row: usize) -> &[u8] {
        &[]
    }

    /// Whether the cell whose text is `cell` is null. Conversions ask this of columns that were never decoded.
    fn is_null(&self, _row: usize, _index: usize, column: &Column, cell: &[u8]) -> bool {
        column.is_null(cell)
    }

    /// Whether a cell's text is JSON as it stands, as that of an array or a struct is.
    fn is_json(&self, _row: usize, _index: usize) -> bool {
        false
    }

    /// For a writer that [copies through](Writer::copies_through): the chunk's text, and perhaps more after it.
    fn padded(&self) -> &[u8] {
        &[]
    }

    /// Where in that text some rows with nothing between them are, with their line ends.
    fn stretch(&self, _rows: Range<usize>) -> Range<usize> {
        0..0
    }

    /// Where in it a good row's cell is, if it has no quotes and a number can simply take its place.
    fn bare_cell(&self, _row: usize, _column: usize) -> Option<Range<usize>> {
        None
    }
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
}

/// Some output, on its way from a writer to its sink.
#[derive(Default)]
pub struct Portion {
    pub bytes: Vec<u8>,
    /// What a columnar writer has made of the bytes.
    pub batch: Option<arrow_array::RecordBatch>,
}

/// Appends rows to a portion's bytes. Each thread has its own.
pub trait Writer<C>: Send + Sync {
    fn fork(&self) -> Box<dyn Writer<C>>;

    /// Starts the output.
    fn sink(&self, outlet: Outlet) -> Result<Box<dyn Sink>, Fault>;

    /// What ends a line that lacks its end once something follows it; empty if the bytes are not lines.
    fn line_end(&self) -> &'static [u8];

    /// Changed text is adapted to this encoding before it is logged.
    fn encoding(&self) -> Encoding {
        Encoding::default()
    }

    /// Whether an untouched row is written as the very bytes that the chunk has for it.
    fn copies_through(&self) -> bool {
        false
    }

    /// Whether a cell without quotes can hold no comma, as in CSV and JSON.
    fn separates_by_commas(&self) -> bool {
        true
    }

    /// What is written for a null in a numeric column, if neither that nor any number of the column needs quotes.
    fn bare_null<'a>(&self, _column: &'a Column) -> Option<&'a [u8]> {
        None
    }

    /// Appends a row, which may be a bad one if its account is empty, and carries out the account's cut.
    fn row(&mut self, chunk: &C, row: usize, account: &mut Account, out: &mut Vec<u8>);

    /// Like `row`, in a form that may be appended to the portion of any later chunk.
    fn pack(&mut self, chunk: &C, row: usize, account: &mut Account, out: &mut Vec<u8>) {
        self.row(chunk, row, account, out);
    }

    /// Makes room for `--stamp` in the header, and says how lines take it; nothing if the bytes are not lines.
    fn stamper(&mut self) -> Option<Stamper> {
        None
    }

    /// Gives each row a line of its own, even if the input is a JSON array.
    fn use_lines(&mut self) {}

    /// Whether blank lines and the like belong in this output.
    fn keeps_fillers(&self) -> bool {
        true
    }

    /// Readies a portion for the sink, while `chunk` is still at hand, or says what could not be written.
    fn seal(&mut self, _chunk: &C, _portion: &mut Portion) -> Result<(), Fault> {
        Ok(())
    }
}

pub trait Sink: Send {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault>;

    /// Hands on whatever it holds back, and waits until that has arrived, as the run may be cut off here.
    fn settle(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// `trailer` is the filler after the last row.
    fn finish(self: Box<Self>, trailer: &[u8]) -> Result<(), Fault>;
}
