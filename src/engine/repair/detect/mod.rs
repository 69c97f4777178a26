//! The detectors. They flag cells or whole rows, and change nothing.
//!
//! Their arithmetic sees only numbers, with NaN for a null. `watches` feeds it with the rows of one key.

mod band;
mod cuts;
mod half_space;
mod hampel;
mod isolation;
mod lof;
mod nearest;
mod running;
mod scaler;
mod tempered;
#[cfg(test)]
mod tests;
mod watches;

use self::band::Band;
use self::half_space::HalfSpaceTrees;
use self::isolation::IsolationForest;
use self::tempered::Tempered;
use self::watches::{AtOnce, Centred, Findings, Windowed};
use super::line::{Keyed, Watch};
use super::{Deed, Purpose, Row, Setting, Stage};
use crate::compiler::program::recipe::{Detector, Window};
use crate::data::role::{RecentValues, resolution};
use crate::runtime::random::Site;

/// Reads a step's numbers from a row, and notes its verdict there.
#[derive(Clone, Copy)]
struct Clerk<'a> {
    step: usize,
    columns: &'a [usize],
    setting: Setting<'a>,
    judges_rows: bool,
}

impl Clerk<'_> {
    /// An infinity counts as the largest number.
    fn number(&self, row: &Row, column: usize) -> f64 {
        let own = &self.setting.columns[column];
        let infinity = || row.infinity(column).filter(|_| !own.is_null(row.spelling(row.cell(column))));
        let number = row.number(column, own.ty);
        if number.is_nan() { infinity().unwrap_or(number) } else { number }.clamp(f64::MIN, f64::MAX)
    }

    /// A cell that is spared has no part in the verdict on a whole row.
    fn numbers(&self, row: &Row) -> impl Iterator<Item = f64> {
        let is_left_out = |column| self.judges_rows && row.is_spared(self.step, Purpose::Detect, column);
        self.columns.iter().map(move |&column| if is_left_out(column) { f64::NAN } else { self.number(row, column) })
    }

    /// The resolution is looked for only where it can make a difference.
    fn floored(&self, band: Band, recent: &RecentValues, value: f64, reach: f64) -> Band {
        if self.setting.notes_scores || band.excludes(value, reach) { band.floored_by(recent) } else { band }
    }

    fn judge_row(&self, row: &mut Row, score: f64, threshold: f64) {
        if score > threshold {
            row.note(self.step, Deed::Flagged(None));
        }
        self.note_score(row, score);
    }

    /// `band` is asked for each cell that is not null, with its place among the step's columns and its value.
    fn judge_cells(&self, row: &mut Row, reach: f64, mut band: impl FnMut(usize, f64) -> Option<Band>) {
        let mut worst = None;
        for (place, &column) in self.columns.iter().enumerate() {
            let value = self.number(row, column);
            let Some(band) = (!value.is_nan()).then(|| band(place, value)).flatten() else { continue };
            if row.is_spared(self.step, Purpose::Detect, column) {
                continue;
            }
            if band.excludes(value, reach) {
                row.note(self.step, Deed::Flagged(Some(column)));
            }
            if self.setting.notes_scores {
                worst = Some(band.score(value).max(worst.unwrap_or(0.0)));
            }
        }
        worst.into_iter().for_each(|score| self.note_score(row, score));
    }

    fn note_score(&self, row: &mut Row, score: f64) {
        if self.setting.notes_scores {
            row.note(self.step, Deed::Scored(score));
        }
    }
}

fn by_key<'a, W: Watch + 'a>(room: usize, new_watch: impl FnMut() -> W + Send + 'a) -> Box<dyn Stage + 'a> {
    Box::new(Keyed::new(room, new_watch))
}

fn by_window<'a>(
    clerk: Clerk<'a>,
    study: impl Fn(&[&[f64]], usize) -> Findings + Copy + Send + 'a,
) -> Box<dyn Stage + 'a> {
    by_key(clerk.setting.window.size, move || Windowed::new(clerk, study))
}

fn by_bands<'a>(clerk: Clerk<'a>, reach: f64, band: fn(&[f64]) -> Option<Band>) -> Box<dyn Stage + 'a> {
    let floored = move |column: &[f64]| Some(band(column)?.floored(resolution(column.iter().copied())));
    by_window(clerk, move |window, known| Findings::Cells {
        bands: window.iter().map(|column| floored(&column[..known])).collect(),
        reach,
    })
}

pub fn waits_for_window(detector: Detector, window: Window) -> bool {
    window == Window::ALL
        || matches!(detector, Detector::Iqr { .. } | Detector::Lof { .. } | Detector::IsolationForest { .. })
}

pub fn stage<'a>(step: usize, detector: Detector, columns: &'a [usize], setting: Setting<'a>) -> Box<dyn Stage + 'a> {
    let judges_rows = !matches!(detector, Detector::Zscore { .. } | Detector::Iqr { .. } | Detector::Hampel { .. });
    let clerk = Clerk { step, columns, setting, judges_rows };
    let site = Site::new(setting.seed, detector.name());
    match detector {
        Detector::Zscore { threshold } if setting.window == Window::ALL => {
            by_bands(clerk, threshold, Tempered::band_of)
        }
        Detector::Zscore { threshold } => by_key(0, move || {
            let mut seen = vec![Tempered::default(); columns.len()];
            AtOnce(move |row: &mut Row| {
                clerk.judge_cells(row, threshold, |place, value| {
                    let band = seen[place].add(value)?;
                    Some(clerk.floored(band, &seen[place].recent, value, threshold))
                });
            })
        }),
        Detector::Iqr { factor } => by_bands(clerk, factor, Band::of_quartiles),
        Detector::Hampel { radius, threshold } => by_key(radius, move || Centred::new(clerk, radius, threshold)),
        Detector::Lof { neighbors, threshold } => by_window(clerk, move |window, known| {
            lof::scores(window, known, neighbors)
                .map_or(Findings::Nothing, |scores| Findings::Rows { scores, threshold })
        }),
        Detector::IsolationForest { trees, sample, contamination } => {
            let forest = IsolationForest { trees, sample, draw: site.draw(0) };
            by_window(clerk, move |window, known| match forest.scores(window, known) {
                Some(scores) => {
                    let threshold = isolation::threshold(&scores[..known], contamination);
                    Findings::Rows { scores, threshold }
                }
                None => Findings::Nothing,
            })
        }
        Detector::HalfSpaceTrees { trees, height, period, threshold } => {
            let shape = half_space::Shape { trees, height, period, threshold, draw: site.draw(0) };
            by_key(0, move || {
                let mut forest = HalfSpaceTrees::new(shape, columns.len());
                AtOnce(move |row: &mut Row| {
                    let threshold = forest.threshold();
                    if let Some(score) = forest.score_and_learn(clerk.numbers(row)) {
                        clerk.judge_row(row, score, threshold);
                    }
                })
            })
        }
    }
}
