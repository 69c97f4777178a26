//! Chunks come in, and the rows go out from which on a column is there, is gone, or has another name or type.
//!
//! A file with a header or a schema tells that exactly. In JSON a key may be optional, and one odd cell is no new type,
//! so there a change must be beyond chance.

mod renaming;
mod track;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use self::renaming::join_renamings;
use self::track::Track;
use super::figures::{Change, ChangeKind, ColumnFigures};
use super::load::Load;
use crate::data::table::{Column, NULL, Type};
use crate::io::format::json::MOST_LATE_KEYS;
use crate::io::format::{Chunk, FileSchema, LateValue, Stored};

/// So many are listed.
const MOST_CHANGES: usize = 1_000;
const PRESENT: usize = 0;
const ABSENT: usize = 1;
const TYPES: [&str; 4] = ["number", "text", "bool", "nested"];
const NUMBERS: [&str; 2] = ["int", "float"];

const fn bit(stored: Stored) -> u8 {
    1 << stored as u8
}

/// For each column, the tracks of one chunk: of its presence, of its types and of its kinds of number.
pub struct Observed(Vec<[Track; 3]>);

impl Observed {
    /// This is the part of the work that needs no order.
    pub fn of(chunk: &dyn Chunk, load: &Load, columns: &[Column]) -> Self {
        let [absent, null, int, float] = [Stored::Absent, Stored::Null, Stored::Int, Stored::Float].map(bit);
        let types = [int | float, bit(Stored::Text), bit(Stored::Bool), bit(Stored::Nested)];
        let (good_rows, mut stored, mut bits) = (load.batch.good_rows(), Vec::new(), Vec::new());
        let (has_keys, has_spellings) = (chunk.has_null(), chunk.has_spellings());
        let column = |(index, column): (usize, &Column)| {
            let has_types = has_keys || column.ty.is_number() || column.ty == Type::Bool;
            if good_rows.is_empty() || !has_spellings || !has_types || !column.location.is_in_row() {
                return Default::default();
            }
            bits.clear();
            for rows in &good_rows {
                stored.clear();
                chunk.stored_in_rows(rows.clone(), index, &mut stored);
                // A marker such as "NA" is no text.
                let cell =
                    |(&stored, &cell)| if (cell == NULL) & (stored != Stored::Absent) { null } else { bit(stored) };
                bits.resize(rows.start, 0);
                bits.extend(stored.iter().zip(&load.cells[index][rows.clone()]).map(cell));
            }
            let presence = if has_keys { Track::of(&bits, &[!absent, absent]) } else { Track::default() };
            [presence, Track::of(&bits, &types), Track::of(&bits, &[int, float])]
        };
        Self(columns.iter().enumerate().map(column).collect())
    }
}

#[derive(Default)]
pub struct Drift {
    tracks: Vec<[Track; 3]>,
    /// The presence of keys that are no columns, as they have come to a live input after its sample.
    late: BTreeMap<String, Track>,
    /// That of the last file with rows, and how each file has differed from the one before it.
    schema: Option<Arc<FileSchema>>,
    of_files: Vec<Change>,
    told: HashSet<(String, ChangeKind, Option<String>)>,
}

fn change(column: &str, change: ChangeKind, (row, place): (u64, Option<String>)) -> Change {
    Change { row, place, column: column.to_owned(), change, from: None, to: None, slack: 0 }
}

fn retyped(column: &str, [from, to]: [&str; 2], at: (u64, Option<String>)) -> Change {
    Change { from: Some(from.to_owned()), to: Some(to.to_owned()), ..change(column, ChangeKind::Retyped, at) }
}

impl Drift {
    /// Chunks must come in order.
    pub fn add(&mut self, observed: Observed, chunk: &dyn Chunk, rows_before: u64, columns: &[Column]) {
        self.tracks.resize_with(columns.len(), Default::default);
        for (track, next) in self.tracks.iter_mut().flatten().zip(observed.0.iter().flatten()) {
            track.extend(next, rows_before, |row| chunk.place(row));
        }
        let Some(now) = chunk.file_schema().filter(|_| chunk.rows() > 0) else { return };
        let Some(before) = self.schema.replace(now.clone()).filter(|before| !Arc::ptr_eq(before, now)) else { return };
        let at = || (rows_before + 1, Some(chunk.place(0)));
        for ((before, now), Column { name: column, .. }) in before.iter().zip(now.iter()).zip(columns) {
            let change = match (before, now) {
                _ if before == now || self.of_files.len() == MOST_CHANGES => continue,
                (Some(before), Some(now)) => retyped(column, [before, now], at()),
                (None, _) => change(column, ChangeKind::Added, at()),
                (_, None) => change(column, ChangeKind::Removed, at()),
            };
            self.of_files.push(change);
        }
    }

    pub fn add_late(&mut self, values: &[LateValue], chunk: &dyn Chunk, rows_before: u64) {
        for LateValue { key, row, .. } in values {
            if !self.late.contains_key(key) && self.late.len() < MOST_LATE_KEYS {
                self.late.insert(key.clone(), Track::default());
            }
            if let Some(track) = self.late.get_mut(key) {
                track.add_row(rows_before + *row as u64 + 1, || chunk.place(*row));
            }
        }
        self.late.values_mut().for_each(|track| track.pass_rows(rows_before + chunk.rows() as u64));
    }

    /// The changes that have become certain since this was last asked.
    pub fn news(&mut self, columns: &[Column]) -> Vec<Change> {
        let mut changes = self.changes(columns, &[], false);
        changes.retain(|change| self.told.insert((change.column.clone(), change.change, change.to.clone())));
        changes
    }

    /// In the order of their rows. While more rows may come, only those count that are beyond chance.
    pub fn changes(&self, columns: &[Column], figures: &[ColumnFigures], is_complete: bool) -> Vec<Change> {
        let mut changes = self.of_files.clone();
        for ([presence, types, numbers], Column { name: column, .. }) in self.tracks.iter().zip(columns) {
            changes.extend(of_presence(presence, column, !is_complete));
            changes.extend(of_types(types, column, !is_complete));
            // Many programs write a whole float as an int, so only a clean break counts.
            let taker = (0..NUMBERS.len()).find(|&kind| is_complete && numbers.takes_over(kind));
            changes.extend(taker.map(|kind| retyped(column, [NUMBERS[1 - kind], NUMBERS[kind]], start(numbers, kind))));
        }
        changes.extend(self.late.iter().flat_map(|(key, track)| of_presence(track, key, !is_complete)));
        changes.sort_by_key(|change| change.row);
        changes.truncate(MOST_CHANGES);
        join_renamings(&mut changes, figures);
        changes
    }
}

fn start(track: &Track, kind: usize) -> (u64, Option<String>) {
    (track.spans[kind].first_row, Some(track.spans[kind].first_place.clone()))
}

fn end(track: &Track, kind: usize) -> (u64, Option<String>) {
    (track.spans[kind].last_row + 1, None)
}

fn of_presence(track: &Track, column: &str, needs_evidence: bool) -> Vec<Change> {
    let (appears, ends) = (track.begins_late(PRESENT, needs_evidence), track.ends_early(PRESENT, needs_evidence));
    let lapses = track.begins_late(ABSENT, needs_evidence) && track.is_common(ABSENT);
    let returns = lapses && !ends && track.ends_early(ABSENT, needs_evidence);
    let events = [
        appears.then(|| (ChangeKind::Added, start(track, PRESENT))),
        lapses.then(|| (ChangeKind::Removed, start(track, ABSENT))),
        (ends && !lapses).then(|| (ChangeKind::Removed, end(track, PRESENT))),
        returns.then(|| (ChangeKind::Added, end(track, ABSENT))),
    ];
    let present = &track.spans[PRESENT];
    let holes = (present.last_row + 1 - present.first_row).saturating_sub(present.count);
    let slack = (20 * holes).div_ceil(present.count.max(1));
    events.into_iter().flatten().map(|(kind, at)| Change { slack, ..change(column, kind, at) }).collect()
}

fn of_types(track: &Track, column: &str, needs_evidence: bool) -> Vec<Change> {
    let mut changes = Vec::new();
    let common = || (0..TYPES.len()).filter(|&kind| track.is_common(kind));
    for kind in common().filter(|&kind| track.begins_late(kind, needs_evidence)) {
        let own = &track.spans[kind];
        let Some(earlier) = track.other(kind, |other| other.first_row < own.first_row) else { continue };
        changes.push(retyped(column, [TYPES[earlier], TYPES[kind]], start(track, kind)));
        if track.ends_early(kind, needs_evidence) && track.spans[earlier].last_row > own.last_row {
            changes.push(retyped(column, [TYPES[kind], TYPES[earlier]], end(track, kind)));
        }
    }
    // A stray cell near the start hides where its type begins, but not where the other one ends.
    let ended = common().find(|&kind| changes.is_empty() && track.ends_early(kind, true));
    let successor = |kind: usize| Some((kind, track.other(kind, |other| other.last_row > track.spans[kind].last_row)?));
    let last =
        ended.and_then(successor).map(|(kind, next)| retyped(column, [TYPES[kind], TYPES[next]], end(track, kind)));
    changes.extend(last);
    changes
}
