//! Ahead of all steps: gives the rows of an hour that comes twice their true event time.

use super::{Row, Stage};
use crate::compiler::program::{ExprKind, Program};
use crate::data::table::NULL;
use crate::data::time::{Folds, LocalTime};

#[derive(Clone)]
pub struct Unfold {
    local: LocalTime,
    folds: Folds,
    /// The one that is the event time, if that is not computed.
    column: Option<usize>,
}

impl Unfold {
    /// Nothing if no hour can come twice.
    pub fn of(program: &Program) -> Option<Self> {
        let column = if let ExprKind::Column(column) = program.time.as_ref()?.kind { Some(column) } else { None };
        Some(Self { local: program.local_time.clone()?, folds: Folds::default(), column })
    }

    pub fn resolve(&mut self, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_kept() && row.time != NULL) {
            let time = self.folds.resolve(&self.local, row.time, || row.key);
            if let Some(column) = self.column.filter(|&column| row.cells[column].word == row.time) {
                row.cells[column].word = time;
            }
            row.time = time;
        }
    }
}

impl Stage for Unfold {
    fn take(&mut self, mut rows: Vec<Row>, done: &mut Vec<Row>) {
        self.resolve(&mut rows);
        done.append(&mut rows);
    }
}
