//! What a candidate does to the input's own cells. A model's score does not show that: it can gain while real peaks
//! are erased.

use serde::Serialize;

use super::dirt::Dirt;
use super::sample::Sample;
use super::spikes::Verdict;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::Window;
use crate::engine::Executor;
use crate::engine::repair::{Operation, Routine, Row};

/// A candidate must mend at least so many spikes for each sound cell that it spoils.
const MENDED_PER_SPOILED: usize = 4;
/// Nor may it nudge more than so many for each spike.
const NUDGED_PER_MENDED: usize = 10;

/// In cells of the sample.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Effect {
    /// The spikes that it changed or dropped.
    pub mended: usize,
    /// The sound cells that it dropped, emptied, or moved by more than their interquartile range.
    pub spoiled: usize,
    /// Those that it moved by less.
    pub nudged: usize,
}

impl Effect {
    /// Runs the program's one preparation.
    pub fn of(program: &Program, sample: &Sample, dirt: &[Dirt]) -> Self {
        let routine = Routine::new(program, &program.preparations[0], Window::DEFAULT, sample.seed, Executor::Jit);
        let mut effect = Self::default();
        let is_touched = |row: &Row| {
            row.notes.iter().any(|it| matches!(it.operation, Operation::Changed { .. } | Operation::Dropped))
        };
        for after in routine.apply(sample.rows.clone()).into_iter().filter(is_touched) {
            let at = after.position as usize - 1;
            for feature in dirt {
                let (column, ty) = (feature.column, program.columns[feature.column].ty);
                let (before, is_dropped) = (&sample.rows[at], !after.is_kept());
                if ty.is_null(before.word(column)) || (!is_dropped && after.word(column) == before.word(column)) {
                    continue;
                }
                match feature.cells.get(at).copied().flatten() {
                    Some(cell) if cell.is_spike() => effect.mended += 1,
                    Some(cell) if cell.verdict == Verdict::Sound => {
                        let is_near = (after.number(column, ty) - before.number(column, ty)).abs() <= cell.iqr;
                        if is_near && !is_dropped { effect.nudged += 1 } else { effect.spoiled += 1 }
                    }
                    Some(_) => {}
                    None => effect.spoiled += 1,
                }
            }
        }
        effect
    }

    pub fn is_harmful(self) -> bool {
        MENDED_PER_SPOILED * self.spoiled > self.mended || self.nudged > NUDGED_PER_MENDED * self.mended
    }
}
