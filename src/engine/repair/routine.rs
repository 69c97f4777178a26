//! A preparation that is ready to run, once on a stream or afresh on many windows.

use std::collections::BTreeSet;

use super::dedupe::Dedupe;
use super::line::Keyed;
use super::mend::{self, Aim};
use super::reorder::Reorder;
use super::require::Require;
use super::{Row, Setting, Stage, Unfold, detect, pick};
use crate::compiler::diagnostic::Span;
use crate::compiler::plan::Form;
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Detector, Preparation, Repair, StepKind, Window};
use crate::data::table::Word;
use crate::engine::{Executor, Machine};

#[derive(Default)]
pub struct Routine<'a> {
    /// A step has one pass to pick its columns if it names none, one to detect, and one to mend.
    pub passes: Vec<Pass<'a>>,
    unfold: Option<Unfold>,
}

pub struct Pass<'a> {
    step: usize,
    work: Work<'a>,
    setting: Setting<'a>,
    /// That of a `require`.
    machine: Option<Machine>,
}

#[derive(PartialEq)]
enum Work<'a> {
    Dedupe(&'a [usize]),
    Reorder(Word),
    Require(Span),
    /// With whether the step waits for its window.
    Pick(&'a [usize], bool),
    Detect(Detector, &'a [usize]),
    Mend(Aim, &'a Repair, &'a [usize]),
}

/// Takes the rows of one stream in order.
pub struct Cleaner<'a> {
    stages: Vec<Box<dyn Stage + 'a>>,
}

impl<'a> Routine<'a> {
    /// `window` serves a preparation that has none of its own.
    pub fn new(
        program: &'a Program,
        preparation: &'a Preparation,
        window: Window,
        seed: u64,
        executor: Executor,
    ) -> Self {
        let window = preparation.window.unwrap_or(window);
        let setting = Setting { columns: &program.columns, window, seed, notes_scores: false };
        let (mut passes, mut is_newest_first) = (Vec::new(), program.is_newest_first);
        for (step, written) in preparation.steps.iter().enumerate() {
            let mut add = |work, machine| passes.push(Pass { step, work, setting, machine });
            is_newest_first &= !matches!(written.kind, StepKind::Reorder { .. });
            // The last value in time then stands in the next row.
            let in_time = |repair: &'a Repair| match repair {
                Repair::Locf if is_newest_first => &Repair::Backfill,
                Repair::Backfill if is_newest_first => &Repair::Locf,
                other => other,
            };
            match &written.kind {
                StepKind::Dedupe { columns } => add(Work::Dedupe(columns), None),
                StepKind::Reorder { lateness } => add(Work::Reorder(*lateness), None),
                StepKind::Require(condition) => {
                    let machine = Machine::new(planner::requirement(program, condition), executor);
                    add(Work::Require(condition.span), Some(machine));
                }
                StepKind::Detect { detector, columns, repair } => {
                    if written.picks_columns {
                        add(Work::Pick(columns, detect::waits_for_window(*detector, window)), None);
                    }
                    add(Work::Detect(*detector, columns), None);
                    repair.iter().for_each(|repair| add(Work::Mend(Aim::Flagged, in_time(repair), columns), None));
                }
                StepKind::Fill { repair, columns } => {
                    if written.picks_columns {
                        add(Work::Pick(columns, window == Window::ALL), None);
                    }
                    add(Work::Mend(Aim::Null, in_time(repair), columns), None);
                }
            }
        }
        Self { passes, unfold: Unfold::of(program) }
    }

    /// Whether the detectors note the score of each row that they judge.
    pub fn with_scores(mut self, are_wanted: bool) -> Self {
        self.passes.iter_mut().for_each(|pass| pass.setting.notes_scores = are_wanted);
        self
    }

    /// The columns that its rows must have been loaded with.
    pub fn columns(&self) -> BTreeSet<usize> {
        let mut used = BTreeSet::new();
        for pass in &self.passes {
            if let Work::Dedupe(columns) | Work::Detect(_, columns) | Work::Mend(_, _, columns) = pass.work {
                used.extend(columns);
            }
            let inputs = pass.machine.iter().flat_map(|machine| &machine.plan.inputs);
            used.extend(inputs.filter(|input| input.form != Form::Unused).map(|input| input.column));
        }
        used
    }

    pub fn start(&self) -> Cleaner<'_> {
        let unfold = self.unfold.clone().map(|unfold| Box::new(unfold) as Box<dyn Stage>);
        Cleaner { stages: unfold.into_iter().chain(self.passes.iter().map(Pass::stage)).collect() }
    }
}

impl Pass<'_> {
    /// Runs it afresh on some rows, as if they were the whole input.
    pub fn apply(&self, rows: Vec<Row>) -> Vec<Row> {
        Cleaner { stages: vec![self.stage()] }.finish(rows)
    }

    /// Runs it on the training rows as if they were the whole input, and then on each later row by those before it.
    pub fn apply_without_lookahead(&self, mut rows: Vec<Row>, training_rows: usize) -> Vec<Row> {
        if let Work::Mend(aim, Repair::Backfill | Repair::Interpolate, columns) = self.work {
            // The next donor of a test row is yet to come, so the last one is the nearest.
            let mut prepared = self.apply(rows[..training_rows].to_vec());
            let carry = Pass { work: Work::Mend(aim, &Repair::Locf, columns), machine: None, ..*self };
            prepared.extend(carry.apply(rows).drain(training_rows..));
            return prepared;
        }
        let (mut stage, mut prepared) = (self.stage(), Vec::with_capacity(rows.len()));
        let test = rows.split_off(training_rows);
        stage.take(rows, &mut prepared);
        stage.finish(&mut prepared);
        stage.stop_looking_ahead();
        stage.take(test, &mut prepared);
        stage.finish(&mut prepared);
        prepared
    }

    fn stage(&self) -> Box<dyn Stage + '_> {
        let &Self { step, setting, .. } = self;
        match self.work {
            Work::Dedupe(columns) => Box::new(Keyed::new(0, move || Dedupe::new(step, columns, setting))),
            Work::Reorder(lateness) => Box::new(Reorder::new(step, lateness)),
            Work::Require(_) => Box::new(Require::new(step, self.machine.as_ref().expect("it was made with one"))),
            Work::Pick(columns, waits) => pick::stage(step, columns, waits, setting),
            Work::Detect(detector, columns) => detect::stage(step, detector, columns, setting),
            Work::Mend(aim, repair, columns) => mend::stage(step, aim, repair, columns, setting),
        }
    }
}

/// Equal passes of one program give the same for the same rows, so preparations that start alike can share that work.
impl PartialEq for Pass<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.step, &self.work, self.setting.window, self.setting.seed)
            == (other.step, &other.work, other.setting.window, other.setting.seed)
    }
}

impl Cleaner<'_> {
    /// Takes the next rows, and gives those that have been through every step.
    pub fn take(&mut self, rows: Vec<Row>) -> Vec<Row> {
        self.run(rows, false)
    }

    /// Takes the last rows, and gives all that are left.
    pub fn finish(mut self, rows: Vec<Row>) -> Vec<Row> {
        self.run(rows, true)
    }

    fn run(&mut self, rows: Vec<Row>, are_last: bool) -> Vec<Row> {
        self.stages.iter_mut().fold(rows, |rows, stage| {
            let mut done = Vec::with_capacity(rows.len());
            stage.take(rows, &mut done);
            if are_last {
                stage.finish(&mut done);
            }
            done
        })
    }
}
