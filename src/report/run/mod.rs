//! The page of `pol run --report`.
//!
//! A [`Recorder`] sees every batch in the order of the input, so the page does not depend on threads or chunks.

mod close_up;
mod data;
mod keys;
mod sample;
mod timeline;
mod track;

use self::keys::Keys;
use self::sample::Sample;
use self::timeline::Timeline;
use self::track::{Budget, MOST_COLUMNS, Track};
use super::buckets::Axis;
use crate::compiler::plan::{Effect, Plan};
use crate::compiler::program::Program;
use crate::data::table::{NULL, Word};
use crate::data::time::Zone;
use crate::engine::Batch;
use crate::engine::pollute::{Adapt, CleanCells, Diff, Differ, Tuple};
use crate::jobs::pollute::Inspector;

pub struct Recorder<'a> {
    plan: &'a Plan,
    axis: Axis,
    zone: Zone,
    keys: Keys,
    tracks: Vec<Track<'a>>,
    /// For each column, its track if it has one.
    track_of: Vec<Option<usize>>,
    /// For each of the plan's episodes, the tracks that it shades.
    shaded: Vec<Vec<usize>>,
    /// For each column, how many of its cells were changed.
    changed: Vec<u64>,
    timeline: Timeline,
    /// Rows that have no place on the axis.
    timeless: u64,
}

impl Inspector for Recorder<'_> {
    fn add(&mut self, cells: &dyn CleanCells, batch: &Batch, adapt: Option<Adapt<'_>>) {
        let (mut differ, mut samples) = (Differ::new(self.plan, adapt), Vec::new());
        let rows = Tuple::of_rows(batch, 0..batch.rows() as u32, 0..batch.events.len() as u32);
        for whole in rows.filter(|whole| batch.bad.binary_search_by_key(&whole.row, |bad| bad.row).is_err()) {
            let row = whole.row as usize;
            let x = match self.axis {
                Axis::Row => Some(batch.positions[row]),
                Axis::Time => (batch.times[row] != NULL).then(|| self.zone.wall(batch.times[row])),
            };
            let key = self.keys.find(self.plan, cells, batch, row);
            samples.clear();
            samples.extend(self.tracks.iter_mut().map(|track| track.clean(batch, row)));
            self.timeline.add_row(x);
            if whole.shared.is_empty() {
                samples.iter_mut().for_each(Sample::keep);
            } else {
                for tuple in in_each_lane(self.plan, batch, whole) {
                    differ.settle(cells, batch, &tuple);
                    self.count(&differ.diff, copies(self.plan, batch, &tuple), x);
                    self.plot(&differ.diff, batch, row, &mut samples);
                }
            }
            match x {
                Some(x) => self.tracks.iter_mut().zip(&samples).for_each(|(track, sample)| track.add(key, x, sample)),
                None => self.timeless += 1,
            }
        }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(plan: &'a Plan, program: &Program) -> Self {
        let axis = if program.time.is_some() { Axis::Time } else { Axis::Row };
        let mut columns = plan.edited();
        columns.truncate(MOST_COLUMNS);
        let mut track_of = vec![None; plan.columns.len()];
        columns.iter().enumerate().for_each(|(track, &column)| track_of[column] = Some(track));

        let budget = Budget::for_each_of(columns.len(), !plan.key.is_empty());
        let shaded = plan.episode_actions.iter().map(|within| {
            let effects = || plan.actions[within.clone()].iter().map(|action| action.effect);
            let hits_tuples = effects().any(|effect| HITS_TUPLES.contains(&effect));
            let hits = |track: &usize| hits_tuples || effects().any(|effect| effect.column() == Some(columns[*track]));
            (0..columns.len()).filter(hits).collect()
        });
        Self {
            plan,
            axis,
            zone: program.zone.clone(),
            keys: Keys::new(budget.keys),
            shaded: shaded.collect(),
            tracks: columns.iter().map(|&column| Track::new(plan, column, axis, budget)).collect(),
            track_of,
            changed: vec![0; plan.columns.len()],
            timeline: Timeline::new(axis, plan.rules.len()),
            timeless: 0,
        }
    }

    fn is_dropped(&self, diff: &Diff) -> bool {
        diff.entries.iter().any(|entry| self.plan.actions[entry.action as usize].effect == Effect::Drop)
    }

    fn count(&mut self, diff: &Diff, copies: Vec<(usize, u64)>, x: Option<Word>) {
        let copies = if self.is_dropped(diff) { Vec::new() } else { copies };
        // As in the log, a copy repeats its original's records.
        let rows = 1 + copies.iter().map(|(_, count)| count).sum::<u64>();
        copies.into_iter().for_each(|(rule, count)| self.timeline.add_records(x, rule, count));
        for entry in &diff.entries {
            let action = self.plan.actions[entry.action as usize];
            self.timeline.add_records(x, action.subject, rows);
            if let Some(track) = action.effect.column().and_then(|column| self.track_of[column]) {
                self.tracks[track].note(action.subject, diff, entry);
            }
        }
        diff.cells.iter().for_each(|cell| self.changed[cell.column] += 1);
    }

    fn plot(&self, diff: &Diff, batch: &Batch, row: usize, samples: &mut [Sample]) {
        for &track in diff.episodes.iter().flat_map(|&(episode, _)| &self.shaded[episode]) {
            samples[track].in_episode = 1;
        }
        let is_dropped = self.is_dropped(diff);
        for (track, sample) in self.tracks.iter().zip(samples) {
            match diff.cells.iter().find(|cell| cell.column == track.column) {
                _ if is_dropped => sample.dropped += 1,
                Some(cell) => sample.change(track.polluted(batch, row, cell)),
                None => sample.keep(),
            }
        }
    }
}

const HITS_TUPLES: [Effect; 5] = [Effect::Drop, Effect::Duplicate, Effect::Delay, Effect::Hold, Effect::CutLine];

/// The tuples that a split makes of a row; the row itself if there is none.
fn in_each_lane(plan: &Plan, batch: &Batch, whole: Tuple) -> impl Iterator<Item = Tuple> {
    let Tuple { row, shared: events, .. } = whole;
    let (first, end) = (events.start, events.end);
    let action = move |at: u32| plan.actions[batch.events[at as usize].action as usize];
    let next_lane = move |from: u32| (from..end).find(|&at| action(at).effect == Effect::Enter);
    let split = next_lane(first);
    let lanes = std::iter::successors(split, move |enter| next_lane(enter + 1)).map(move |enter| Tuple {
        row,
        lane: action(enter).lane as u32,
        shared: first..split.unwrap_or(end),
        own: enter + 1..next_lane(enter + 1).unwrap_or(end),
    });
    lanes.chain(split.is_none().then(|| Tuple::whole(row, events)))
}

/// The rules that duplicate a tuple, each with its count of copies.
fn copies(plan: &Plan, batch: &Batch, tuple: &Tuple) -> Vec<(usize, u64)> {
    let events = tuple.events(batch).map(|event| (plan.actions[event.action as usize], event.value));
    let duplicates = events.filter(|(action, count)| action.effect == Effect::Duplicate && *count > 0);
    duplicates.map(|(action, count)| (action.subject, count as u64)).collect()
}
