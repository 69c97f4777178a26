//! What an experiment has shown, as plain data.

use super::design::{BASELINES, Setting};
use super::measure::finite;
use super::trial::{Outcome, Repaired};
use super::{Design, Input, Score, cuts};
use crate::compiler::program::recipe::{Goal, Model, Preparation, Side, StepKind, Task, Window};
use crate::data::table::{Column, Type, float};
use crate::data::text::{counted, quote};
use crate::jobs::knowledge::Situation;
use crate::jobs::score::{Areas, Grade};
use crate::runtime::moments;

/// A change is not given as a share of a clean score below this, since any would look huge.
pub const LEAST_BASE: f64 = 0.1;

/// The steps of a candidate that detect, each with its detector.
type Detectors<'a> = Vec<(&'a str, &'a str)>;

pub struct Results {
    pub name: String,
    /// The one that is varied.
    pub param: Option<String>,
    pub seeds: Vec<u64>,
    pub window: Window,
    /// Whether the steps saw later rows and the target.
    pub lookahead: bool,
    /// The side of the split that was polluted, if only one was.
    pub side: Option<Side>,
    /// The name of the caller's own model.
    pub model: Option<String>,
    /// Of the clean input: its rows, its windows, and how many of them were used.
    pub rows: usize,
    pub windows: usize,
    pub windows_used: usize,
    /// Of two labels, the one whose F1 is the score.
    pub positive_label: Option<String>,
    /// A preparation and its step that did not run, as it needs the target.
    pub left_out: Option<(String, String)>,
    /// At least one, and all with the same candidates.
    pub levels: Vec<Level>,
}

pub struct Level {
    /// As written; empty if nothing is varied.
    pub level: String,
    /// The level as a number, if it is one; a duration is in seconds.
    pub value: Option<f64>,
    /// With the trees that were used. Its columns are those of the input's program.
    pub task: Option<Task>,
    /// Of the first seed's polluted rows: their features or, without a task, all their columns.
    pub situation: Situation,
    /// Whether the rules changed anything, under any seed.
    pub is_changed: bool,
    /// Whether they made any row malformed.
    pub has_broken_rows: bool,
    /// No action on the clean input; none without a task.
    pub clean: Option<Candidate>,
    /// No action, and then each preparation.
    pub candidates: Vec<Candidate>,
    /// What the training rows' targets alone predict; none without a task.
    pub naive: Option<Candidate>,
}

pub struct Candidate {
    /// That of the preparation, or else `no action`, `clean data` or `naive guess`, which none can have.
    pub name: String,
    /// None for those, and for one of the caller's methods.
    pub preparation: Option<Preparation>,
    /// For each seed.
    pub scores: Vec<Score>,
    pub detections: Vec<Detection>,
    /// For each seed, if repairs are graded.
    pub repairs: Vec<Repaired>,
}

/// A `detect` step.
#[derive(PartialEq)]
pub struct Detection {
    pub step: String,
    pub detector: String,
    /// For each seed.
    pub grades: Vec<Grade>,
    /// For each seed too, the mean over the windows.
    pub areas: Vec<Option<Areas>>,
}

/// A figure over the seeds under which it is defined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub mean: Option<f64>,
    /// That of a sample, so it takes two seeds.
    pub std: Option<f64>,
}

/// Of one level under one seed.
pub(super) struct Run {
    pub clean: Option<Score>,
    pub outcomes: Vec<Outcome>,
    pub is_changed: bool,
    pub has_broken_rows: bool,
    /// Only under the first seed.
    pub situation: Option<Situation>,
}

impl Spread {
    fn of(figures: impl Iterator<Item = Option<f64>>) -> Self {
        let moments = moments(figures.flatten());
        Self { mean: finite(moments.mean()), std: finite(moments.std()) }
    }

    /// Of several figures that each seed has.
    fn of_each<const N: usize>(seeds: impl Iterator<Item = [Option<f64>; N]> + Clone) -> [Self; N] {
        std::array::from_fn(|at| Self::of(seeds.clone().map(|figures| figures[at])))
    }
}

impl Candidate {
    pub fn score(&self) -> Spread {
        Spread::of(self.scores.iter().map(|score| score.kept))
    }

    pub fn full_score(&self) -> Spread {
        Spread::of(self.scores.iter().map(|score| score.full))
    }

    pub fn predicted(&self) -> Option<f64> {
        Spread::of(self.scores.iter().map(|score| score.predicted)).mean
    }

    pub fn mae(&self) -> Spread {
        Spread::of(self.scores.iter().map(|score| score.errors.mae()))
    }

    pub fn rmse(&self) -> Spread {
        Spread::of(self.scores.iter().map(|score| score.errors.rmse()))
    }

    /// Over all columns, in the order of [`RepairGrade::NAMES`](crate::jobs::score::RepairGrade::NAMES).
    pub fn repair_figures(&self) -> [Spread; 6] {
        Spread::of_each(self.repairs.iter().map(|run| run.all().figures()))
    }
}

impl Detection {
    /// Precision, recall and F1.
    pub fn shares(&self) -> [Spread; 3] {
        Spread::of_each(self.grades.iter().map(|grade| [grade.precision(), grade.recall(), grade.f1()]))
    }

    /// In the order of [`Areas::NAMES`].
    pub fn areas(&self) -> [Spread; 4] {
        Spread::of_each(self.areas.iter().copied().map(Areas::figures))
    }
}

impl Level {
    pub(super) fn new(design: &Design<'_>, setting: &Setting<'_>, naive: Option<Score>, runs: Vec<Run>) -> Self {
        let [clean_data, no_action, naive_guess] = BASELINES;
        // The steps and the detectors of each candidate that has any.
        let ours = setting.preparations.iter().map(|preparation| {
            let detectors = preparation.steps.iter().filter_map(|step| match &step.kind {
                StepKind::Detect { detector, .. } => Some((step.name.as_str(), detector.name())),
                _ => None,
            });
            detectors.collect::<Vec<_>>()
        });
        let own_name = |detector: usize| design.own.detectors[detector].name.as_str();
        let own =
            setting.own.0.iter().map(|own| own.detector.map(own_name).map(|name| (name, name)).into_iter().collect());
        let named = [(no_action, Vec::new())].into_iter().chain(setting.names().zip(ours.chain(own)));
        let candidate = |(index, (name, detectors)): (usize, (&str, Detectors<'_>))| {
            let outcomes = || runs.iter().map(|run| &run.outcomes[index]);
            let detection = |(at, (step, detector)): (usize, (&str, &str))| Detection {
                step: step.to_owned(),
                detector: detector.to_owned(),
                grades: outcomes().map(|outcome| outcome.grades[at].grade).collect(),
                areas: outcomes().map(|outcome| Areas::mean(&outcome.grades[at].areas)).collect(),
            };
            Candidate {
                name: name.to_owned(),
                preparation: index.checked_sub(1).and_then(|at| setting.preparations.get(at)).cloned(),
                scores: outcomes().map(|outcome| outcome.score).collect(),
                detections: detectors.into_iter().enumerate().map(detection).collect(),
                repairs: outcomes().filter_map(|outcome| outcome.repaired.clone()).collect(),
            }
        };
        let reference = |name: &str, scores| Candidate {
            name: name.to_owned(),
            preparation: None,
            scores,
            detections: Vec::new(),
            repairs: Vec::new(),
        };
        let varied = setting.program.params.iter().find(|(name, _)| Some(name) == design.param.as_ref());
        let value = varied.and_then(|(_, value)| match (value.ty, value.constant_word()?) {
            (ty, word) if ty.is_null(word) => None,
            (Type::Float, word) => Some(float(word)),
            (Type::Int, word) => Some(word as f64),
            (Type::Duration, word) => Some(word as f64 / 1e6),
            _ => None,
        });
        let clean: Option<Vec<_>> = runs.iter().map(|run| run.clean).collect();
        Self {
            level: setting.level.clone(),
            value,
            task: setting.experiment.task.clone(),
            situation: runs[0].situation.expect("the first seed's run has it"),
            is_changed: runs.iter().any(|run| run.is_changed),
            has_broken_rows: runs.iter().any(|run| run.has_broken_rows),
            clean: clean.map(|scores| reference(clean_data, scores)),
            naive: naive.map(|score| reference(naive_guess, vec![score; runs.len()])),
            candidates: named.enumerate().map(candidate).collect(),
        }
    }

    /// The clean data, the candidates and the naive guess; nothing without a task.
    pub fn scored(&self) -> impl Iterator<Item = &Candidate> {
        self.clean.iter().flat_map(|clean| [clean].into_iter().chain(&self.candidates).chain(&self.naive))
    }

    pub fn detections(&self) -> impl Iterator<Item = (&Candidate, &Detection)> {
        self.candidates.iter().flat_map(|candidate| candidate.detections.iter().map(move |step| (candidate, step)))
    }

    /// No action and each preparation, if repairs are graded.
    pub fn repairing(&self) -> impl Iterator<Item = &Candidate> {
        self.candidates.iter().filter(|candidate| !candidate.repairs.is_empty())
    }

    /// Its error in all numbers as a share of that of no action, seed by seed.
    pub fn error_left(&self, candidate: &Candidate) -> Spread {
        let pairs = candidate.repairs.iter().zip(&self.candidates[0].repairs);
        Spread::of(pairs.map(|(own, no_action)| finite(own.error / no_action.error)))
    }

    /// Whether the model does no better on the clean data than a guess without features.
    fn is_futile(&self) -> bool {
        let [clean, naive] = [&self.clean, &self.naive].map(|candidate| candidate.as_ref()?.full_score().mean);
        clean.zip(naive).is_some_and(|(clean, naive)| clean <= naive)
    }

    /// Its full score less that of no action, seed by seed.
    pub fn gain(&self, candidate: &Candidate) -> Spread {
        let pairs = candidate.scores.iter().zip(&self.candidates[0].scores);
        Spread::of(pairs.map(|(own, no_action)| Some(own.full? - no_action.full?)))
    }

    /// The mean full score against that on clean data, in percent.
    pub fn change(&self, candidate: &Candidate) -> Option<f64> {
        let clean = self.clean.as_ref()?.full_score().mean.filter(|&clean| clean >= LEAST_BASE)?;
        finite(100.0 * (candidate.full_score().mean? - clean) / clean)
    }
}

impl Results {
    pub(super) fn new(input: &Input<'_>, design: &Design<'_>, levels: Vec<Level>) -> Self {
        let Setting { experiment, target, left_out, .. } = &design.levels[0];
        let (rows, window) = (input.rows.iter().filter(|row| row.is_kept()).count(), experiment.window);
        Self {
            name: experiment.name.clone(),
            param: design.param.clone(),
            seeds: design.seeds.clone(),
            window,
            lookahead: experiment.lookahead,
            side: experiment.side,
            model: design.own.model.as_ref().map(|model| model.name.clone()),
            left_out: left_out.clone(),
            rows,
            windows: cuts(rows, window, None).len(),
            windows_used: cuts(rows, window, design.most_windows).len(),
            positive_label: target.as_ref().and_then(|target| Some(target.positive.as_ref()?.1.clone())),
            levels,
        }
    }

    /// `r2`, `f1` or `macro_f1`; none without a task.
    pub fn metric(&self) -> Option<&'static str> {
        self.levels[0].task.as_ref().map(|task| match (task.goal, &self.positive_label) {
            (Goal::Predict, _) => "r2",
            (Goal::Classify, Some(_)) => "f1",
            (Goal::Classify, None) => "macro_f1",
        })
    }

    /// The `detect` steps, as one for each level, with the preparations that have them. A list of repairs gives each
    /// detector many times, so steps of one name that always found the same count as one.
    pub fn distinct_detections(&self) -> Vec<(Vec<&Detection>, Vec<&str>)> {
        let by_level: Vec<Vec<_>> = self.levels.iter().map(|level| level.detections().collect()).collect();
        let mut distinct: Vec<(Vec<&Detection>, Vec<&str>)> = Vec::new();
        for (index, (candidate, _)) in by_level[0].iter().enumerate() {
            let steps: Vec<_> = by_level.iter().map(|detections| detections[index].1).collect();
            match distinct.iter_mut().find(|(others, _)| *others == steps) {
                Some((_, preparations)) => preparations.push(&candidate.name),
                None => distinct.push((steps, vec![&candidate.name])),
            }
        }
        distinct
    }

    /// What is measured, in words.
    pub fn aim(&self, columns: &[Column]) -> String {
        let Some(task) = &self.levels[0].task else {
            let level = &self.levels[0];
            return match (level.detections().next(), level.repairing().next()) {
                (_, None) => "detectors only",
                (None, Some(_)) => "repairs only",
                (Some(_), Some(_)) => "detectors and repairs",
            }
            .to_owned();
        };
        let metric = match (task.goal, &self.positive_label) {
            (Goal::Predict, _) => "R² of".to_owned(),
            (Goal::Classify, Some(label)) => format!("F1 of {} in", quote(label)),
            (Goal::Classify, None) => "macro F1 of".to_owned(),
        };
        let is_fixed = self.levels.iter().flat_map(|level| &level.task).all(|other| other.model == task.model);
        let model = match task.model {
            _ if let Some(name) = &self.model => quote(name),
            Model::Forest { trees } if is_fixed => format!("a forest of {}", counted(trees, "tree")),
            Model::Knn { neighbors } if is_fixed => counted(neighbors, "nearest neighbour"),
            Model::Forest { .. } => "a forest".to_owned(),
            Model::Knn { .. } => "nearest neighbours".to_owned(),
        };
        let method = if self.lookahead { ", with look-ahead" } else { "" };
        let forecasts = || self.levels.iter().filter_map(|level| level.task.as_ref()?.forecast);
        let ahead = task.forecast.map_or(String::new(), |forecast| match forecasts().all(|other| other == forecast) {
            true => format!(", {} ahead from {},", counted(forecast.horizon, "row"), counted(forecast.lags, "lag")),
            false => ", forecast".to_owned(),
        });
        let side = self.side.map_or(String::new(), |side| format!(", with only the {} rows polluted", side.name()));
        format!("{metric} {}{ahead} by {model}{method}{side}", quote(&columns[task.target].name))
    }

    pub fn warnings(&self) -> Vec<String> {
        let (name, mut warnings) = (quote(&self.name), Vec::new());
        if !self.levels.iter().any(|level| level.is_changed) {
            warnings
                .push(format!("in {name} the rules changed nothing, so the preparations ran on the input as it is"));
        }
        if self.levels.iter().any(|level| level.has_broken_rows) {
            warnings.push(format!("in {name} the rules made some rows malformed, which count as dropped"));
        }
        let is_untrained = |candidate: &&Candidate| candidate.scores.iter().any(|score| score.untrained_windows > 0);
        if let Some(untrained) = self.levels.iter().flat_map(Level::scored).find(is_untrained) {
            let after = quote(&untrained.name);
            warnings.push(format!(
                "in {name} some windows had no row to learn from, first for {after}; \
                 their test rows count as not predicted"
            ));
        }
        if let Some((preparation, step)) = &self.left_out {
            let (preparation, step) = (quote(preparation), quote(step));
            warnings.push(format!(
                "in {name} the step {step} of {preparation} is left out: it needs the target, \
                 which steps see only with `lookahead`"
            ));
        }
        if self.levels.iter().all(Level::is_futile) {
            warnings.push(format!(
                "in {name} the model does no better than the naive guess even on clean data, so the ranking says little"
            ));
        }
        warnings
    }
}
