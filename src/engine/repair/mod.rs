//! Rows come in, and go through the steps of a `prepare` block. Every row comes out again, also a dropped one, with
//! notes of what was done to it.
//!
//! A [`Routine`] is a preparation that is ready to run. All that its steps remember is in a [`RoutineState`], which is
//! plain data that can be saved. The fields of its types, in their order, belong to the format of saved state.

/// The content of one variant of a step's memory, which is made at its first use.
macro_rules! variant {
    ($memory:expr, $variant:path) => {
        variant!($memory, $variant, Default::default())
    };
    ($memory:expr, $variant:path, $first:expr) => {{
        if !matches!($memory, $variant(_)) {
            *$memory = $variant($first);
        }
        let $variant(content) = $memory else { unreachable!("it has just been set") };
        content
    }};
}

mod clock;
mod dedupe;
mod detect;
mod keyed;
mod mend;
mod pick;
mod refusal;
mod reorder;
mod require;
mod routine;
mod row;
mod silence;
#[cfg(test)]
mod tests;
mod unfold;
mod upsample;

pub use refusal::expect_judged;
pub use routine::{Routine, RoutineState};
pub use row::{Cell, ColumnSet, Note, Operation, Purpose, Row, RowStatus};
pub use unfold::Unfold;

use crate::compiler::program::recipe::Window;
use crate::data::table::Column;

/// What every kind of step is told about itself.
#[derive(Clone, Copy)]
struct Setting<'a> {
    /// An index into the preparation's steps.
    step: usize,
    /// Those that it works on.
    columns: &'a [usize],
    all_columns: &'a [Column],
    window: Window,
    seed: u64,
    notes_scores: bool,
}

/// What a step is given. What it does must not depend on how the rows are cut into calls.
enum Input {
    Rows(Vec<Row>),
    /// All that wait are to leave. More rows may follow.
    End,
    /// The first row that waits is to leave, as its key has fallen silent.
    Silence,
    /// May follow the end. What the step then does to a row must not depend on any row after it.
    StopLookingAhead,
}
