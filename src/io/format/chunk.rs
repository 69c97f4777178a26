//! Some consecutive rows of an input, as their format holds them.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use super::{Envelopes, FileSchema, Stored};
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Type};
use crate::engine::pollute::{CleanCells, Diff};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;

/// Makes an empty chunk of one format.
pub type NewChunk = fn() -> Box<dyn Chunk>;

/// A JSON value that is not null, under a key that is no column.
pub struct LateValue {
    pub row: usize,
    /// With dots between nested keys.
    pub key: String,
    pub text: Vec<u8>,
    /// A number, a bool, or else text.
    pub ty: Type,
}

pub trait Chunk: CleanCells + Any + Send {
    fn rows(&self) -> usize;

    /// Fills in the inputs, bad rows and fillers of a batch that has begun. Cells can be asked for only afterwards.
    fn decode(&mut self, plan: &Plan, batch: &mut Batch);

    /// Appends some cells of a well-formed row, and notes where each ends.
    fn cells_of_row(&self, row: usize, columns: &[usize], out: &mut Vec<u8>, ends: &mut [u32]) {
        for (&column, end) in columns.iter().zip(ends) {
            self.cell(row, column, out);
            *end = out.len() as u32;
        }
    }

    /// Gives back the room that it has beyond its rows, as it is kept for long and not refilled.
    fn shrink(&mut self) {}

    /// Whether rows that wait must leave after its own, as no later file of the output can take them.
    fn releases_waiting_rows(&self) -> bool {
        false
    }

    /// The chunk of a file's own format, if this one wraps that.
    fn inner(&mut self) -> Option<&mut dyn Chunk> {
        None
    }

    /// That of the messages' values, if this one adds cells around them. A writer takes it for the whole.
    fn values(&self) -> Option<&dyn Chunk> {
        None
    }

    /// That of its file, if the files of the stream may differ in theirs.
    fn file_schema(&self) -> Option<&Arc<FileSchema>> {
        None
    }

    /// For a well-formed row of a format that is text.
    fn stored(&self, _row: usize, _column: usize) -> Stored {
        Stored::Untyped
    }

    fn stored_in_rows(&self, rows: Range<usize>, column: usize, out: &mut Vec<Stored>) {
        out.extend(rows.map(|row| self.stored(row, column)));
    }

    /// Where a row stands, such as `in.csv:12`.
    fn place(&self, row: usize) -> String;

    /// Those of rows that came as messages.
    fn envelopes(&self) -> Option<&Envelopes> {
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

    /// Its values that are in no column, from the top, and no more than those of so many rows.
    fn late_values(&self, _most_rows: usize) -> Vec<LateValue> {
        Vec::new()
    }

    /// Appends the text of an array with what the diff has changed in its items.
    fn changed_array(&self, row: usize, column: usize, _: (&Diff, &[Column]), out: &mut Vec<u8>) {
        self.cell(row, column, out);
    }

    /// Whether the cell whose text is `cell` is null. Conversions ask this of columns that were never decoded.
    fn is_null(&self, _row: usize, _index: usize, column: &Column, cell: &[u8]) -> bool {
        column.is_null(cell)
    }

    /// Whether a cell's text is JSON as it stands, as that of an array or a struct is.
    fn is_json(&self, _row: usize, _index: usize) -> bool {
        false
    }

    /// For a writer that copies through: the chunk's text, and perhaps more after it.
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

impl dyn Chunk {
    pub fn downcast<C: Chunk>(&self) -> Option<&C> {
        (self as &dyn Any).downcast_ref().or_else(|| (self.values()? as &dyn Any).downcast_ref())
    }

    /// For the reader that made it, and for that reader's own writer.
    #[inline]
    pub fn expect<C: Chunk>(&self) -> &C {
        self.downcast().expect("a chunk stays with its format")
    }

    pub fn downcast_mut<C: Chunk>(&mut self) -> Option<&mut C> {
        (self as &mut dyn Any).downcast_mut()
    }

    pub fn expect_mut<C: Chunk>(&mut self) -> &mut C {
        self.downcast_mut().expect("a chunk stays with its format")
    }
}

/// For a row that has no cells to convert, because of `cause`.
pub fn malformed(place: &str, cause: &str) -> Fault {
    Fault::new(format!("{place}: this row is bad, and cannot be passed on in another format: {cause}"))
        .help("mend the line, use --on-bad-row skip, or write the format that is read")
}
