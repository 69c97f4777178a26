//! The operator that runs a scenario's rules, also for a first pass.

use serde::{Deserialize, Serialize};

use super::{OnBadRow, Operator, RowError};
use crate::compiler::plan::{Effect, Plan};
use crate::data::table::Word;
use crate::engine::pollute::{Emission, Packed, Router};
use crate::engine::{Batch, LiveClock, Machine, State};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::io::format::message::RawMessage;

/// `T` is the form in which the sink keeps a row that waits.
pub struct Pollute<'a, T> {
    pub machine: &'a Machine,
    pub on_bad_row: OnBadRow,
    /// The key of the message that a waiting row came in.
    pub message_key: fn(&Packed<T>) -> Option<&[u8]>,
}

/// Its fields, in their order, belong to the format of saved state.
#[derive(Serialize, Deserialize)]
pub struct PolluteState<T> {
    pub rules: State,
    pub router: Router<Packed<T>>,
}

pub struct PolluteWork<T> {
    pub batch: Batch,
    pub emissions: Vec<Emission<Packed<T>>>,
    /// What stands after the last row of the input.
    pub trailer: Vec<u8>,
    /// Stays blank: it serves a plan without state.
    no_state: State,
}

impl<T> Default for PolluteState<T> {
    fn default() -> Self {
        Self { rules: State::default(), router: Router::default() }
    }
}

impl<T> Default for PolluteWork<T> {
    fn default() -> Self {
        Self { batch: Batch::default(), emissions: Vec::new(), trailer: Vec::new(), no_state: State::default() }
    }
}

impl<'a, T> Pollute<'a, T> {
    /// For rows that are no messages.
    pub fn new(machine: &'a Machine, on_bad_row: OnBadRow) -> Self {
        Self { machine, on_bad_row, message_key: |_| None }
    }
}

impl<T> Operator for Pollute<'_, T> {
    type State = PolluteState<T>;
    type Work = PolluteWork<T>;

    fn plan(&self) -> &Plan {
        &self.machine.plan
    }

    fn decode(&self, chunk: &mut dyn Chunk, first: Word, work: &mut Self::Work) -> Result<(), RowError> {
        let (plan, PolluteWork { batch, no_state, .. }) = (self.plan(), work);
        batch.begin(plan, first, chunk.rows());
        chunk.decode(plan, batch);
        batch.settle(plan);
        let stops = self.on_bad_row == OnBadRow::Stop && RawMessage::tombstone_in(chunk).is_none();
        match batch.bad.first() {
            Some(&bad) if stops => Err(RowError::Bad(bad)),
            _ if plan.has_state() => Ok(()),
            _ => Ok(self.machine.run(batch, no_state)?),
        }
    }

    fn process(&self, state: &mut Self::State, chunk: &dyn Chunk, work: &mut Self::Work) -> Result<u64, RowError> {
        let (PolluteState { rules, router }, PolluteWork { batch, emissions, .. }) = (state, work);
        let rows_before = router.rows_out;
        if self.plan().has_state() {
            self.machine.run(batch, rules)?;
        }
        // A first pass only gathers values.
        if !self.plan().probes.is_empty() {
            return Ok(0);
        }
        // A tombstone is the end of its key, so what waits of that leaves first. If the tombstone waited instead, a new
        // row of the key would overtake it, and be deleted.
        let tombstone = RawMessage::tombstone_in(chunk).filter(|tombstone| !tombstone.is_left_out);
        if let Some(key) = tombstone.and_then(RawMessage::key) {
            router.finish_label(key, self.message_key, emissions);
        }
        router.route(self.plan(), batch, self.on_bad_row == OnBadRow::Pass || tombstone.is_some(), emissions)?;
        if chunk.releases_waiting_rows() {
            let filler = router.finish(self.plan(), emissions);
            emissions.extend((!filler.is_empty()).then_some(Emission::Filler(filler)));
        }
        Ok(router.rows_out - rows_before)
    }

    fn finish(&self, PolluteState { router, .. }: &mut Self::State, work: &mut Self::Work) -> Result<u64, Fault> {
        let rows_before = router.rows_out;
        work.batch.begin(self.plan(), 1, 0);
        work.trailer = router.finish(self.plan(), &mut work.emissions);
        Ok(router.rows_out - rows_before)
    }

    fn oldest_waiting(&self, state: &Self::State) -> Option<Word> {
        state.router.waiting().map(|packed| packed.diff.position).min()
    }

    fn uses_clock(&self) -> bool {
        let plan = self.plan();
        plan.has(|effect| matches!(effect, Effect::Delay | Effect::Hold | Effect::Duplicate))
            && !plan.paced
            && !plan.sorts
            && plan.probes.is_empty()
    }

    fn observe(&self, work: &Self::Work, clock: &mut LiveClock) -> Word {
        Router::<Packed<T>>::observe(self.plan(), &work.batch, clock)
    }

    fn is_due(&self, state: &Self::State, clock: &mut LiveClock) -> bool {
        state.router.is_due(clock)
    }

    fn advance(&self, state: &mut Self::State, clock: &LiveClock, work: &mut Self::Work) -> Result<u64, Fault> {
        let rows_before = state.router.rows_out;
        work.batch.begin(self.plan(), 1, 0);
        state.router.advance(clock, &mut work.emissions);
        Ok(state.router.rows_out - rows_before)
    }
}
