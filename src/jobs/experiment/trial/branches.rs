//! Several preparations on the same rows. Those that start alike share that work.

use hashbrown::HashMap;

use crate::data::table::Word;
use crate::engine::repair::{Routine, Row};
use crate::error::Fault;

type Visit<'a> = &'a mut dyn FnMut(usize, &[Row]) -> Result<(), Fault>;

struct Branches<'a> {
    routines: &'a [Routine],
    training_rows: Option<usize>,
    /// Where each row stood at first, by its position.
    places: HashMap<Word, usize>,
}

/// Visits each routine's index with the rows as it leaves them, but in the order in which they came. With a count of
/// training rows, those are prepared by themselves, and each later row from the rows before it.
pub fn each_result(
    routines: &[Routine],
    rows: Vec<Row>,
    training_rows: Option<usize>,
    visit: Visit<'_>,
) -> Result<(), Fault> {
    let places = rows.iter().map(|row| row.position).zip(0..).collect();
    Branches { routines, training_rows, places }.follow((0..routines.len()).collect(), 0, rows, visit)
}

impl Branches<'_> {
    /// `rows` have been through the first `depth` passes, which all of `alike` have in common.
    fn follow(&self, mut alike: Vec<usize>, depth: usize, mut rows: Vec<Row>, visit: Visit<'_>) -> Result<(), Fault> {
        let pass = |routine: usize| self.routines[routine].passes.get(depth);
        while let Some(next) = alike.first().map(|&first| pass(first)) {
            let group: Vec<_> = alike.extract_if(.., |routine| pass(*routine) == next).collect();
            let mut rows = if alike.is_empty() { std::mem::take(&mut rows) } else { rows.clone() };
            match (next, self.training_rows) {
                (Some(pass), None) => self.follow(group, depth + 1, pass.apply(rows), visit)?,
                (Some(pass), Some(training_rows)) => {
                    self.follow(group, depth + 1, pass.apply_without_lookahead(rows, training_rows), visit)?;
                }
                (None, _) => {
                    rows.sort_by_key(|row| self.places[&row.position]);
                    group.into_iter().try_for_each(|routine| visit(routine, &rows))?;
                }
            }
        }
        Ok(())
    }
}
