//! Writing the cells of any format as lines of text.

mod csv;
mod jsonl;

pub use self::csv::ToCsv;
pub use self::jsonl::{ToJsonl, write_typed};

use super::Chunk;
use crate::data::table::Column;
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Shape, Touched};
use crate::error::Fault;

/// A cell as it leaves.
pub(super) struct Cell<'a> {
    pub index: usize,
    pub column: &'a Column,
    pub text: &'a [u8],
    /// `Null` for a clean null too.
    pub shape: Shape,
}

/// Visits a row's cells from left to right, unless the row has more to it than they can carry. Items are part of their
/// array's cell.
#[inline]
pub(super) fn each_cell(
    (chunk, row): (&dyn Chunk, usize),
    diff: &Diff,
    columns: &[Column],
    scratch: &mut Vec<u8>,
    mut visit: impl FnMut(Cell<'_>),
) -> Result<(), Fault> {
    chunk.check_cells(row)?;
    let mut touched = diff.cells.iter().peekable();
    let has_items = diff.cells.iter().any(|cell| columns[cell.column].location.within().is_some());
    let holds = |array: usize, cell: &Touched| {
        let within = |column: usize| columns[column].location.within();
        std::iter::successors(within(cell.column), |&inner| within(inner)).any(|holder| holder == array)
    };
    for (index, column) in columns.iter().enumerate() {
        let (text, shape) = match touched.next_if(|cell| cell.column == index) {
            _ if !column.location.is_in_row() => continue,
            Some(cell) => (diff.get(cell.text), cell.shape),
            None if has_items && diff.cells.iter().any(|cell| holds(index, cell)) => {
                scratch.clear();
                chunk.changed_array(row, index, (diff, columns), scratch);
                (&scratch[..], Shape::Value)
            }
            None => {
                scratch.clear();
                chunk.cell(row, index, scratch);
                (&scratch[..], if chunk.is_null(row, index, column, scratch) { Shape::Null } else { Shape::Clean })
            }
        };
        if !text.is_ascii() && str::from_utf8(text).is_err() {
            let (place, text, name) = (chunk.place(row), quote(&String::from_utf8_lossy(text)), quote(&column.name));
            return Err(Fault::new(format!(
                "{place}: {text} in column {name} is not UTF-8, so it cannot be converted"
            ))
            .help("mend the cell, or declare the encoding, as in `input { encoding \"latin1\" }`"));
        }
        visit(Cell { index, column, text, shape });
    }
    Ok(())
}
