//! Runs a trial for each level and seed of some experiments, and one on the clean rows for each seed.

use super::design::Setting;
use super::own::Occasion;
use super::results::Run;
use super::trial::{Polluted, Trial};
use super::{Design, Input, Level, Progress, Results, Score, Setup, cuts, naive};
use crate::compiler::program::recipe::Preparation;
use crate::data::text::quote;
use crate::error::Fault;
use crate::jobs::knowledge::Situation;
use crate::pipeline::{Failure, in_parallel};

/// So many trials run at once, each with its own polluted copy. More do only if their windows leave threads idle.
const COPIES: usize = 4;

#[derive(Clone, Copy)]
struct Point<'a> {
    design: &'a Design<'a>,
    setting: &'a Setting<'a>,
    seed: u64,
}

pub fn run(input: &Input<'_>, designs: &[Design<'_>], progress: Progress<'_>) -> Result<Vec<Results>, Failure> {
    let mut points = Vec::new();
    for (design, setting) in designs.iter().flat_map(|design| design.levels.iter().map(move |level| (design, level))) {
        points.extend(design.seeds.iter().map(|&seed| Point { design, setting, seed }));
    }
    let mut baselines: Vec<Point<'_>> = Vec::new();
    for point in points.iter().filter(|point| point.setting.target.is_some()) {
        if !baselines.iter().any(|baseline| baseline.has_baseline_of(point)) {
            baselines.push(*point);
        }
    }
    let work = (baselines.len() + points.iter().map(Point::weight).sum::<usize>()) as f64;
    let clean_scores = each(input, &baselines, |point, threads| {
        Ok(point.clean_score(input, threads, &|share| progress(share / work))?)
    })?;
    let runs = each(input, &points, |point, threads| {
        let clean = baselines.iter().position(|baseline| baseline.has_baseline_of(point)).map(|at| clean_scores[at]);
        point.run(input, clean, threads, &|share| progress(share * point.weight() as f64 / work))
    })?;

    let mut runs = runs.into_iter();
    let results = |design: &Design<'_>| {
        let level = |setting: &Setting<'_>| {
            let Setting { experiment, target, .. } = setting;
            let naive =
                |(task, target)| naive::score(task, target, &input.rows, experiment.window, design.most_windows);
            let naive = experiment.task.as_ref().zip(target.as_ref()).map(naive);
            Level::new(design, setting, naive, runs.by_ref().take(design.seeds.len()).collect())
        };
        Results::new(input, design, design.levels.iter().map(level).collect())
    };
    Ok(designs.iter().map(results).collect())
}

/// `work` is told how many threads it may use.
fn each<T: Send>(
    input: &Input<'_>,
    points: &[Point<'_>],
    work: impl Fn(&Point<'_>, usize) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let windows =
        |point: &Point<'_>| cuts(input.rows.len(), point.setting.experiment.window, point.design.most_windows);
    let (threads, fewest) = (input.job.threads, points.iter().map(|point| windows(point).len()).min().unwrap_or(1));
    let at_once = threads.div_ceil(fewest).max(COPIES).min(threads).min(points.len());
    in_parallel(at_once, points.iter(), |point| work(point, threads.div_ceil(at_once)))
}

impl Point<'_> {
    fn has_baseline_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.setting.experiment, &other.setting.experiment);
        (self.seed, &ours.task, ours.window) == (other.seed, &theirs.task, theirs.window)
    }

    /// About how many baselines' worth of work it is.
    fn weight(&self) -> usize {
        1 + self.setting.names().count()
    }

    fn trial<'a>(&'a self, input: &'a Input<'_>, preparations: &'a [&'a Preparation], threads: usize) -> Trial<'a> {
        let Setting { program, experiment, target, .. } = self.setting;
        let (window, most_windows) = (experiment.window, self.design.most_windows);
        let setup = Setup { program, preparations, window, seed: self.seed, most_windows, threads };
        let task = experiment.task.as_ref().zip(target.as_ref());
        let Design { own, cancel, .. } = self.design;
        Trial {
            setup,
            task,
            lookahead: experiment.lookahead,
            clean: &input.rows,
            polluted: None,
            buffer: experiment.buffer,
            grades_detectors: true,
            grades_repairs: self.setting.grades_repairs(),
            own: (&[], &[]),
            occasion: Occasion { own, experiment: &experiment.name, level: None, seed: self.seed, rows: (0, 0) },
            cancel,
        }
    }

    fn clean_score(&self, input: &Input<'_>, threads: usize, progress: Progress<'_>) -> Result<Score, Fault> {
        let score = self.trial(input, &[], threads).run(progress)?[0].score;
        let problem = match score {
            Score { kept: Some(_), .. } => return Ok(score),
            Score { predicted: None | Some(0.0), .. } => "no window has a target both to learn from and to predict",
            _ => "too few test rows have a target that varies within its window",
        };
        let name = quote(&self.setting.experiment.name);
        let fault = Fault::new(format!("the experiment {name} has no score even on the clean input: {problem}"));
        Err(fault.help(match self.setting.experiment.task.as_ref().and_then(|task| task.forecast) {
            Some(_) => "within a window, a key needs well over `lags` + 3 × `horizon` rows; use longer windows",
            None => "the last third of each window is for testing; use more rows, or other windows",
        }))
    }

    fn run(
        &self,
        input: &Input<'_>,
        clean: Option<Score>,
        threads: usize,
        progress: Progress<'_>,
    ) -> Result<Run, Failure> {
        let Setting { program, experiment, overrides, level, own, .. } = self.setting;
        let (polluted, preparations) =
            (input.polluted(program, overrides, self.seed)?, Vec::from_iter(&self.setting.preparations));
        let (rows, lineage, trial) = (&polluted.rows, &polluted.lineage, self.trial(input, &preparations, threads));
        let trial = Trial {
            polluted: Some(Polluted { rows, lineage, side: experiment.side }),
            own: (&own.0, &own.1),
            occasion: Occasion { level: Some((self.design.param.as_deref(), level)), ..trial.occasion },
            ..trial
        };
        let situation = || {
            let all = || (0..program.columns.len()).collect();
            let features = experiment.task.as_ref().map_or_else(all, |task| task.features.clone());
            Situation::of(&program.columns, rows, &features)
        };
        Ok(Run {
            clean,
            outcomes: trial.run(progress)?,
            is_changed: polluted.is_changed,
            has_broken_rows: rows.iter().zip(lineage).any(|(row, lineage)| lineage.is_dirty && !row.is_kept()),
            situation: (self.seed == self.design.seeds[0]).then(situation),
        })
    }
}
