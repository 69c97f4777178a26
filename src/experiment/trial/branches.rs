//! Several preparations on the same rows. Those that start alike share that work.

use crate::prepare::{Routine, Row};

type Visit<'a> = &'a mut dyn FnMut(usize, &[Row]);

/// Visits each routine's index with the rows as it leaves them, but in the order in which they came.
pub fn each_result(routines: &[Routine<'_>], rows: Vec<Row>, visit: Visit<'_>) {
    branch(routines, (0..routines.len()).collect(), 0, rows, visit);
}

/// `rows` have been through the first `depth` passes, which all of `alike` have in common.
fn branch(routines: &[Routine<'_>], mut alike: Vec<usize>, depth: usize, mut rows: Vec<Row>, visit: Visit<'_>) {
    let pass = |routine: usize| routines[routine].passes.get(depth);
    while let Some(next) = alike.first().map(|&first| pass(first)) {
        let group: Vec<_> = alike.extract_if(.., |routine| pass(*routine) == next).collect();
        let mut rows = if alike.is_empty() { std::mem::take(&mut rows) } else { rows.clone() };
        match next {
            Some(pass) => branch(routines, group, depth + 1, pass.apply(rows), visit),
            None => {
                rows.sort_by_key(|row| row.position);
                group.into_iter().for_each(|routine| visit(routine, &rows));
            }
        }
    }
}
