//! A detector's verdict on one row, against the dirt that it could see there.

use super::stream::Member;
use crate::data::table::Column;
use crate::engine::repair::{Operation, Row};
use crate::jobs::score::Grade;

/// Dirt is a wrong number in one of the `watched` columns, which no earlier step has changed or dropped.
pub fn grade(columns: &[Column], step: usize, watched: &[usize], member: &Member<'_>, prepared: &Row) -> Grade {
    let earlier = || prepared.notes.iter().filter(|note| note.step < step).map(|note| note.operation);
    if earlier().any(|operation| matches!(operation, Operation::Dropped)) {
        return Grade::default();
    }
    let is_wrong = |cell: usize| {
        let [found, truth] = [member.row, member.clean].map(|row| row.number(cell, columns[cell].ty));
        let is_changed =
            earlier().any(|operation| matches!(operation, Operation::Changed { column, .. } if column == cell));
        !found.is_nan() && found != truth && !is_changed
    };
    let is_dirty = watched.iter().copied().any(is_wrong);
    let flags = prepared.notes.iter().filter_map(|note| match note.operation {
        Operation::Flagged(cell) if note.step == step => Some(cell),
        _ => None,
    });
    let is_hit = flags.clone().any(|cell| cell.map_or(is_dirty, is_wrong));
    Grade { dirty: is_dirty.into(), flagged: (flags.count() > 0).into(), hits: is_hit.into() }
}
