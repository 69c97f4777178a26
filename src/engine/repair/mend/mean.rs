//! The mean of the first window that holds the cell. The last window is the key's last rows, so it is a full one.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::target::{Method, Role, Target, Term};
use crate::data::number::Exact;
use crate::engine::repair::clock::Windowing;
use crate::engine::repair::keyed::{Place, Queue};
use crate::engine::repair::row::Value;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mean {
    /// The key's last rows; NaN for those that are no donors.
    recent: VecDeque<f64>,
    /// The long numbers among them, each with the count of the key's rows before it.
    long: VecDeque<(usize, Exact)>,
    rows: usize,
    /// The count of rows at which the next window is full, once the first has been.
    next_full: Option<usize>,
    waiting: Vec<Place>,
    /// Without look-ahead, the mean of the window before this slide serves.
    earlier_mean: Option<Option<Value>>,
}

impl Mean {
    fn mean(&self, target: &Target<'_>) -> Option<Value> {
        let donors = || self.recent.iter().filter(|value| !value.is_nan());
        if let Some(circle) = target.circle.filter(|circle| circle.admits(donors().copied())) {
            return target.on_circle(circle, circle.mean(donors().copied())?, donors().any(|&value| value < 0.0));
        }
        let count = donors().count() as f64;
        let mean = donors().sum::<f64>() / count;
        let mean = if mean.is_finite() || count == 0.0 { mean } else { donors().map(|value| value / count).sum() };
        let cancels = || donors().any(|value| value.abs() > 100.0 * mean.abs());
        if self.long.is_empty() && !cancels() {
            return target.rounded(mean);
        }
        let mut long = self.long.iter().peekable();
        let term = |(row, &value): (usize, &f64)| {
            (Term { value, long: long.next_if(|(own, _)| *own == row).map(|(_, exact)| *exact) }, 1)
        };
        let rows = (self.rows - self.recent.len()..).zip(&self.recent);
        target.mean_of(rows.filter(|(_, value)| !value.is_nan()).map(term), mean)
    }
}

impl Method for Mean {
    const WINDOWING: Windowing = Windowing::Fixed;

    fn process(&mut self, target: &Target<'_>, role: Role, place: Place, queue: &mut Queue) {
        self.keep_last(target, target.window.size - 1, queue);
        let term = (role == Role::Donor).then(|| target.term(&queue[place]));
        self.recent.push_back(term.map_or(f64::NAN, |term| term.value));
        self.long.extend(term.and_then(|term| term.long).map(|exact| (self.rows, exact)));
        self.rows += 1;
        if role == Role::Gap {
            queue.hold(place);
            self.waiting.push(place);
        }
        if self.rows == self.next_full.unwrap_or(target.window.size) {
            self.next_full = Some(self.rows.saturating_add(target.window.slide));
            self.flush(target, queue);
            self.earlier_mean = self.earlier_mean.as_ref().map(|_| self.mean(target));
        }
    }

    fn flush(&mut self, target: &Target<'_>, queue: &mut Queue) {
        if self.waiting.is_empty() {
            return;
        }
        let mean = self.earlier_mean.clone().unwrap_or_else(|| self.mean(target));
        for place in self.waiting.drain(..) {
            target.put(&mut queue[place], mean.as_ref());
            queue.release(place);
        }
    }

    #[inline]
    fn keep_last(&mut self, _: &Target<'_>, rows: usize, _: &mut Queue) {
        while self.recent.len() > rows {
            self.long.pop_front_if(|(row, _)| *row == self.rows - self.recent.len());
            self.recent.pop_front();
        }
    }

    fn stop_looking_ahead(&mut self, target: &Target<'_>) {
        self.earlier_mean = Some(self.mean(target));
        self.next_full = Some(self.rows.saturating_add(target.window.slide));
    }
}
