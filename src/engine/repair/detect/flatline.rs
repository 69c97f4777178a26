//! `flatline`: the repeats of a value that stays for too long. The run's first cell is the last good reading.

use serde::{Deserialize, Serialize};

use super::course::{Cells, Course};
use crate::engine::repair::keyed::Place;

/// A run is too long at so many times the usual length.
const TIMES_USUAL: f64 = 8.0;
const LONGEST_LIMIT: usize = 1_000;
/// A column that has changed less often may simply be constant.
const FEWEST_RUNS: usize = 4;
/// The usual length is that of about so many of the last rows.
const MEMORY: f64 = 2_000.0;

pub struct Flatline {
    pub rows: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Runs {
    value: f64,
    length: usize,
    /// The length at which this run is flagged; nothing if it is not judged.
    limit: Option<usize>,
    waiting: Vec<Place>,
    looks_ahead: bool,
    earlier_runs: usize,
    /// Of the earlier runs' lengths, fading with age. Their ratio is the mean length of the run that a cell is in.
    sum: f64,
    squares: f64,
}

impl Default for Runs {
    /// It starts as if it had seen four runs of two, so that the first few decide little.
    fn default() -> Self {
        let (sum, squares, waiting) = (8.0, 16.0, Vec::new());
        Self { value: f64::NAN, length: 0, limit: None, waiting, looks_ahead: true, earlier_runs: 0, sum, squares }
    }
}

impl Runs {
    fn usual_limit(&self) -> usize {
        ((TIMES_USUAL * self.squares / self.sum).round() as usize).min(LONGEST_LIMIT)
    }

    /// A flat line counts only up to the limit, so one does not hide the next, and many raise the limit.
    fn learn(&mut self) {
        let length = self.length.min(self.usual_limit()) as f64;
        let kept = 1.0 - length / MEMORY;
        (self.sum, self.squares) = (self.sum * kept + length, self.squares * kept + length * length);
        self.earlier_runs += usize::from(self.length > 0);
    }

    fn score(&self) -> f64 {
        self.limit.map_or(0.0, |limit| self.length as f64 / limit as f64)
    }
}

impl Course for Flatline {
    type State = Runs;

    fn room(&self) -> usize {
        self.rows.unwrap_or(LONGEST_LIMIT)
    }

    fn add(&self, runs: &mut Runs, value: f64, place: Place, cells: &mut Cells<'_>) {
        if value.is_nan() {
            return;
        }
        if value != runs.value {
            self.flush(runs, cells);
            runs.learn();
            // The role at the run's start counts, as a long one makes its column look like one of mostly one value.
            let usual = (runs.earlier_runs >= FEWEST_RUNS).then(|| runs.usual_limit());
            (runs.value, runs.length, runs.limit) = (value, 1, self.rows.or(usual).filter(|_| !cells.is_spared(place)));
            return cells.judge(place, false, 0.0);
        }
        runs.length += 1;
        if runs.looks_ahead && runs.limit.is_some_and(|limit| runs.length < limit) {
            cells.hold(place);
            runs.waiting.push(place);
        } else {
            self.flush(runs, cells);
            cells.judge(place, runs.score() >= 1.0, runs.score());
        }
    }

    fn flush(&self, runs: &mut Runs, cells: &mut Cells<'_>) {
        let score = runs.score();
        runs.waiting.drain(..).for_each(|place| cells.release(place, score >= 1.0, score));
    }

    fn stop_looking_ahead(&self, runs: &mut Runs) {
        runs.looks_ahead = false;
    }
}
