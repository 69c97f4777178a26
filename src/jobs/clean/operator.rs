//! The operator that takes rows through the steps of a preparation.

use std::mem::take;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::series::Series;
use super::{EventPlan, Setup};
use crate::compiler::plan::Plan;
use crate::compiler::program::recipe::Window;
use crate::data::table::{NULL, Word};
use crate::engine::repair::{Routine, RoutineState, Row, RowStatus};
use crate::engine::{BadRow, Batch, LiveClock};
use crate::error::Fault;
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, Envelope};
use crate::pipeline::{Loader, OnBadRow, Operator, RowError, lock, number_keys};
use crate::runtime::Keys;

pub struct Clean {
    pub loader: Loader,
    pub routine: Routine,
    pub event_plan: EventPlan,
    pub stops_at_bad_rows: bool,
    /// Whether each message key is a series of its own.
    pub keeps_keys_apart: bool,
    /// Whether the rows that came before a fault are to be had nowhere else, as those of a pipe are.
    pub is_live: bool,
    /// Whether the event time is read only for the wall clock.
    pub hides_time: bool,
    /// Windows let rows leave in bursts. What one thread has left over then serves the next chunks of all.
    pub surplus: Mutex<Vec<Row>>,
}

/// Its fields, in their order, belong to the format of saved state.
#[derive(Default, Serialize, Deserialize)]
pub struct CleanState {
    keys: Keys,
    steps: RoutineState,
    pub series: Series,
}

#[derive(Default)]
pub struct CleanWork {
    pub batch: Batch,
    /// The cells that did not fit their column, and were read as null.
    pub misfits: Vec<BadRow>,
    decoded: Vec<Row>,
    first: Word,
    /// How many of the chunk's rows, from the first, have gone to the steps.
    pub taken: usize,
    /// The rows that have been through every step. They may be of earlier chunks.
    pub done: Vec<Row>,
    /// On live input: the keys of the chunk's rows, each with whether it has ended.
    heard: Vec<(u32, bool)>,
    /// Rows that have been written, for their buffers.
    spare: Vec<Row>,
}

impl CleanWork {
    pub fn recycle(&mut self, written: Vec<Row>) {
        self.spare = written;
    }
}

impl Clean {
    pub fn new(setup: &Setup, notes_scores: bool) -> Self {
        let Setup { program, preparation, seed, executor, .. } = setup;
        let routine = Routine::new(program, preparation, Window::DEFAULT, *seed, *executor).with_scores(notes_scores);
        Self::of(routine, setup)
    }

    /// For a pipe, whose event times tell whether it is live. If no step goes by them, the steps still do not see them.
    pub fn for_pipe(setup: &mut Setup, notes_scores: bool) -> Self {
        let clean = Self::new(setup, notes_scores);
        let Some(time) = setup.unused_time.take() else { return clean };
        setup.program.time = Some(time);
        let clean = Self { hides_time: true, ..Self::of(clean.routine, setup) };
        setup.unused_time = setup.program.time.take();
        clean
    }

    fn of(routine: Routine, Setup { program, preparation, executor, columns, on_bad_row, .. }: &Setup) -> Self {
        let loader = Loader::new(program, routine.columns(), *executor);
        let event_plan = EventPlan::new(preparation, &loader.machine.plan, columns, *on_bad_row == OnBadRow::Skip);
        let stops_at_bad_rows = *on_bad_row == OnBadRow::Stop;
        Self {
            loader,
            routine,
            event_plan,
            stops_at_bad_rows,
            keeps_keys_apart: true,
            is_live: false,
            hides_time: false,
            surplus: Mutex::default(),
        }
    }

    /// Up to `count` rows that have been written, for their buffers.
    fn spare_rows(&self, mut own: Vec<Row>, count: usize) -> Vec<Row> {
        const MOST_CHUNKS: usize = 16;
        let mut surplus = lock(&self.surplus);
        surplus.extend(own.drain(count.min(own.len())..));
        surplus.truncate(MOST_CHUNKS * count);
        let kept = surplus.len().saturating_sub(count - own.len());
        own.extend(surplus.drain(kept..));
        own
    }

    /// Tells the series of a chunk of messages about its rows.
    fn follow_keys(&self, series: &mut Series, chunk: &dyn Chunk, rows: &mut Vec<Row>, first: Word) {
        let Some(envelopes) = chunk.envelopes() else { return };
        if let Some(tombstone) = RawMessage::tombstone_in(chunk) {
            rows.iter_mut().for_each(|row| row.status = RowStatus::Tombstone);
            let ended = tombstone.key().map_or(Vec::new(), |key| series.delete(key, rows.first().map(|_| first)));
            // Rows that waited for more of a deleted key would hold up all others.
            let end = |key| Row { key, status: RowStatus::EndOfKey, ..Row::malformed(first) };
            rows.extend(ended.into_iter().map(end));
        } else if chunk.downcast::<RawMessage>().is_none() {
            for (at, row) in rows.iter_mut().enumerate() {
                series.admit(row, envelopes.get(at).and_then(Envelope::key_in), self.keeps_keys_apart);
            }
        }
    }

    /// Gives the count of those that are written.
    fn release(&self, series: &mut Series, mut done: Vec<Row>, work: &mut CleanWork) -> u64 {
        // A row that was added and dropped again leaves no trace.
        done.retain(|row| row.is_kept() || !(row.status == RowStatus::EndOfKey || row.is_added()));
        let mut done = series.behind_tombstones(done);
        let written = done.iter().filter(|row| self.event_plan.keeps(row)).count();
        if work.done.is_empty() {
            work.done = done
        } else {
            work.done.append(&mut done)
        }
        written as u64
    }
}

impl Operator for Clean {
    type State = CleanState;
    type Work = CleanWork;

    fn plan(&self) -> &Plan {
        &self.loader.machine.plan
    }

    fn decode(&self, chunk: &mut dyn Chunk, first: Word, work: &mut CleanWork) -> Result<(), RowError> {
        work.first = first;
        let spare = self.spare_rows(take(&mut work.spare), chunk.rows());
        (work.decoded, work.misfits) = self.loader.decode(chunk, &mut work.batch, first, spare)?;
        if self.hides_time {
            work.decoded.iter_mut().for_each(|row| row.time = NULL);
        }
        let stops = self.stops_at_bad_rows && RawMessage::tombstone_in(chunk).is_none();
        let Some(&bad) = work.batch.bad.first().filter(|_| stops) else { return Ok(()) };
        work.decoded.truncate(bad.row as usize);
        Err(RowError::Bad(bad))
    }

    fn process(&self, state: &mut CleanState, chunk: &dyn Chunk, work: &mut CleanWork) -> Result<u64, RowError> {
        let mut rows = take(&mut work.decoded);
        work.taken = rows.len();
        number_keys(self.plan(), &work.batch, &mut state.keys, &mut rows);
        self.follow_keys(&mut state.series, chunk, &mut rows, work.first);
        work.heard.clear();
        if self.is_live {
            let with_keys = rows.iter().filter(|row| matches!(row.status, RowStatus::Kept | RowStatus::EndOfKey));
            work.heard.extend(with_keys.map(|row| (row.key, !row.is_kept())));
        }
        Ok(self.release(&mut state.series, self.routine.process(&mut state.steps, rows), work))
    }

    fn finish(&self, state: &mut CleanState, work: &mut CleanWork) -> Result<u64, Fault> {
        work.batch.begin(self.plan(), 1, 0);
        work.taken = 0;
        Ok(self.release(&mut state.series, self.routine.finish(&mut state.steps), work))
    }

    fn salvage(&self, state: &mut CleanState, chunk: &dyn Chunk, work: &mut CleanWork) -> Option<u64> {
        let before_fault = self.process(state, chunk, work).ok()?;
        let waiting = if self.is_live { self.routine.finish(&mut state.steps) } else { Vec::new() };
        Some(before_fault + self.release(&mut state.series, waiting, work))
    }

    fn oldest_waiting(&self, state: &CleanState) -> Option<Word> {
        state.steps.waiting().map(|row| row.position).min()
    }

    fn uses_clock(&self) -> bool {
        self.is_live
    }

    fn observe(&self, work: &CleanWork, clock: &mut LiveClock) -> Word {
        for &(key, has_ended) in &work.heard {
            if has_ended { clock.forget_key(key) } else { clock.hear(key) }
        }
        clock.mark_all(&work.batch)
    }

    fn is_due(&self, state: &CleanState, clock: &mut LiveClock) -> bool {
        state.steps.is_due(clock)
    }

    fn advance(&self, state: &mut CleanState, clock: &LiveClock, work: &mut CleanWork) -> Result<u64, Fault> {
        work.batch.begin(self.plan(), 1, 0);
        work.taken = 0;
        Ok(self.release(&mut state.series, self.routine.advance(&mut state.steps, clock), work))
    }
}
