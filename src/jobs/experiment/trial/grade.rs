//! A detector's verdicts in one window, against the dirt that it could see there.

use super::stream::Member;
use crate::data::table::Column;
use crate::engine::repair::{Operation, Row};
use crate::jobs::score::{Areas, Grade, Ranges, Ranking};

/// Of one `detect` step, in some windows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepGrade {
    pub grade: Grade,
    /// For each window that has both dirty and clean rows. The scores of two windows are not on one scale.
    pub areas: Vec<Areas>,
}

impl StepGrade {
    pub fn merge(&mut self, other: &Self) {
        self.grade.merge(other.grade);
        self.areas.extend(&other.areas);
    }
}

/// Each row's score, and whether it is dirty.
type Series = Vec<(f64, bool)>;

pub struct Grader<'a> {
    pub columns: &'a [Column],
    pub members: &'a [Member<'a>],
    /// The index of the first tuple that no earlier window holds.
    pub first_new: usize,
    /// The longest of VUS, unless it is the usual one.
    pub buffer: Option<usize>,
    /// A list of repairs gives one detector's scores many times in a row.
    pub last: Option<(Series, Option<Areas>)>,
}

impl Grader<'_> {
    pub fn step(&mut self, step: usize, watched: &[usize], prepared: &[Row]) -> StepGrade {
        let (mut total, mut judged) = (Grade::default(), Vec::new());
        for (row, member) in prepared.iter().zip(self.members) {
            let Some(grade) = grade(self.columns, step, watched, member, row) else { continue };
            if member.index >= self.first_new {
                total.merge(grade);
            }
            judged.push((row.key, score(step, row), grade));
        }
        judged.sort_by_key(|&(key, ..)| key);
        // A detector that gives no scores ranks the rows by its flags.
        let has_scores = judged.iter().any(|(_, score, _)| score.is_some());
        let unscored = |grade: Grade| if has_scores { f64::NEG_INFINITY } else { grade.flagged as f64 };
        let series: Series =
            judged.into_iter().map(|(_, score, grade)| (score.unwrap_or(unscored(grade)), grade.dirty > 0)).collect();
        let compute = || {
            let labels = || series.iter().map(|&(_, is_dirty)| is_dirty);
            let buffer = self.buffer.unwrap_or_else(|| Areas::usual_buffer(&Ranges::of_labels(labels()), series.len()));
            Ranking::new(series.iter().map(|&(score, _)| score)).areas(labels().map(Some), buffer)
        };
        let areas = self.last.as_ref().filter(|(last, _)| *last == series).map_or_else(compute, |&(_, areas)| areas);
        self.last = Some((series, areas));
        StepGrade { grade: total, areas: Vec::from_iter(areas) }
    }
}

fn score(step: usize, row: &Row) -> Option<f64> {
    row.notes.iter().find_map(|note| match note.operation {
        Operation::Scored(score) if note.step == step && !score.is_nan() => Some(score),
        _ => None,
    })
}

/// Dirt is a wrong number in one of the `watched` columns, which no earlier step has changed. A row that one has
/// dropped has no grade.
fn grade(columns: &[Column], step: usize, watched: &[usize], member: &Member<'_>, prepared: &Row) -> Option<Grade> {
    let earlier = || prepared.notes.iter().filter(|note| note.step < step).map(|note| note.operation);
    if earlier().any(|operation| matches!(operation, Operation::Dropped)) {
        return None;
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
    Some(Grade { dirty: is_dirty.into(), flagged: (flags.count() > 0).into(), hits: is_hit.into() })
}
