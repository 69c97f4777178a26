//! Ahead of all steps: gives the rows of an hour that comes twice their true event time.

use super::Row;
use crate::compiler::program::{ExprKind, Program};
use crate::data::table::NULL;
use crate::data::time::{Folds, LocalTime};

pub struct Unfold {
    local: LocalTime,
    /// The one that is the event time, if that is not computed.
    column: Option<usize>,
}

impl Unfold {
    /// Nothing if no hour can come twice.
    pub fn of(program: &Program) -> Option<Self> {
        let column = if let ExprKind::Column(column) = program.time.as_ref()?.kind { Some(column) } else { None };
        Some(Self { local: program.local_time.clone()?, column })
    }

    pub fn resolve(&self, folds: &mut Folds, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_kept() && row.time != NULL) {
            let time = folds.resolve(&self.local, row.time, || row.key);
            if let Some(column) = self.column.filter(|&column| row.cells[column].word == row.time) {
                row.cells[column].word = time;
            }
            row.time = time;
        }
    }
}
