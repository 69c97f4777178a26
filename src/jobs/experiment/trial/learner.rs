//! The model in one window, after each preparation in turn.

use super::arrivals::Arrivals;
use super::stream::Sample;
use crate::compiler::program::recipe::Task;
use crate::data::number::share;
use crate::data::table::{Column, Word};
use crate::engine::repair::{Cell, Row};
use crate::error::Fault;
use crate::jobs::experiment::lagged::{Case, Lagged};
use crate::jobs::experiment::measure::PredictionStats;
use crate::jobs::experiment::model::{Examples, Problem, consensus};
use crate::jobs::experiment::own::{Occasion, OwnProblem};
use crate::jobs::experiment::windows::Cut;
use crate::jobs::experiment::{Score, Target};
use crate::runtime::moments;
use crate::runtime::random::Site;

pub struct Learner<'a> {
    columns: &'a [Column],
    task: &'a Task,
    target: &'a Target<'a>,
    sample: &'a Sample<'a>,
    occasion: Occasion<'a>,
    /// Of the clean target, so that no dirt can lower what R² is measured against.
    training_mean: f64,
    tests: Tests,
    /// For each of them.
    truths: Vec<f64>,
    /// The truths of the test tuples that the rules have dropped.
    lost: Vec<f64>,
    /// The prediction where no model can give one; none if no training row has a target.
    guess: Option<f64>,
    /// The same for all preparations, so that they differ by their rows alone.
    draw: Word,
    solved: Vec<(Posed, Vec<f64>)>,
    /// The predictions after no action, which is assessed first.
    unprepared: Option<Vec<f64>>,
}

/// What is predicted and has a truth.
enum Tests {
    /// By their place in the window.
    Rows(Vec<usize>),
    /// A forecast is made before its row comes, so what becomes of that row does not matter.
    Forecasts(Box<Arrivals>, Vec<Case>),
}

#[derive(PartialEq)]
enum Posed {
    Ours(Problem),
    Own(OwnProblem),
}

#[derive(Default)]
pub struct Assessment {
    kept: PredictionStats,
    full: PredictionStats,
    test_rows: u64,
    untrained_windows: usize,
}

impl<'a> Learner<'a> {
    pub fn new(
        columns: &'a [Column],
        (task, target): (&'a Task, &'a Target<'a>),
        (cut, sample): (&Cut, &'a Sample<'a>),
        lookahead: bool,
        occasion: Occasion<'a>,
    ) -> Self {
        let (members, training_rows) = (sample.members.as_slice(), sample.training_rows);
        let mut clean = target.truths(sample.clean, cut.training_rows());
        let training_mean = moments(clean.training.iter().copied()).mean();
        let guess = (!clean.training.is_empty()).then(|| consensus(task.goal, &mut clean.training));
        let (tests, truths, lost) = if let Some(forecast) = task.forecast {
            let lagged = Lagged::new(forecast, target, sample.clean, cut.training_rows());
            let truth = |&case: &Case| Some((case, *clean.test.get(&sample.clean[case.row].position)?));
            let (cases, truths) = lagged.test.iter().filter_map(truth).unzip();
            let cells = columns.iter().map(|column| Cell::bare(column.ty.null())).collect();
            let arrivals = Arrivals::new(lagged, forecast.lags, sample, Row { cells, ..Row::malformed(0) }, lookahead);
            (Tests::Forecasts(Box::new(arrivals), cases), truths, Vec::new())
        } else {
            let truth = |at: usize| Some((at, *clean.test.get(&members[at].clean.position)?));
            let (places, truths) = (training_rows..members.len()).filter_map(truth).unzip();
            members[training_rows..].iter().for_each(|member| _ = clean.test.remove(&member.clean.position));
            (Tests::Rows(places), truths, clean.test.into_values().collect())
        };
        Self {
            columns,
            task,
            target,
            sample,
            occasion,
            training_mean,
            tests,
            truths,
            lost,
            guess,
            draw: Site::new(occasion.seed, "the model").draw(cut.rows.start as Word),
            solved: Vec::new(),
            unprepared: None,
        }
    }

    /// Takes the window's rows as a preparation has left them.
    pub fn assess(&mut self, prepared: &[Row]) -> Result<Assessment, Fault> {
        let test_rows = (self.truths.len() + self.lost.len()) as u64;
        let Some(guess) = self.guess else {
            return Ok(Assessment { test_rows, untrained_windows: 1, ..Assessment::default() });
        };
        let own = self.predict(prepared)?;
        let unprepared =
            self.unprepared.get_or_insert_with(|| own.clone().unwrap_or_else(|| vec![guess; self.truths.len()]));
        let pairs = self.truths.iter().copied().zip(own.as_ref().unwrap_or(unprepared).iter().copied());
        let is_kept = |test: usize| match &self.tests {
            Tests::Rows(places) => prepared[places[test]].is_kept(),
            Tests::Forecasts(..) => true,
        };
        let kept = pairs.clone().enumerate().filter(|&(test, _)| own.is_some() && is_kept(test)).map(|(_, pair)| pair);
        let (labels, lost) = (self.target.label_count(), self.lost.iter().map(|&truth| (truth, guess)));
        Ok(Assessment {
            kept: PredictionStats::of(labels, self.training_mean, kept),
            full: PredictionStats::of(labels, self.training_mean, pairs.chain(lost)),
            test_rows,
            untrained_windows: own.is_none().into(),
        })
    }

    /// For each of `truths`; nothing if there is no row to learn from.
    fn predict(&mut self, prepared: &[Row]) -> Result<Option<Vec<f64>>, Fault> {
        let training = &prepared[..self.sample.training_rows];
        let targets = self.target.values(training);
        let examples = match &self.tests {
            Tests::Forecasts(arrivals, cases) => arrivals.examples(prepared, &targets, cases),
            Tests::Rows(places) => {
                let (training, targets) = training.iter().zip(targets).filter_map(|(row, it)| Some((row, it?))).unzip();
                let as_seen =
                    |&at: &usize| if prepared[at].is_kept() { &prepared[at] } else { self.sample.members[at].row };
                Examples { lags: vec![[training, places.iter().map(as_seen).collect()]], targets }
            }
        };
        if examples.targets.is_empty() {
            return Ok(None);
        }
        let own = self.occasion.own;
        let posed = match own.model {
            Some(_) => Posed::Own(OwnProblem::new(self.columns, self.task, &examples, own.takes_raw_features)),
            None => Posed::Ours(Problem::new(self.columns, self.task, &examples)),
        };
        if let Some((_, predictions)) = self.solved.iter().find(|(solved, _)| *solved == posed) {
            return Ok(Some(predictions.clone()));
        }
        let predictions = match &posed {
            Posed::Ours(problem) => problem.solve(self.task, self.draw),
            Posed::Own(problem) => {
                problem.solve(own.model.as_ref().expect("it was posed for one"), self.draw, self.occasion)?
            }
        };
        self.solved.push((posed, predictions.clone()));
        Ok(Some(predictions))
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
            errors: self.full.errors(),
            predicted: share(self.kept.count(), self.test_rows),
            untrained_windows: self.untrained_windows,
        }
    }
}
