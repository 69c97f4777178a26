//! One stream under one seed: each preparation and the model, window by window.
//!
//! Clean rows and their polluted copies come in. Each preparation's score and its detectors' grades go out.

mod branches;
mod grade;
mod learner;
mod stream;

pub use stream::Stream;

use self::grade::grade;
use self::learner::{Assessment, Learner};
use super::blind::without_target;
use super::parallel::in_parallel;
use super::windows::Cut;
use super::{Progress, Score, Target, cuts};
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Preparation, StepKind, Task, Window};
use crate::engine::Executor;
use crate::engine::repair::{Routine, Row};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::jobs::score::Grade;
use crate::pipeline::sink::Lineage;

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
    /// Whether the steps see their whole window, the test rows included.
    pub lookahead: bool,
    pub clean: &'a [Row],
    /// With the lineage of each row; none for a trial on the clean rows.
    pub polluted: Option<(&'a [Row], &'a [Lineage])>,
}

/// Scores preparations on an input's rows as they are, against their own target and without look-ahead. The first
/// score is that of no action.
pub fn score(setup: Setup<'_>, task: &Task, rows: &[Row], progress: Progress<'_>) -> Result<Vec<Score>, Fault> {
    let target = Target::new(&setup.program.columns, task, rows)?;
    let blind: Vec<_> = setup.preparations.iter().map(|it| without_target(setup.program, it, task.target)).collect();
    let setup = Setup { preparations: &Vec::from_iter(&blind), ..setup };
    let trial = Trial { setup, task: Some((task, &target)), lookahead: false, clean: rows, polluted: None };
    Ok(trial.run(progress)?.into_iter().map(|outcome| outcome.score).collect())
}

impl Trial<'_> {
    /// The outcome of no action, and then of each preparation. `advance` hears of each window, as a share of the trial.
    pub fn run(&self, advance: &(dyn Fn(f64) + Sync)) -> Result<Vec<Outcome>, Fault> {
        let Setup { program, preparations, window, seed, most_windows, threads } = self.setup;
        let stream = Stream::new(self.clean, self.polluted);
        let routine = |preparation| Routine::new(program, preparation, window, seed, Executor::Jit);
        let routines: Vec<_> =
            [Routine::default()].into_iter().chain(preparations.iter().copied().map(routine)).collect();

        let cuts = cuts(stream.tuples(), window, most_windows);
        let windows = in_parallel(threads, cuts.len(), |index| {
            let counts = self.window(&routines, &cuts[index], &stream)?;
            advance(1.0 / cuts.len() as f64);
            if is_interrupted() { Err(Fault::new("interrupted")) } else { Ok(counts) }
        })?;
        let mut totals = self.blank();
        for window in &windows {
            totals.iter_mut().zip(window).for_each(|(total, counts)| total.merge(counts));
        }
        let score = |stats: Assessment| self.task.map(|(_, target)| stats.score(target)).unwrap_or_default();
        Ok(totals.into_iter().map(|Counts { stats, grades }| Outcome { score: score(stats), grades }).collect())
    }

    fn blank(&self) -> Vec<Counts> {
        let counts = |preparation: &&Preparation| {
            let steps = preparation.steps.iter().enumerate();
            let detecting = steps.filter(|(_, step)| matches!(step.kind, StepKind::Detect { .. }));
            Counts { grades: detecting.map(|(step, _)| (step, Grade::default())).collect(), ..Counts::default() }
        };
        [Counts::default()].into_iter().chain(self.setup.preparations.iter().map(counts)).collect()
    }

    fn window(&self, routines: &[Routine], cut: &Cut, stream: &Stream<'_>) -> Result<Vec<Counts>, Fault> {
        let Setup { program, preparations, .. } = self.setup;
        let training_tuples = if self.task.is_some() { cut.training_rows() } else { cut.rows.len() };
        let sample = stream.sample(cut, training_tuples);
        let mut learner = self.task.map(|(task, target)| Learner::new(&self.setup, task, target, cut, &sample));
        let hidden = self.task.filter(|_| !self.lookahead).map(|(task, _)| task.target);
        let mut rows: Vec<_> = sample.members.iter().map(|member| member.row.clone()).collect();
        // A value taken from the same key would tell a model the key.
        if hidden.is_some_and(|target| program.key.contains(&target)) {
            rows.iter_mut().for_each(|row| row.key = 0);
        }
        let (mut all_counts, mut fault) = (self.blank(), None);
        branches::each_result(routines, rows, hidden.map(|_| sample.training_rows), &mut |routine, prepared| {
            fault = fault.take().or_else(|| crate::engine::repair::expect_judged(prepared).err());
            let Counts { stats, grades } = &mut all_counts[routine];
            *stats = learner.as_mut().map(|learner| learner.assess(prepared)).unwrap_or_default();
            for (step, total) in grades {
                // The first routine is no action, which has no steps to grade.
                let StepKind::Detect { columns, .. } = &preparations[routine - 1].steps[*step].kind else { continue };
                let new = prepared.iter().zip(&sample.members).filter(|(_, member)| member.index >= cut.first_new);
                new.for_each(|(row, member)| total.merge(grade(&program.columns, *step, columns, member, row)));
            }
        });
        fault.map_or(Ok(all_counts), Err)
    }
}

/// Of one preparation, in some windows.
#[derive(Default)]
struct Counts {
    stats: Assessment,
    grades: Vec<(usize, Grade)>,
}

impl Counts {
    fn merge(&mut self, other: &Self) {
        self.stats.merge(&other.stats);
        self.grades.iter_mut().zip(&other.grades).for_each(|((_, ours), (_, theirs))| ours.merge(*theirs));
    }
}
