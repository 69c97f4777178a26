//! Reads a step's numbers from a row, and notes its verdict there.

use super::band::Band;
use crate::data::role::RecentValues;
use crate::engine::repair::{Operation, Purpose, Row, Setting};

#[derive(Clone, Copy)]
pub struct Flagger<'a> {
    pub setting: Setting<'a>,
    pub judges_rows: bool,
}

impl Flagger<'_> {
    #[inline(always)]
    pub fn number(&self, row: &Row, column: usize) -> f64 {
        let number = row.number(column, self.setting.all_columns[column].ty);
        if number.is_finite() { number } else { self.unusual_number(row, column, number) }
    }

    /// An infinity counts as the largest number.
    #[inline(never)]
    fn unusual_number(&self, row: &Row, column: usize, number: f64) -> f64 {
        let is_null = self.setting.all_columns[column].is_null(row.spelling(row.cell(column)));
        let infinity = if number.is_nan() && !is_null { row.infinity(column) } else { None };
        infinity.unwrap_or(number).clamp(f64::MIN, f64::MAX)
    }

    /// A cell that is spared has no part in the verdict on a whole row.
    pub fn numbers(&self, row: &Row) -> impl Iterator<Item = f64> {
        let is_left_out = |column| self.judges_rows && row.is_spared(self.setting.step, Purpose::Detect, column);
        self.setting
            .columns
            .iter()
            .map(move |&column| if is_left_out(column) { f64::NAN } else { self.number(row, column) })
    }

    /// The resolution is looked for only where it can make a difference.
    #[inline(always)]
    pub fn floored(&self, band: Band, recent: &RecentValues, value: f64, reach: f64) -> Band {
        if self.setting.notes_scores || band.excludes(value, reach) { band.floored_by(recent) } else { band }
    }

    pub fn judge_row(&self, row: &mut Row, score: f64, threshold: f64) {
        if score > threshold {
            row.note(self.setting.step, Operation::Flagged(None));
        }
        self.note_score(row, score);
    }

    /// `band` is asked for each cell that is not null, with its place among the step's columns and its value.
    #[inline]
    pub fn judge_cells(&self, row: &mut Row, reach: f64, mut band: impl FnMut(usize, f64) -> Option<Band>) {
        let mut worst = None;
        for (place, &column) in self.setting.columns.iter().enumerate() {
            let value = self.number(row, column);
            let Some(band) = (!value.is_nan()).then(|| band(place, value)).flatten() else { continue };
            let is_out = band.excludes(value, reach);
            if !(is_out || self.setting.notes_scores) || row.is_spared(self.setting.step, Purpose::Detect, column) {
                continue;
            }
            if is_out {
                row.note(self.setting.step, Operation::Flagged(Some(column)));
            }
            if self.setting.notes_scores {
                worst = Some(band.score(value).max(worst.unwrap_or(0.0)));
            }
        }
        worst.into_iter().for_each(|score| self.note_score(row, score));
    }

    pub fn is_spared(&self, row: &Row, column: usize) -> bool {
        row.is_spared(self.setting.step, Purpose::Detect, column)
    }

    /// For a detector that judges the cells of a row at different times. The row's score is the highest.
    pub fn judge_cell(&self, row: &mut Row, column: usize, is_wrong: bool, score: f64) {
        if is_wrong {
            row.note(self.setting.step, Operation::Flagged(Some(column)));
        }
        if !self.setting.notes_scores || (!is_wrong && self.is_spared(row, column)) {
            return;
        }
        let mut own = row.notes.iter_mut().filter(|note| note.step == self.setting.step);
        match own.find_map(|note| if let Operation::Scored(worst) = &mut note.operation { Some(worst) } else { None }) {
            Some(worst) => *worst = worst.max(score),
            None => self.note_score(row, score),
        }
    }

    fn note_score(&self, row: &mut Row, score: f64) {
        if self.setting.notes_scores {
            row.note(self.setting.step, Operation::Scored(score));
        }
    }
}
