//! The model in one window, after each preparation in turn.

use super::Setup;
use super::stream::Sample;
use crate::compiler::program::recipe::Task;
use crate::data::number::share;
use crate::data::table::{Column, Word};
use crate::engine::repair::Row;
use crate::jobs::experiment::measure::PredictionStats;
use crate::jobs::experiment::model::{Problem, consensus};
use crate::jobs::experiment::windows::Cut;
use crate::jobs::experiment::{Score, Target};
use crate::runtime::moments;
use crate::runtime::random::Site;

pub struct Learner<'a> {
    columns: &'a [Column],
    task: &'a Task,
    target: &'a Target<'a>,
    sample: &'a Sample<'a>,
    /// Of the clean target, so that no dirt can lower what R² is measured against.
    training_mean: f64,
    /// Each test row that has a truth, by its place in the window.
    truths: Vec<(usize, f64)>,
    /// The truths of the test tuples that the rules have dropped.
    lost: Vec<f64>,
    /// The prediction where no model can give one; none if no training row has a target.
    guess: Option<f64>,
    /// The same for all preparations, so that they differ by their rows alone.
    draw: Word,
    solved: Vec<(Problem, Vec<f64>)>,
    /// The predictions after no action, which is assessed first.
    unprepared: Option<Vec<f64>>,
}

#[derive(Default)]
pub struct Assessment {
    kept: PredictionStats,
    full: PredictionStats,
    test_rows: u64,
    untrained_windows: usize,
}

impl<'a> Learner<'a> {
    pub fn new(setup: &Setup<'a>, task: &'a Task, target: &'a Target<'a>, cut: &Cut, sample: &'a Sample<'a>) -> Self {
        let (members, training_rows) = (sample.members.as_slice(), sample.training_rows);
        let mut clean = target.truths(sample.clean, cut.training_rows());
        let training_mean = moments(clean.training.iter().copied()).mean();
        let guess = (!clean.training.is_empty()).then(|| consensus(task.goal, &mut clean.training));
        let truth = |at: usize| Some((at, *clean.test.get(&members[at].clean.position)?));
        let truths = (training_rows..members.len()).filter_map(truth).collect();
        members[training_rows..].iter().for_each(|member| _ = clean.test.remove(&member.clean.position));
        let lost = clean.test.into_values().collect();
        let draw = Site::new(setup.seed, "the model").draw(cut.rows.start as Word);
        let columns = &setup.program.columns;
        Self {
            columns,
            task,
            target,
            sample,
            training_mean,
            truths,
            lost,
            guess,
            draw,
            solved: Vec::new(),
            unprepared: None,
        }
    }

    /// Takes the window's rows as a preparation has left them.
    pub fn assess(&mut self, prepared: &[Row]) -> Assessment {
        let test_rows = (self.truths.len() + self.lost.len()) as u64;
        let Some(guess) = self.guess else {
            return Assessment { test_rows, untrained_windows: 1, ..Assessment::default() };
        };
        let own = self.predict(prepared);
        let unprepared =
            self.unprepared.get_or_insert_with(|| own.clone().unwrap_or_else(|| vec![guess; self.truths.len()]));
        let pairs = self.truths.iter().zip(own.as_ref().unwrap_or(unprepared));
        let kept = pairs.clone().filter(|((at, _), _)| own.is_some() && prepared[*at].is_kept());
        let (labels, pair) = (self.target.label_count(), |(&(_, truth), &prediction)| (truth, prediction));
        Assessment {
            kept: PredictionStats::of(labels, self.training_mean, kept.map(pair)),
            full: PredictionStats::of(
                labels,
                self.training_mean,
                pairs.map(pair).chain(self.lost.iter().map(|&truth| (truth, guess))),
            ),
            test_rows,
            untrained_windows: own.is_none().into(),
        }
    }

    /// For each of `truths`; nothing if there is no row to learn from.
    fn predict(&mut self, prepared: &[Row]) -> Option<Vec<f64>> {
        let training = &prepared[..self.sample.training_rows];
        let targets = self.target.values(training);
        let training: Vec<_> = training.iter().zip(targets).filter_map(|(row, target)| Some((row, target?))).collect();
        let as_seen =
            |&(at, _): &(usize, f64)| if prepared[at].is_kept() { &prepared[at] } else { self.sample.members[at].row };
        let test: Vec<_> = self.truths.iter().map(as_seen).collect();
        let problem = Problem::new(self.columns, self.task, &training, &test)?;
        if let Some((_, predictions)) = self.solved.iter().find(|(solved, _)| *solved == problem) {
            return Some(predictions.clone());
        }
        let predictions = problem.solve(self.task, self.draw);
        self.solved.push((problem, predictions.clone()));
        Some(predictions)
    }
}

impl Assessment {
    pub fn merge(&mut self, other: &Self) {
        self.kept.merge(&other.kept);
        self.full.merge(&other.full);
        self.test_rows += other.test_rows;
        self.untrained_windows += other.untrained_windows;
    }

    pub fn score(&self, target: &Target<'_>) -> Score {
        Score {
            kept: self.kept.score(target),
            full: self.full.score(target),
            predicted: share(self.kept.count, self.test_rows),
            untrained_windows: self.untrained_windows,
        }
    }
}
