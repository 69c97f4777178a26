//! One stream under one seed: each preparation and the model, window by window.
//!
//! Clean rows and their polluted copies come in. Each preparation's score and the grades of its steps go out.

mod arrivals;
mod branches;
mod grade;
mod learner;
mod repairs;
mod stream;

pub use grade::StepGrade;
pub use repairs::Repaired;
pub use stream::{Polluted, Stream, in_order};

use self::grade::Grader;
use self::learner::{Assessment, Learner};
use self::repairs::RepairGrader;
use super::blind::without_target;
use super::own::{Mend, Occasion, Own, OwnPreparation, OwnSteps};
use super::windows::Cut;
use super::{Score, Target, cuts};
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Detector, Preparation, Repair, Step, StepKind, Task, Window};
use crate::data::text::quote;
use crate::engine::Executor;
use crate::engine::repair::{Routine, Row, expect_judged};
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::format::Cancel;
use crate::jobs::score::Grade;
use crate::pipeline::in_parallel;

/// Hears of each piece of work that is done, as a share of the whole.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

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
    /// For each of its detectors.
    pub grades: Vec<StepGrade>,
    pub repaired: Option<Repaired>,
}

pub struct Trial<'a> {
    pub setup: Setup<'a>,
    pub task: Option<(&'a Task, &'a Target<'a>)>,
    /// Whether the steps see their whole window, the test rows included.
    pub lookahead: bool,
    pub clean: &'a [Row],
    /// None for a trial on the clean rows.
    pub polluted: Option<Polluted<'a>>,
    /// The longest buffer of VUS, unless it is the usual one.
    pub buffer: Option<usize>,
    pub grades_detectors: bool,
    pub grades_repairs: bool,
    /// Those of the caller's methods, and their columns.
    pub own: (&'a [OwnPreparation], &'a [usize]),
    pub occasion: Occasion<'a>,
    pub cancel: &'a Cancel,
}

/// Hears of a preparation's rows in a window, and of each of its detectors' step and columns.
type Visit<'a> = &'a mut dyn FnMut(usize, &[Row], &[(usize, &[usize])]) -> Result<(), Fault>;

/// Scores preparations on an input's rows as they are, against their own target and without look-ahead. The first
/// score is that of no action.
pub fn score(setup: Setup<'_>, task: &Task, rows: &[Row], progress: Progress<'_>) -> Result<Vec<Score>, Fault> {
    let target = Target::new(&setup.program.columns, task, rows)?;
    let blind: Vec<_> = setup.preparations.iter().map(|it| without_target(setup.program, it, task.target)).collect();
    let trial = Trial {
        setup: Setup { preparations: &Vec::from_iter(&blind), ..setup },
        task: Some((task, &target)),
        lookahead: false,
        clean: rows,
        polluted: None,
        buffer: None,
        grades_detectors: false,
        grades_repairs: false,
        own: (&[], &[]),
        occasion: Occasion { own: &Own::default(), experiment: "", level: None, seed: setup.seed, rows: (0, 0) },
        cancel: &Cancel::default(),
    };
    Ok(trial.run(progress)?.into_iter().map(|outcome| outcome.score).collect())
}

impl Trial<'_> {
    /// The outcome of no action, of each preparation, and then of each of the caller's. `advance` hears of each one in
    /// each window, as a share of the trial.
    pub fn run(&self, advance: Progress<'_>) -> Result<Vec<Outcome>, Fault> {
        let Setup { program, preparations, window, most_windows, threads, .. } = self.setup;
        let stream = Stream::new(in_order(self.clean, self.task.map(|(task, _)| task)), self.polluted);
        let routines: Vec<_> =
            [Routine::default()].into_iter().chain(preparations.iter().map(|it| self.routine(it))).collect();
        let repair_grader = self.grades_repairs.then(|| RepairGrader::new(program, self.clean));

        let (cuts, count) = (cuts(stream.tuples(), window, most_windows), routines.len() + self.own.0.len());
        let advance = || {
            advance(1.0 / (cuts.len() * count) as f64);
            if is_interrupted() { Err(Fault::new("interrupted")) } else { self.cancel.check() }
        };
        let windows = in_parallel(threads, 0..cuts.len(), |index| {
            self.window(&routines, &cuts[index], &stream, repair_grader.as_ref(), &advance)
        })?;
        let mut totals: Vec<_> = (0..count).map(|_| Counts::default()).collect();
        for window in &windows {
            totals.iter_mut().zip(window).for_each(|(total, counts)| total.merge(counts));
        }
        let outcome = |Counts { stats, grades, repaired }| {
            let score = self.task.map(|(_, target)| stats.score(target)).unwrap_or_default();
            Outcome { score, grades, repaired: self.grades_repairs.then_some(repaired) }
        };
        Ok(totals.into_iter().map(outcome).collect())
    }

    fn routine(&self, preparation: &Preparation) -> Routine {
        let Setup { program, window, seed, .. } = self.setup;
        Routine::new(program, preparation, window, seed, Executor::Jit).with_scores(self.grades_detectors)
    }

    fn window(
        &self,
        routines: &[Routine],
        cut: &Cut,
        stream: &Stream<'_>,
        repair_grader: Option<&RepairGrader>,
        advance: &dyn Fn() -> Result<(), Fault>,
    ) -> Result<Vec<Counts>, Fault> {
        let Setup { program, preparations, .. } = self.setup;
        let sample = stream.sample(cut, if self.task.is_some() { cut.training_rows() } else { cut.rows.len() });
        let (columns, members, first_new) = (&program.columns[..], &sample.members[..], cut.first_new);
        let occasion = Occasion { rows: (cut.rows.start + 1, cut.rows.end), ..self.occasion };
        let mut learner = self.task.map(|task| Learner::new(columns, task, (cut, &sample), self.lookahead, occasion));
        let mut grader =
            self.grades_detectors.then_some(Grader { columns, members, first_new, buffer: self.buffer, last: None });
        let mut all_counts: Vec<_> = (0..routines.len() + self.own.0.len()).map(|_| Counts::default()).collect();
        let mut visit = |index: usize, prepared: &[Row], detectors: &[(usize, &[usize])]| {
            expect_judged(prepared)?;
            let Counts { stats, grades, repaired } = &mut all_counts[index];
            *stats = learner.as_mut().map(|learner| learner.assess(prepared)).transpose()?.unwrap_or_default();
            let grade = |&(step, watched): &(_, &[_])| Some(grader.as_mut()?.step(step, watched, prepared));
            *grades = detectors.iter().filter_map(grade).collect();
            *repaired = repair_grader.map(|grader| grader.grade(members, prepared, first_new)).unwrap_or_default();
            advance()
        };

        let (blind_task, mut rows) = (self.task.filter(|_| !self.lookahead), sample.rows());
        // A value taken from the same key would tell a model the key.
        if blind_task.is_some_and(|(task, _)| task.forecast.is_none() && program.key.contains(&task.target)) {
            rows.iter_mut().for_each(|row| row.key = 0);
        }
        let training_rows = blind_task.map(|_| sample.training_rows);
        let for_own = if self.own.0.is_empty() { Vec::new() } else { rows.clone() };
        branches::each_result(routines, rows, training_rows, &mut |routine, prepared| {
            // The first routine is no action, which has no steps.
            let steps = routine.checked_sub(1).map_or(&[][..], |index| &preparations[index].steps);
            let detectors = steps.iter().enumerate().filter_map(|(index, step)| match &step.kind {
                StepKind::Detect { columns, .. } => Some((index, &columns[..])),
                _ => None,
            });
            visit(routine, prepared, &detectors.collect::<Vec<_>>())
        })?;
        let steps = OwnSteps { program, columns: self.own.1, training_rows, occasion };
        let mut visit = |index, prepared: &[Row], detectors: &[(usize, &[usize])]| {
            visit(routines.len() + index, prepared, detectors)
        };
        for index in self.each_own_result(&steps, &for_own, &mut visit)? {
            all_counts[routines.len() + index].grades.iter_mut().for_each(|step| step.grade = Grade::default());
        }
        Ok(all_counts)
    }

    /// Gives the preparations whose detector has only scores, and so no precision or recall.
    fn each_own_result(&self, steps: &OwnSteps<'_>, rows: &[Row], visit: Visit<'_>) -> Result<Vec<usize>, Fault> {
        let (own, mut judged, mut without_flags) = (self.occasion.own, None, Vec::new());
        for (index, OwnPreparation { detector, mend, .. }) in self.own.0.iter().enumerate() {
            if judged.as_ref().is_none_or(|(last, _)| last != detector) {
                let detect = |detector: usize| steps.detect(&own.detectors[detector], rows);
                judged = Some((*detector, detector.map_or_else(|| Ok((rows.to_vec(), true)), detect)?));
            }
            let (_, (rows, has_flags)) = judged.clone().expect("it has just been set");
            if let Some(detector) = detector.filter(|_| !has_flags) {
                without_flags.push(index);
                if mend.is_some() && steps.training_rows.unwrap_or(rows.len()) > 0 {
                    let name = quote(&own.detectors[detector].name);
                    let fault =
                        Fault::new(format!("the detector {name} gives only scores, so there is nothing to repair"));
                    return Err(fault.help("have it give flags, or a pair of scores and flags").in_usage());
                }
            }
            let prepared = match mend {
                None => rows,
                Some(Mend::Imputer(imputer)) => steps.impute(&own.imputers[*imputer], rows)?,
                Some(Mend::Ours(repair)) => self.repair(steps, repair, rows),
            };
            visit(index, &prepared, &Vec::from_iter(detector.map(|_| (0, steps.columns))))?;
        }
        Ok(without_flags)
    }

    /// Runs a `detect` step from its second pass on, as the rows already have their flags.
    fn repair(&self, steps: &OwnSteps<'_>, repair: &Repair, rows: Vec<Row>) -> Vec<Row> {
        let (detector, columns) = (Detector::Iqr { factor: 0.0 }, steps.columns.to_vec());
        let kind = StepKind::Detect { detector, columns, repair: Some(repair.clone()) };
        let step = Step { name: String::new(), kind, picks_columns: false, period: None };
        let preparation = Preparation {
            name: String::new(),
            block: String::new(),
            window: None,
            time_window: None,
            steps: vec![step],
        };
        let passes = self.routine(&preparation).passes;
        passes[1..].iter().fold(rows, |rows, pass| match steps.training_rows {
            Some(training_rows) => pass.apply_without_lookahead(rows, training_rows),
            None => pass.apply(rows),
        })
    }
}

/// Of one preparation, in some windows.
#[derive(Default)]
struct Counts {
    stats: Assessment,
    grades: Vec<StepGrade>,
    repaired: Repaired,
}

impl Counts {
    fn merge(&mut self, other: &Self) {
        self.stats.merge(&other.stats);
        self.grades.resize(other.grades.len(), StepGrade::default());
        self.grades.iter_mut().zip(&other.grades).for_each(|(ours, theirs)| ours.merge(theirs));
        self.repaired.merge(&other.repaired);
    }
}
