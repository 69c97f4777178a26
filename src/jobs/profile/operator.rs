//! The operator of a profile: it counts the rows, and cuts them into windows.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::figures::{Broken, Quality};
use super::history::Windows;
use super::load::{Load, MOST_BROKEN};
use super::setup::Setup;
use super::window::{Windower, WindowerState};
use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Word};
use crate::engine::{LiveClock, State};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::{Operator, RowError, lock};

pub struct Measure<'a, 'b> {
    setup: &'a Setup,
    windower: Option<Windower<'a>>,
    windows: &'a Mutex<Windows<'b>>,
}

/// Its fields, in their order, belong to the format of saved state.
#[derive(Default, Serialize, Deserialize)]
pub struct ProfileState {
    pub totals: Totals,
    rules: State,
    windower: WindowerState,
}

/// All of a profile but its columns.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Totals {
    pub rows: u64,
    pub bad_rows: u64,
    pub broken: Vec<Broken>,
    pub quality: Option<Quality>,
}

impl<'a, 'b> Measure<'a, 'b> {
    pub fn new(setup: &'a Setup, windows: &'a Mutex<Windows<'b>>) -> Self {
        Self { setup, windower: setup.cut.map(|cut| Windower::new(setup, cut)), windows }
    }
}

impl Operator for Measure<'_, '_> {
    type State = ProfileState;
    type Work = Load;

    fn plan(&self) -> &Plan {
        &self.setup.machine.plan
    }

    fn decode(&self, chunk: &mut dyn Chunk, first: Word, load: &mut Load) -> Result<(), RowError> {
        load.decode(self.setup, chunk, first);
        Ok(())
    }

    fn process(&self, state: &mut ProfileState, _: &dyn Chunk, load: &mut Load) -> Result<u64, RowError> {
        let ProfileState { totals, rules, windower: open } = state;
        totals.rows += load.batch.rows() as u64;
        totals.bad_rows += load.batch.bad.len() as u64;
        totals.broken.append(&mut load.broken);
        totals.broken.truncate(MOST_BROKEN);
        if let Some(windower) = &self.windower {
            self.setup.machine.run(&mut load.batch, rules)?;
            let before = open.time();
            windower.add(open, load, &mut |window| lock(self.windows).add(window))?;
            load.moved_to = Some(open.time()).filter(|&time| time != before);
            totals.quality = Some(open.quality());
        }
        Ok(load.batch.rows() as u64)
    }

    fn finish(&self, state: &mut ProfileState, load: &mut Load) -> Result<u64, Fault> {
        *load = Load::default();
        if let Some(windower) = &self.windower {
            windower.finish(&mut state.windower, &mut |window| lock(self.windows).add(window))?;
            state.totals.quality = Some(state.windower.quality());
        }
        Ok(0)
    }

    fn oldest_waiting(&self, state: &ProfileState) -> Option<Word> {
        state.windower.oldest_waiting()
    }

    fn uses_clock(&self) -> bool {
        self.windower.is_some()
    }

    fn observe(&self, load: &Load, clock: &mut LiveClock) -> Word {
        self.windower.iter().for_each(|windower| windower.observe(load.moved_to, clock));
        let rows = load.batch.good_rows().into_iter().flatten().filter(|_| self.setup.has_time);
        rows.map(|row| load.batch.times[row]).max().unwrap_or(NULL)
    }

    fn is_due(&self, state: &ProfileState, clock: &mut LiveClock) -> bool {
        // State that a run without a clock has saved goes on from its last event time.
        if clock.event_time_since(0) == NULL {
            clock.mark(0, state.windower.time());
        }
        self.windower.as_ref().is_some_and(|windower| windower.is_due(&state.windower, clock))
    }

    fn advance(&self, state: &mut ProfileState, clock: &LiveClock, load: &mut Load) -> Result<u64, Fault> {
        *load = Load::default();
        if let Some(windower) = &self.windower {
            windower.advance(&mut state.windower, clock, &mut |window| lock(self.windows).add(window))?;
            state.totals.quality = Some(state.windower.quality());
        }
        Ok(0)
    }

    fn ranks_rows(&self) -> bool {
        self.setup.cut.is_some_and(|cut| cut.by_time)
    }

    fn ranks(&self, state: &mut ProfileState, chunk: &mut dyn Chunk, load: &mut Load) -> Vec<Word> {
        load.decode(self.setup, chunk, 1);
        let mut ranks = vec![NULL; load.batch.rows()];
        // A rule that stops the run does so when its row's turn has come.
        if let (Some(windower), Ok(())) = (&self.windower, self.setup.machine.run(&mut load.batch, &mut state.rules)) {
            load.batch
                .good_rows()
                .into_iter()
                .flatten()
                .for_each(|row| ranks[row] = windower.rank(load.batch.times[row]));
        }
        ranks
    }
}
