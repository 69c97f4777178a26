//! Gathers the figures of the columns.
//!
//! A chunk passes one lane of columns after another, each in the order of the input. So threads work on different lanes
//! at the same time, and yet every column sees its values one by one and in order: no figure depends on threads or on
//! the borders of chunks.

use std::sync::{Arc, Mutex};

use super::column::ColumnStats;
use super::drift::{Drift, Observed};
use super::figures::Profile;
use super::history::Windows;
use super::late::LateColumns;
use super::load::Load;
use super::operator::{Measure, ProfileState, Totals};
use super::setup::Setup;
use crate::data::table::Column;
use crate::error::Fault;
use crate::io::format::{Chunk, Reader};
use crate::pipeline::{Halt, Observer, Ordered, SharedSink, Sink, Turn, lock};

const MOST_LANES: usize = 32;

#[derive(Clone)]
pub struct ProfileSink<'a, 'b> {
    shared: Arc<Shared>,
    windows: &'a Mutex<Windows<'b>>,
    columns: &'a [Column],
    /// Hears at once of a change of the schema, if the input may go on for long.
    live_observer: Option<&'a dyn Observer>,
    /// As they were after the chunk in hand.
    totals: Totals,
}

struct Shared {
    inputs: Vec<String>,
    /// A chunk passes these before the lanes.
    totals: Ordered<Totals>,
    /// Only the holder of the totals uses it.
    drift: Mutex<Drift>,
    /// Each has the stats of some neighbouring columns.
    lanes: Vec<Ordered<Vec<ColumnStats>>>,
    /// The last lane.
    late: Ordered<LateColumns>,
}

impl<'a, 'b> ProfileSink<'a, 'b> {
    pub fn new(
        setup: &'a Setup,
        inputs: Vec<String>,
        windows: &'a Mutex<Windows<'b>>,
        live_observer: Option<&'a dyn Observer>,
    ) -> Self {
        let columns = setup.columns();
        let lane =
            |some: &[_]| Ordered::new(some.iter().map(|column| ColumnStats::new(column, columns.len())).collect());
        let lanes = columns.chunks(columns.len().div_ceil(MOST_LANES).max(1)).map(lane).collect();
        let late = Ordered::new(LateColumns::new(&setup.zone));
        let shared =
            Arc::new(Shared { inputs, totals: Ordered::new(Totals::default()), drift: Mutex::default(), lanes, late });
        Self { shared, windows, columns, live_observer, totals: Totals::default() }
    }

    /// The figures so far, unless no chunk has come since `seen` chunks. No later chunk can enter while the earlier
    /// ones pass the lanes, so all figures are of the same rows.
    pub fn snapshot(&self, seen: &mut u64) -> Option<Profile> {
        self.figures(seen, false)
    }

    fn figures(&self, seen: &mut u64, is_complete: bool) -> Option<Profile> {
        let Shared { inputs, totals, drift, lanes, late } = &*self.shared;
        let entrance = totals.lock();
        if std::mem::replace(seen, totals.serving()) == *seen {
            return None;
        }
        let Totals { rows, bad_rows, broken, quality } = entrance.clone();
        let mut profile = Profile { rows, bad_rows, broken, quality, ..Profile::empty(inputs.clone()) };
        for lane in lanes {
            profile.columns.extend(lane.wait(*seen).ok()?.iter().map(ColumnStats::figures));
        }
        profile.columns.extend(late.wait(*seen).ok()?.figures(rows - bad_rows));
        profile.schema_changes = lock(drift).changes(self.columns, &profile.columns, is_complete);
        Some(profile)
    }
}

impl Sink<Measure<'_, '_>> for ProfileSink<'_, '_> {
    fn inspect(&mut self, state: &mut ProfileState, _: &dyn Chunk, _: &Load) {
        self.totals.clone_from(&state.totals);
    }

    fn write(&mut self, Turn { ticket, .. }: Turn, chunk: &mut Box<dyn Chunk>, load: &mut Load) -> Result<(), Halt> {
        let observed = Observed::of(&**chunk, load, self.columns);
        let mut totals = self.shared.totals.wait(ticket)?;
        std::mem::swap(&mut *totals, &mut self.totals);
        if load.batch.rows() > 0 {
            let mut drift = lock(&self.shared.drift);
            let rows_before = totals.rows - load.batch.rows() as u64;
            drift.add(observed, &**chunk, rows_before, self.columns);
            drift.add_late(&load.late, &**chunk, rows_before);
            if let Some(observer) = self.live_observer {
                drift
                    .news(self.columns)
                    .iter()
                    .for_each(|change| observer.notice(&format!("the schema changes at {change}")));
            }
        }
        self.shared.totals.pass(totals);

        let good_rows = load.batch.good_rows();
        let mut columns = load.cells.iter().zip(&load.batch.inputs).zip(&load.identities);
        for lane in &self.shared.lanes {
            let mut stats = lane.wait(ticket)?;
            for (stats, ((cells, words), identities)) in stats.iter_mut().zip(&mut columns) {
                for rows in &good_rows {
                    let identities = identities.get(rows.clone()).unwrap_or_default();
                    stats.add(&cells[rows.clone()], &words[rows.clone()], identities, &load.batch.texts);
                }
            }
            lane.pass(stats);
        }
        let mut late = self.shared.late.wait(ticket)?;
        late.add(&load.late);
        self.shared.late.pass(late);
        Ok(())
    }
}

impl SharedSink<Measure<'_, '_>> for ProfileSink<'_, '_> {
    type Totals = Profile;
    type Saved = Vec<Vec<ColumnStats>>;

    fn fork(&self) -> Self {
        self.clone()
    }

    fn cancel(&self) {
        // The lanes go first, as a snapshot may hold the entrance while it waits for them.
        self.shared.lanes.iter().for_each(Ordered::cancel);
        self.shared.late.cancel();
        self.shared.totals.cancel();
    }

    fn save(&self) -> Self::Saved {
        self.shared
            .lanes
            .iter()
            .map(|lane| lane.lock().clone())
            .chain([self.shared.late.lock().stats.clone()])
            .collect()
    }

    fn restore(&mut self, saved: Self::Saved, _: &dyn Reader, _: &str) -> Result<(), Fault> {
        let mut saved = saved.into_iter();
        self.shared.lanes.iter().zip(&mut saved).for_each(|(lane, stats)| *lane.lock() = stats);
        self.shared.late.lock().restore(saved.next().unwrap_or_default());
        lock(self.windows).replay()
    }

    fn close(self) -> Result<Profile, Fault> {
        Ok(self.figures(&mut 0, true).expect("the end of the input has passed the lanes"))
    }
}
