//! Runs a plan on batches, with either executor.

use std::ops::Range;

use super::jit::Compiled;
use super::{Batch, State, interp};
use crate::compiler::ir::Step;
use crate::compiler::plan::{Plan, TimeOrder};
use crate::data::table::NULL;
use crate::runtime::{Frame, Keys, Runtime};

/// What runs the rules. Both give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Executor {
    /// Machine code, compiled by cranelift.
    #[default]
    Jit,
    /// The plain interpreter.
    Interp,
}

pub struct Machine {
    pub plan: Plan,
    compiled: Option<Compiled>,
    /// Why the plan is interpreted although it should have been compiled.
    pub fallback: Option<String>,
    /// The most rows in a frame: few enough that its draws and events stay in the processor's cache.
    stride: usize,
}

/// A row at which the run cannot go on.
#[derive(Debug)]
pub struct Stop {
    pub row: usize,
    pub problem: &'static str,
    pub help: &'static str,
}

impl Machine {
    pub fn new(plan: Plan, executor: Executor) -> Self {
        const WORDS_PER_FRAME: usize = 1 << 16;
        let words_per_row = plan.draws.len() + 3 * plan.kernel.count(|step| matches!(step, Step::Emit { .. }));
        let stride = (WORDS_PER_FRAME / words_per_row.max(1)).clamp(32, 2048);
        let compiles = executor == Executor::Jit && !plan.kernel.steps.is_empty();
        let (compiled, fallback) = match compiles.then(|| Compiled::new(&plan.kernel, stride)) {
            Some(Ok(compiled)) => (Some(compiled), None),
            Some(Err(reason)) => (None, Some(reason)),
            None => (None, None),
        };
        Self { plan, compiled, fallback, stride }
    }

    pub fn clif(&self) -> Result<String, String> {
        super::jit::clif(&self.plan.kernel, self.stride)
    }

    /// Fills in the batch's events and times. Unless the plan has state, batches may come in any order.
    pub fn run(&self, batch: &mut Batch, state: &mut State) -> Result<(), Stop> {
        batch.identify_keys(&self.plan);
        batch.slots.resize(batch.rows(), Keys::UNSEEN);
        if self.plan.kernel.steps.is_empty() {
            return Ok(());
        }
        batch.draws.resize(self.plan.draws.len() * self.stride, 0);
        for rows in batch.good_rows() {
            for start in rows.clone().step_by(self.stride) {
                self.frame(batch, state, start..rows.end.min(start + self.stride))?;
            }
        }
        Ok(())
    }

    fn frame(&self, batch: &mut Batch, state: &mut State, rows: Range<usize>) -> Result<(), Stop> {
        if self.plan.has_state() {
            self.find_slots(batch, state, rows.clone());
        }
        for (site, draws) in self.plan.draws.iter().zip(batch.draws.chunks_mut(self.stride)) {
            let site = site.map(|site| site.seeded(self.plan.seed));
            site.iter().for_each(|site| site.fill(batch.positions[rows.start], &mut draws[..rows.len()]));
        }
        let frame = &mut Frame {
            rows: rows.clone(),
            inputs: &batch.inputs,
            draws: &batch.draws,
            stride: self.stride,
            positions: &batch.positions,
            slots: &batch.slots,
            state: &mut state.words,
            times: &mut batch.times,
            events: &mut batch.events,
            runtime: Runtime {
                seed: self.plan.seed,
                texts: &mut batch.texts,
                heap: &mut state.heap,
                keys: &state.keys,
                scratch: &mut batch.scratch,
            },
        };
        match &self.compiled {
            Some(compiled) => compiled.run(frame),
            None => interp::run(&self.plan.kernel, frame),
        }
        if batch.texts.overflowed() {
            let problem = "at or soon after this row, the scenario makes a text that is over the limit of 64 MiB, \
                or more text at once than 2 GiB or the memory hold";
            return Err(Stop { row: rows.start, problem, help: "shorten it with `cut`" });
        }
        self.expect_times(batch, rows.clone())?;
        self.watch_time(batch, state, rows)
    }

    /// A format that fits only some rows, as with day and month exchanged, would spare the rest and misplace those.
    fn expect_times(&self, batch: &Batch, mut rows: Range<usize>) -> Result<(), Stop> {
        let plan = &self.plan;
        if plan.time_parts.is_empty() {
            return Ok(());
        }
        let has_value = |row: usize, column: usize| {
            plan.value_input[column].is_some_and(|input| !plan.columns[column].ty.is_null(batch.inputs[input][row]))
        };
        let has_all_parts = |row| plan.time_parts.iter().all(|&column| has_value(row, column));
        match rows.find(|&row| batch.times[row] == NULL && has_all_parts(row)) {
            None => Ok(()),
            Some(row) => Err(Stop {
                row,
                problem: "the cells of this row give no event time",
                help: "correct the `time` declaration, or write it as `time coalesce(…, null)` to let such rows go without one",
            }),
        }
    }

    fn find_slots(&self, batch: &mut Batch, state: &mut State, rows: Range<usize>) {
        let plan = &self.plan;
        let mut slots = std::mem::take(&mut batch.slots);
        let (mut key, mut scratch) = (Vec::new(), Vec::new());
        let mut slot = Keys::UNSEEN;
        for row in rows.clone() {
            if row == rows.start || !batch.repeats_key(plan, row) {
                key.clear();
                key.extend(batch.key(plan, row));
                slot = state.keys.find_or_add(&key, &batch.texts, &mut scratch);
            }
            slots[row] = slot;
        }
        batch.slots = slots;
        let blank = &plan.kernel.blank_state;
        while state.words.len() < state.keys.slots() * blank.len() {
            state.words.extend_from_slice(blank);
        }
    }

    fn watch_time(&self, batch: &Batch, state: &mut State, rows: Range<usize>) -> Result<(), Stop> {
        if self.plan.time_order == TimeOrder::Free {
            return Ok(());
        }
        for row in rows.filter(|&row| batch.times[row] != NULL) {
            let (time, latest) = (batch.times[row], state.latest_time.unwrap_or(NULL));
            if time < latest && self.plan.time_order == TimeOrder::Required {
                let problem =
                    "the event time steps back here, and `fired` and `latest` with a key need input in time order";
                return Err(Stop { row, problem, help: "sort it first, as `pol run -e 'order by time'` does" });
            }
            state.time_stalled |= time <= latest && self.plan.time_order == TimeOrder::Expected;
            state.latest_time = Some(time);
        }
        Ok(())
    }
}
