//! A preparation that is ready to run, once on a stream or afresh on many windows.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clock::{Clocks, Timing};
use super::dedupe::{Dedupe, Seen};
use super::keyed::{ByKey, Queue};
use super::mend::{self, Aim, Circle};
use super::pick::{Pick, Picking};
use super::reorder::Reorder;
use super::silence::{Front, Silence};
use super::{Input, Row, Setting, Unfold, detect, require, upsample};
use crate::compiler::diagnostic::Span;
use crate::compiler::plan::Form;
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Detector, Preparation, Repair, StepKind, Upsample, Window};
use crate::data::table::{Column, Word};
use crate::data::time::Folds;
use crate::engine::{Executor, LiveClock, Machine, State};

#[derive(Default)]
pub struct Routine {
    /// A step has one pass to pick its columns if it names none, one to detect, and one to mend.
    pub passes: Vec<Pass>,
    unfold: Option<Unfold>,
}

pub struct Pass {
    step: usize,
    work: Work,
    /// Those that it works on.
    columns: Vec<usize>,
    all_columns: Arc<[Column]>,
    window: Window,
    timing: Option<Timing>,
    /// For each of its columns.
    circles: Vec<Option<Circle>>,
    seed: u64,
    notes_scores: bool,
    /// That of a `require`.
    machine: Option<Machine>,
}

#[derive(PartialEq)]
enum Work {
    Dedupe,
    Reorder(Word),
    Upsample { upsample: Upsample, is_newest_first: bool },
    Require(Span),
    Pick { waits_for_window: bool },
    Detect(Detector),
    Mend(Aim, Repair),
}

/// All that a routine remembers of one stream.
#[derive(Default, Serialize, Deserialize)]
pub struct RoutineState {
    folds: Folds,
    passes: Vec<PassState>,
}

#[derive(Default, Serialize, Deserialize)]
struct PassState {
    queue: Queue,
    memory: Memory,
}

#[derive(Default, Serialize, Deserialize)]
enum Memory {
    #[default]
    Nothing,
    Dedupe(ByKey<Seen>),
    Reorder(Box<Reorder>),
    Require(Box<State>),
    Pick(ByKey<Picking>),
    Detect(detect::Memory),
    Mend(mend::Memory),
    Upsample(upsample::Memory),
    /// Any of the others, under a window of time.
    Timed(Box<(Clocks, Memory)>),
}

impl Routine {
    /// `window` serves a preparation that has none of its own.
    pub fn new(program: &Program, preparation: &Preparation, window: Window, seed: u64, executor: Executor) -> Self {
        let window = preparation.window.or(preparation.time_window.and(Some(Window::UNCOUNTED))).unwrap_or(window);
        let all_columns = Arc::<[_]>::from(&*program.columns);
        let (mut passes, mut is_newest_first) = (Vec::new(), program.is_newest_first);
        for (step, written) in preparation.steps.iter().enumerate() {
            is_newest_first &= !matches!(written.kind, StepKind::Reorder { .. });
            let mut add = |work, columns: &[usize], machine| {
                let circles = columns.iter().map(|&column| Circle::of(&all_columns[column], written.period)).collect();
                let (columns, all_columns) = (columns.to_vec(), all_columns.clone());
                let in_time = |window| Timing { window, zone: program.zone.clone(), is_newest_first };
                let timing = preparation.time_window.filter(|_| !matches!(work, Work::Reorder(_))).map(in_time);
                let notes_scores = false;
                passes.push(Pass {
                    step,
                    work,
                    columns,
                    all_columns,
                    window,
                    timing,
                    circles,
                    seed,
                    notes_scores,
                    machine,
                });
            };
            // The last value in time then stands in the next row.
            let in_time = |repair: &Repair| match repair {
                Repair::Locf if is_newest_first => Repair::Backfill,
                Repair::Backfill if is_newest_first => Repair::Locf,
                other => other.clone(),
            };
            match &written.kind {
                StepKind::Dedupe { columns } => add(Work::Dedupe, columns, None),
                StepKind::Reorder { lateness } => add(Work::Reorder(*lateness), &[], None),
                &StepKind::Upsample(upsample) => {
                    let columns = [&program.key[..], &[upsample.time]].concat();
                    add(Work::Upsample { upsample, is_newest_first }, &columns, None);
                }
                StepKind::Require(condition) => {
                    let plan = planner::requirement(program, condition);
                    let read = plan.inputs.iter().filter(|input| input.form != Form::Unused);
                    let columns: Vec<_> = read.map(|input| input.column).collect();
                    add(Work::Require(condition.span), &columns, Some(Machine::new(plan, executor)));
                }
                StepKind::Detect { detector, columns, repair } => {
                    if written.picks_columns {
                        let waits_for_window = detect::waits_for_window(*detector, window);
                        add(Work::Pick { waits_for_window }, columns, None);
                    }
                    add(Work::Detect(*detector), columns, None);
                    repair.iter().for_each(|repair| add(Work::Mend(Aim::Flagged, in_time(repair)), columns, None));
                }
                StepKind::Fill { repair, columns } => {
                    if written.picks_columns {
                        add(Work::Pick { waits_for_window: window == Window::ALL }, columns, None);
                    }
                    add(Work::Mend(Aim::Null, in_time(repair)), columns, None);
                }
            }
        }
        Self { passes, unfold: Unfold::of(program) }
    }

    /// Whether the detectors note the score of each row that they judge.
    pub fn with_scores(mut self, are_wanted: bool) -> Self {
        self.passes.iter_mut().for_each(|pass| pass.notes_scores = are_wanted);
        self
    }

    /// The columns that its rows must have been loaded with.
    pub fn columns(&self) -> BTreeSet<usize> {
        self.passes.iter().flat_map(|pass| &pass.columns).copied().collect()
    }

    /// Takes a stream's next rows, and gives those that have been through every step.
    pub fn process(&self, state: &mut RoutineState, rows: Vec<Row>) -> Vec<Row> {
        self.run(state, rows, false)
    }

    /// Gives all that still wait. What the steps have learnt stays, in case more rows come.
    pub fn finish(&self, state: &mut RoutineState) -> Vec<Row> {
        self.run(state, Vec::new(), true)
    }

    /// Settles the silent keys whose rows are first in line, and gives the rows that this lets through every step.
    pub fn advance(&self, state: &mut RoutineState, clock: &LiveClock) -> Vec<Row> {
        let mut rows = Vec::new();
        for (at, pass) in self.passes.iter().enumerate() {
            let Some((earlier, [own, ..])) = state.passes.split_at_mut_checked(at) else { break };
            let silence = Silence::new(clock, || keys_in(earlier));
            rows = pass.run(&pass.work, own, [Input::Rows(rows)]);
            while own.front().is_some_and(|front| silence.settles(front)) {
                rows.append(&mut pass.run(&pass.work, own, [Input::Silence]));
            }
        }
        rows
    }

    /// Runs it afresh on some rows, as if they were the whole input.
    pub fn apply(&self, rows: Vec<Row>) -> Vec<Row> {
        self.run(&mut RoutineState::default(), rows, true)
    }

    fn run(&self, state: &mut RoutineState, mut rows: Vec<Row>, are_last: bool) -> Vec<Row> {
        self.unfold.iter().for_each(|unfold| unfold.resolve(&mut state.folds, &mut rows));
        state.passes.resize_with(self.passes.len(), PassState::default);
        for (pass, state) in self.passes.iter().zip(&mut state.passes) {
            rows = pass.run(&pass.work, state, [Input::Rows(rows)].into_iter().chain(are_last.then_some(Input::End)));
        }
        rows
    }
}

impl RoutineState {
    /// The rows that are with the steps.
    pub fn waiting(&self) -> impl Iterator<Item = &Row> {
        self.passes.iter().flat_map(PassState::waiting)
    }

    /// Whether [`Routine::advance`] has anything to do.
    pub fn is_due(&self, clock: &LiveClock) -> bool {
        self.passes.iter().enumerate().any(|(at, pass)| {
            pass.front().is_some_and(|front| Silence::new(clock, || keys_in(&self.passes[..at])).settles(front))
        })
    }
}

impl PassState {
    fn waiting(&self) -> impl Iterator<Item = &Row> {
        let reorder = if let Memory::Reorder(reorder) = &self.memory { Some(reorder.rows()) } else { None };
        self.queue.rows().chain(reorder.into_iter().flatten())
    }

    fn front(&self) -> Option<Front<'_>> {
        match &self.memory {
            Memory::Reorder(reorder) => reorder.front(),
            _ => self.queue.rows().next().map(|row| Front { row, until: None }),
        }
    }
}

fn keys_in(passes: &[PassState]) -> foldhash::HashSet<u32> {
    passes.iter().flat_map(PassState::waiting).filter(|row| row.is_kept()).map(|row| row.key).collect()
}

impl Pass {
    /// Runs it afresh on some rows, as if they were the whole input.
    pub fn apply(&self, rows: Vec<Row>) -> Vec<Row> {
        self.run(&self.work, &mut PassState::default(), [Input::Rows(rows), Input::End])
    }

    /// Runs it on the training rows as if they were the whole input, and then on each later row by those before it.
    pub fn apply_without_lookahead(&self, mut rows: Vec<Row>, training_rows: usize) -> Vec<Row> {
        let state = &mut PassState::default();
        if let Work::Mend(aim, Repair::Backfill | Repair::Interpolate) = self.work {
            // The next donor of a test row is yet to come, so the last one is the nearest.
            let mut prepared = self.apply(rows[..training_rows].to_vec());
            let mut carried = self.run(&Work::Mend(aim, Repair::Locf), state, [Input::Rows(rows), Input::End]);
            prepared.extend(carried.drain(training_rows..));
            return prepared;
        }
        let test = rows.split_off(training_rows);
        let inputs = [Input::Rows(rows), Input::End, Input::StopLookingAhead, Input::Rows(test), Input::End];
        self.run(&self.work, state, inputs)
    }

    fn run(&self, work: &Work, state: &mut PassState, inputs: impl IntoIterator<Item = Input>) -> Vec<Row> {
        let mut done = Vec::new();
        let PassState { queue, memory } = state;
        let Some(timing) = &self.timing else {
            inputs.into_iter().for_each(|input| self.handle(work, queue, memory, input, &mut done));
            return done;
        };
        let (clocks, memory) = &mut **variant!(memory, Memory::Timed);
        queue.clocks = Some(Box::new((std::mem::take(clocks), timing.clone())));
        inputs.into_iter().for_each(|input| self.handle(work, queue, memory, input, &mut done));
        *clocks = queue.clocks.take().expect("the queue gives them back").0;
        done
    }

    fn handle(&self, work: &Work, queue: &mut Queue, memory: &mut Memory, input: Input, done: &mut Vec<Row>) {
        let &Self { step, ref columns, window, seed, notes_scores, .. } = self;
        let setting = Setting { step, columns, all_columns: &self.all_columns, window, seed, notes_scores };
        if let Input::Rows(rows) = &input {
            done.reserve(rows.len());
        }
        match *work {
            Work::Dedupe => queue.run(&Dedupe::new(setting), variant!(memory, Memory::Dedupe), input, done),
            Work::Reorder(lateness) => {
                variant!(memory, Memory::Reorder, Box::new(Reorder::new(step, lateness))).run(input, done);
            }
            Work::Upsample { upsample, is_newest_first } => {
                let column = &self.all_columns[upsample.time];
                let zone = column.stamps.own_zone.as_ref().unwrap_or(column.zone());
                let memory = variant!(memory, Memory::Upsample);
                upsample::Step { upsample, setting, zone, is_newest_first }.run(memory, input, done);
            }
            Work::Require(_) => {
                let machine = self.machine.as_ref().expect("it was made with one");
                require::run(step, machine, variant!(memory, Memory::Require), input, done);
            }
            Work::Pick { waits_for_window } => {
                queue.run(&Pick { setting, waits_for_window }, variant!(memory, Memory::Pick), input, done);
            }
            Work::Detect(detector) => {
                detect::run(detector, setting, queue, variant!(memory, Memory::Detect), input, done)
            }
            Work::Mend(aim, ref repair) => {
                let circles = &self.circles;
                mend::Step { aim, repair, circles, setting }.run(queue, variant!(memory, Memory::Mend), input, done);
            }
        }
    }
}

/// Equal passes of one program give the same for the same rows, so preparations that start alike can share that work.
impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        (self.step, &self.work, &self.columns, self.window, self.seed)
            == (other.step, &other.work, &other.columns, other.window, other.seed)
            && (&self.timing, &self.circles) == (&other.timing, &other.circles)
    }
}
