//! Repairs a stream by the steps of a `prepare` block. Like the engine, it has no files, clock or threads.
//!
//! A [`Loader`] makes [`Row`]s of a chunk. A [`Routine`] is a preparation, ready to run; its [`Cleaner`] hands the rows
//! from one step to the next. Every row comes out again, also a dropped one, with notes of what was done to it.

mod dedupe;
mod detect;
mod fold;
mod line;
mod mend;
mod pick;
mod reorder;
mod require;
mod routine;
mod row;
mod standalone;
#[cfg(test)]
mod tests;

pub use fold::Unfold;
pub use pick::Purpose;
pub use require::expect_judged;
pub use routine::{Cleaner, Routine};
pub use row::{Cell, ColumnSet, Deed, Fate, Note, Row};
pub use standalone::Standalone;

use crate::compiler::program::recipe::Window;
use crate::data::table::Column;

/// What the steps of a preparation have in common.
#[derive(Clone, Copy)]
struct Setting<'a> {
    columns: &'a [Column],
    window: Window,
    seed: u64,
    notes_scores: bool,
}

/// A step at work. What it gives must not depend on how the rows are cut into calls.
trait Stage: Send {
    /// Takes some rows, and adds to `done` those that need not wait any more.
    fn take(&mut self, rows: Vec<Row>, done: &mut Vec<Row>);

    /// Gives up all that wait, as the input has ended.
    fn finish(&mut self, _done: &mut Vec<Row>) {}

    /// May follow `finish`. What it then does to a row must not depend on any row after it.
    fn stop_looking_ahead(&mut self) {}
}
