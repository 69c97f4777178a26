//! One stream under one seed: each preparation and the model, window by window.

mod branches;
mod learner;

use self::learner::{Learner, Tallies};
use super::measure::{Grade, Score};
use super::parallel::in_parallel;
use super::sweep::Progress;
use super::target::Target;
use super::windows::{Cut, cuts};
use crate::check::Program;
use crate::check::recipe::{Preparation, StepKind, Task, Window};
use crate::engine::Executor;
use crate::fault::Fault;
use crate::io::is_interrupted;
use crate::prepare::{Deed, Fate, Note, Routine, Row};
use crate::run::Lineage;

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub program: &'a Program,
    pub preparations: &'a [&'a Preparation],
    pub window: Window,
    pub seed: u64,
    /// Only so many windows, evenly spread.
    pub most_windows: Option<usize>,
    pub threads: usize,
}

/// Of one preparation.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Empty without a task.
    pub score: Score,
    /// For each `detect` step, with its index among the steps.
    pub grades: Vec<(usize, Grade)>,
}

pub struct Trial<'a> {
    pub setup: Setup<'a>,
    pub task: Option<(&'a Task, &'a Target<'a>)>,
    pub rows: &'a [Row],
    /// For each row; none if they are the clean ones.
    pub lineage: Option<&'a [Lineage]>,
}

/// A window's rows, none of them malformed, with the lineage of each.
type Members<'a> = &'a [(&'a Row, Lineage)];

/// Scores preparations on an input's rows as they are, against their own target. The first score is that of no action.
pub fn score(setup: Setup<'_>, task: &Task, rows: &[Row], progress: Progress<'_>) -> Result<Vec<Score>, Fault> {
    let target = Target::new(&setup.program.columns, task, rows)?;
    let outcomes = Trial { setup, task: Some((task, &target)), rows, lineage: None }.hold(progress)?;
    Ok(outcomes.into_iter().map(|outcome| outcome.score).collect())
}

impl Trial<'_> {
    /// The outcome of no action, and then of each preparation. `advance` hears of each window, as a share of the trial.
    pub fn hold(&self, advance: &(dyn Fn(f64) + Sync)) -> Result<Vec<Outcome>, Fault> {
        let Setup { program, preparations, window, seed, most_windows, threads } = self.setup;
        let lineage = |at: usize, row: &Row| {
            self.lineage.map_or(Lineage { source: row.position, is_dirty: false }, |lineage| lineage[at])
        };
        let well_formed = self.rows.iter().enumerate().filter(|(_, row)| row.fate != Fate::Malformed);
        let stream: Vec<_> = well_formed.map(|(at, row)| (row, lineage(at, row))).collect();
        let routine = |preparation| Routine::new(program, preparation, window, seed, Executor::Jit);
        let routines: Vec<_> =
            [Routine { passes: Vec::new() }].into_iter().chain(preparations.iter().copied().map(routine)).collect();

        let cuts = cuts(stream.len(), window, most_windows);
        let windows = in_parallel(threads, cuts.len(), |index| {
            let counts = self.window(&routines, &cuts[index], &stream[cuts[index].rows.clone()]);
            advance(1.0 / cuts.len() as f64);
            if is_interrupted() { Err(Fault::new("interrupted")) } else { Ok(counts) }
        })?;
        let mut totals = self.blank();
        for window in &windows {
            totals.iter_mut().zip(window).for_each(|(total, counts)| total.merge(counts));
        }
        let score = |tallies: Tallies| self.task.map(|(_, target)| tallies.score(target)).unwrap_or_default();
        Ok(totals.into_iter().map(|Counts { tallies, grades }| Outcome { score: score(tallies), grades }).collect())
    }

    fn blank(&self) -> Vec<Counts> {
        let counts = |preparation: &&Preparation| {
            let steps = preparation.steps.iter().enumerate();
            let detecting = steps.filter(|(_, step)| matches!(step.kind, StepKind::Detect { .. }));
            Counts { grades: detecting.map(|(step, _)| (step, Grade::default())).collect(), ..Counts::default() }
        };
        [Counts::default()].into_iter().chain(self.setup.preparations.iter().map(counts)).collect()
    }

    fn window(&self, routines: &[Routine<'_>], cut: &Cut, members: Members<'_>) -> Vec<Counts> {
        let mut learner = self.task.map(|(task, target)| Learner::new(&self.setup, task, target, cut, members));
        let mut all_counts = self.blank();
        let rows = members.iter().map(|&(row, _)| row.clone()).collect();
        branches::each_result(routines, rows, &mut |routine, prepared| {
            let Counts { tallies, grades } = &mut all_counts[routine];
            *tallies = learner.as_mut().map(|learner| learner.assess(prepared)).unwrap_or_default();
            for (step, grade) in grades {
                for (row, (_, lineage)) in prepared.iter().zip(members).skip(cut.first_new - cut.rows.start) {
                    let flags = |note: &Note| note.step == *step && matches!(note.deed, Deed::Flagged(_));
                    grade.add(lineage.is_dirty, row.notes.iter().any(flags));
                }
            }
        });
        all_counts
    }
}

/// Of one preparation, in some windows.
#[derive(Default)]
struct Counts {
    tallies: Tallies,
    grades: Vec<(usize, Grade)>,
}

impl Counts {
    fn merge(&mut self, other: &Self) {
        self.tallies.merge(&other.tallies);
        self.grades.iter_mut().zip(&other.grades).for_each(|((_, ours), (_, theirs))| ours.merge(*theirs));
    }
}
