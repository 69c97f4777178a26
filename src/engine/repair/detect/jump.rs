//! `jump`: a step that is far larger than the column's usual ones, and what lies between it and the jump back.

use serde::{Deserialize, Serialize};

use super::band::{HEADROOM, quantile};
use super::course::{Cells, Course};
use crate::engine::repair::keyed::Place;

/// The median of so many steps is the first usual one.
const FIRST_STEPS: usize = 5;
/// After that it is the mean of about so many of the last, each counted as at most three usual ones.
const MEMORY: usize = 100;

pub struct Jump {
    pub threshold: f64,
    pub rows: usize,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Steps {
    last: Option<f64>,
    nulls: usize,
    first: Vec<f64>,
    /// Of the steps other than zero, so it is at least the column's resolution.
    usual: f64,
    count: usize,
    away: Option<Excursion>,
    has_stopped_looking_ahead: bool,
}

/// What has come since a jump.
#[derive(Clone, Serialize, Deserialize)]
struct Excursion {
    /// The value before it.
    home: f64,
    size: f64,
    score: f64,
    rows: usize,
    /// Each cell with the score of its own step.
    waiting: Vec<(Place, f64)>,
}

impl Steps {
    fn learn(&mut self, step: f64) {
        if step == 0.0 {
            return;
        }
        self.count = (self.count + 1).min(MEMORY);
        if self.count > FIRST_STEPS {
            self.usual += (step.min(3.0 * self.usual) - self.usual) / self.count as f64;
        } else {
            self.first.push(step);
            self.usual = quantile(&mut self.first, 0.5);
        }
    }
}

impl Jump {
    /// A jump that is not undone stays flagged alone.
    fn end(&self, steps: &mut Steps, has_returned: bool, cells: &mut Cells<'_>) {
        let Some(away) = steps.away.take() else { return };
        for (place, own) in away.waiting {
            self.release(place, if has_returned { own.max(away.score) } else { own }, cells);
        }
    }

    fn release(&self, place: Place, score: f64, cells: &mut Cells<'_>) {
        cells.release(place, score > self.threshold, score);
    }
}

impl Course for Jump {
    type State = Steps;

    fn room(&self) -> usize {
        self.rows
    }

    fn add(&self, steps: &mut Steps, value: f64, place: Place, cells: &mut Cells<'_>) {
        let value = value * HEADROOM;
        if value.is_nan() {
            steps.nulls += 1;
            return;
        }
        let Some(last) = steps.last.replace(value) else { return steps.nulls = 0 };
        // Across a gap, the series has had more rows in which to move.
        let step = (value - last).abs() / (1.0 + std::mem::take(&mut steps.nulls) as f64).sqrt();
        if steps.count < FIRST_STEPS {
            return steps.learn(step);
        }
        let mut score = if step > 0.0 { step / steps.usual } else { 0.0 };
        let is_jump = score > self.threshold;
        if let Some(away) = &mut steps.away {
            let left = (value - away.home).abs();
            let is_near = left < (self.threshold * steps.usual).max(away.size / 4.0);
            let has_returned = is_jump && is_near && left < (last - away.home).abs() / 2.0;
            away.rows += 1;
            if has_returned || away.rows >= self.rows {
                self.end(steps, has_returned, cells);
            }
            score = if has_returned { 0.0 } else { score };
        }
        if !is_jump {
            steps.learn(step);
        } else if score > 0.0 && steps.away.is_none() && !cells.is_spared(place) {
            steps.away =
                Some(Excursion { home: last, size: (value - last).abs(), score, rows: 0, waiting: Vec::new() });
        }
        match &mut steps.away {
            Some(away) if !steps.has_stopped_looking_ahead => {
                cells.hold(place);
                away.waiting.push((place, score));
            }
            away => cells.judge(place, score > self.threshold && away.is_some(), score),
        }
    }

    /// The jump back may still come, and is then no new fault.
    fn flush(&self, steps: &mut Steps, cells: &mut Cells<'_>) {
        let waiting = steps.away.iter_mut().flat_map(|away| away.waiting.drain(..));
        waiting.for_each(|(place, score)| self.release(place, score, cells));
    }

    fn stop_looking_ahead(&self, steps: &mut Steps) {
        steps.has_stopped_looking_ahead = true;
    }
}
