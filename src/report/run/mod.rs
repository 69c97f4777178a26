//! The page of `pol run --report`.
//!
//! A [`Recorder`] sees every batch in the order of the input, so the page does not depend on threads or chunks.

mod budget;
mod changes;
mod charts;
mod close_up;
mod data;
mod keys;
mod sample;
mod timeline;
mod track;
mod view;

pub use self::data::{SCRIPTS, STYLE};

use self::budget::Budget;
use self::changes::{Change, Changes, KeyOfChange};
use self::keys::Keys;
use self::sample::Sample;
use self::timeline::Slots;
use self::track::Track;
use self::view::{Outcome, View};
use super::buckets::Axis;
use crate::compiler::plan::{Effect, Plan};
use crate::compiler::program::Program;
use crate::data::table::NULL;
use crate::data::text::excerpt;
use crate::data::time::Zone;
use crate::engine::Batch;
use crate::engine::pollute::{Adapt, CleanCells, Diff, Differ, Entry, Piece, Tuple};
use crate::jobs::pollute::Inspector;

pub struct Recorder<'a> {
    plan: &'a Plan,
    axis: Axis,
    zone: Zone,
    tracks: Vec<Track<'a>>,
    /// For each of the plan's episodes, the tracks that it shades.
    shaded: Vec<Vec<usize>>,
    slots: Slots,
    all: View,
    keys: Keys,
    changes: Changes,
}

/// The row in hand.
struct Row<'a> {
    cells: &'a dyn CleanCells,
    batch: &'a Batch,
    index: usize,
    key: Option<usize>,
    outcome: Outcome,
}

impl Inspector for Recorder<'_> {
    fn add(&mut self, cells: &dyn CleanCells, batch: &Batch, adapt: Option<Adapt<'_>>) {
        let mut differ = Differ::new(self.plan, adapt);
        let mut row = Row { cells, batch, index: 0, key: None, outcome: Outcome::default() };
        let rows = Tuple::of_rows(batch, 0..batch.rows() as u32, 0..batch.events.len() as u32);
        for whole in rows.filter(|whole| batch.bad.binary_search_by_key(&whole.row, |bad| bad.row).is_err()) {
            self.begin(&mut row, whole.row as usize);
            if whole.shared.is_empty() {
                row.outcome.rows_out = 1;
                row.outcome.samples.iter_mut().for_each(Sample::keep);
            } else {
                for tuple in whole.in_each_lane(self.plan, batch) {
                    differ.settle(cells, batch, &tuple);
                    self.add_tuple(&mut row, &differ.diff, &tuple);
                }
            }
            self.all.add(&row.outcome);
            row.key.into_iter().for_each(|key| self.keys.followed[key].view.add(&row.outcome));
        }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(plan: &'a Plan, program: &Program) -> Self {
        let (axis, tracks) = (if program.time.is_some() { Axis::Time } else { Axis::Row }, Track::all(plan));
        let shaded = plan.episode_actions.iter().map(|within| {
            let is_hit = |track: &Track| plan.actions[within.clone()].iter().any(|it| track.is_hit_by(it.effect));
            (0..tracks.len()).filter(|&track| is_hit(&tracks[track])).collect()
        });
        let budget = Budget::new(tracks.len());
        // The rows of several keys in one close-up would show nothing.
        let close_ups = if plan.key.is_empty() { budget.close_ups(1) } else { 0 };
        Self {
            plan,
            axis,
            zone: program.zone.clone(),
            shaded: shaded.collect(),
            slots: Slots::new(plan.rules.len()),
            all: View::new(axis, tracks.len(), budget.buckets(1), close_ups),
            keys: Keys::new(axis, tracks.len()),
            changes: Changes::default(),
            tracks,
        }
    }

    #[inline]
    fn begin(&mut self, row: &mut Row, index: usize) {
        let Row { batch, outcome, .. } = row;
        (row.index, row.key) = (index, self.keys.find(self.plan, row.cells, batch, index));
        (outcome.position, outcome.rows_out) = (batch.positions[index], 0);
        outcome.x = match self.axis {
            Axis::Row => Some(outcome.position),
            Axis::Time => (batch.times[index] != NULL).then(|| self.zone.wall(batch.times[index])),
        };
        outcome.records.clear();
        outcome.cells.clear();
        outcome.samples.clear();
        outcome.samples.extend(self.tracks.iter().map(|track| Sample::of_row(track.clean(batch, index))));
    }

    fn add_tuple(&mut self, row: &mut Row, diff: &Diff, tuple: &Tuple) {
        let is_dropped = diff.entries.iter().any(|it| self.plan.actions[it.action as usize].effect == Effect::Drop);
        let copies = if is_dropped { Vec::new() } else { tuple.copies(self.plan, row.batch) };
        // As in the log, a copy repeats its original's records.
        let repeats = 1 + copies.iter().map(|(_, count)| count).sum::<u64>();
        row.outcome.rows_out += if is_dropped { 0 } else { repeats };
        row.outcome.cells.extend(diff.cells.iter().map(|cell| cell.column));
        self.plot(row, diff, is_dropped);
        diff.entries.iter().for_each(|entry| self.record(row, diff, entry, repeats));
        for (action, count) in copies {
            self.record(row, diff, &Entry { action, before: Piece::default(), after: Piece::default() }, count);
        }
    }

    fn plot(&self, row: &mut Row, diff: &Diff, is_dropped: bool) {
        for &track in diff.episodes.iter().flat_map(|&(episode, _)| &self.shaded[episode]) {
            row.outcome.samples[track].in_episode = 1;
        }
        for (track, sample) in self.tracks.iter().zip(&mut row.outcome.samples) {
            match diff.cells.iter().find(|cell| Some(cell.column) == track.column) {
                _ if is_dropped => sample.dropped += 1,
                Some(cell) => sample.change(track.polluted(row.batch, row.index, cell)),
                None => sample.keep(),
            }
        }
    }

    /// Hears of a change that has `count` records in the log.
    fn record(&mut self, row: &mut Row, diff: &Diff, entry: &Entry, count: u64) {
        let (plan, action) = (self.plan, self.plan.actions[entry.action as usize]);
        row.key = row.key.or_else(|| self.keys.admit(plan, row.cells, row.index));
        row.outcome.records.push((self.slots.take(action.subject), count));
        let Some(index) = self.track_of(action.effect) else { return };
        let (track, sample) = (&mut self.tracks[index], &mut row.outcome.samples[index]);
        sample.changes += 1;
        sample.rules |= track.bit_of(action.subject);

        let clean = track.clean(row.batch, row.index);
        let cell = diff.cells.iter().find(|cell| Some(cell.column) == track.column);
        let heights = match action.effect {
            Effect::Duplicate => [0.0, count as f64],
            Effect::Delay => [0.0, fast_float2::parse(diff.get(entry.after)).unwrap_or(0.0)],
            _ => [clean, cell.map_or(clean, |cell| track.polluted(row.batch, row.index, cell))],
        };
        self.changes.add(entry.action, heights, || Change {
            x: row.outcome.x,
            key: match row.key {
                Some(key) => KeyOfChange::Followed(key),
                None if plan.key.is_empty() => KeyOfChange::None,
                None => KeyOfChange::Other(keys::label(plan, row.cells, row.index)),
            },
            id: excerpt(diff.id_text(&mut itoa::Buffer::new())),
            before: excerpt(diff.get(entry.before)),
            after: excerpt(diff.get(entry.after)),
            heights,
        });
    }

    /// Of an effect that leaves records.
    fn track_of(&self, effect: Effect) -> Option<usize> {
        self.tracks.iter().position(|track| track.column == effect.column())
    }
}
