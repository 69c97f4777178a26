//! The forecasts that one window of the clean input offers. They are the same whatever the rules and the steps do.

use hashbrown::HashMap;

use super::Target;
use crate::compiler::program::recipe::Forecast;
use crate::data::table::NULL;
use crate::engine::repair::Row;

pub struct Lagged {
    /// For each key, its rows, as indices into the window.
    series: Vec<Vec<usize>>,
    pub training: Vec<Case>,
    pub test: Vec<Case>,
}

/// One forecast. Its origin is the last row that it may use.
#[derive(Clone, Copy)]
pub struct Case {
    /// An index into the window.
    pub row: usize,
    series: usize,
    /// An index into that.
    origin: usize,
}

impl Lagged {
    pub fn new(forecast: Forecast, target: &Target<'_>, window: &[&Row], training_rows: usize) -> Self {
        let (mut lagged, mut keys) =
            (Self { series: Vec::new(), training: Vec::new(), test: Vec::new() }, HashMap::new());
        let learnt_until = window[..training_rows].iter().map(|row| row.time).filter(|&time| time != NULL).max();
        for (row, clean) in window.iter().enumerate().filter(|(_, clean)| target.is_original(clean)) {
            let series = *keys.entry(clean.key).or_insert(lagged.series.len());
            lagged.series.resize_with(keys.len(), Vec::new);
            let rows = &mut lagged.series[series];
            rows.push(row);
            let origin = (rows.len() - 1).checked_sub(forecast.horizon);
            let Some(origin) = origin.filter(|origin| origin + 1 >= forecast.lags) else { continue };
            // The model and the training rows' repairs would otherwise know what came after the origin.
            let is_after_training = rows[origin + 1] >= training_rows
                && learnt_until.is_none_or(|last| [NULL, last].contains(&window[rows[origin]].time.min(last)));
            if row < training_rows {
                lagged.training.push(Case { row, series, origin });
            } else if is_after_training {
                lagged.test.push(Case { row, series, origin });
            }
        }
        lagged
    }

    /// The rows of its key up to its origin, the newest first.
    pub fn history(&self, case: Case) -> impl Iterator<Item = usize> {
        self.series[case.series][..=case.origin].iter().rev().copied()
    }

    /// The row that lies `lag` before its origin.
    pub fn before(&self, case: Case, lag: usize) -> usize {
        self.series[case.series][case.origin - lag]
    }
}
