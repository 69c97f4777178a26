//! The mean and spread of a sliding window, in amortised constant time.
//!
//! Nothing is ever subtracted, so one huge value leaves no trace once it is out of the window. Instead the older
//! entries each hold the moments of themselves and the older entries after them, the newer ones share one running
//! total, and when the older ones run out, all are summed again from the back.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::data::table::Word;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

/// NaN counts as no value.
pub fn moments(values: impl IntoIterator<Item = f64>) -> Moments {
    values.into_iter().map(Moments::of).fold(Moments::default(), Moments::merged)
}

impl Moments {
    /// NaN counts as no value.
    pub fn of(value: f64) -> Self {
        if value.is_nan() { Self::default() } else { Self { count: 1.0, mean: value, squares: 0.0 } }
    }

    pub fn repeated(value: f64, count: u64) -> Self {
        Self { count: count as f64, mean: value, squares: 0.0 }
    }

    pub fn merged(self, other: Self) -> Self {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { other } else { self };
        }
        let (count, distance) = (self.count + other.count, other.mean - self.mean);
        let shift = distance * other.count / count;
        Self { count, mean: self.mean + shift, squares: self.squares + other.squares + distance * shift * self.count }
    }

    /// NaN for no values.
    pub fn mean(self) -> f64 {
        if self.count > 0.0 && self.mean.is_finite() { self.mean } else { f64::NAN }
    }

    /// Of a sample; NaN for fewer than two values.
    pub fn std(self) -> f64 {
        if self.count > 1.0 && self.squares.is_finite() { (self.squares / (self.count - 1.0)).sqrt() } else { f64::NAN }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Window {
    /// A stamp and moments for each entry, oldest first.
    entries: VecDeque<(Word, Moments)>,
    older: usize,
    newer: Moments,
}

impl Window {
    pub fn push(&mut self, stamp: Word, value: f64) {
        self.entries.push_back((stamp, Moments::of(value)));
        self.absorb(value);
    }

    /// Adds a value that will never leave, and so needs no entry.
    pub fn absorb(&mut self, value: f64) {
        self.newer = self.newer.merged(Moments::of(value));
    }

    pub fn keep_last(&mut self, count: usize) {
        (count..self.entries.len()).for_each(|_| self.pop());
    }

    /// Removes the oldest entries up to the first whose stamp is within bounds.
    pub fn keep_from_first_within(&mut self, least: Word, greatest: Word) {
        while self.entries.front().is_some_and(|(stamp, _)| !(least..=greatest).contains(stamp)) {
            self.pop();
        }
    }

    fn pop(&mut self) {
        if self.older == 0 {
            let mut total = Moments::default();
            for (_, moments) in self.entries.iter_mut().rev() {
                total = moments.merged(total);
                *moments = total;
            }
            (self.older, self.newer) = (self.entries.len(), Moments::default());
        }
        self.entries.pop_front();
        self.older -= 1;
    }

    pub fn moments(&self) -> Moments {
        if self.older == 0 { self.newer } else { self.entries[0].1.merged(self.newer) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_value_leaves_no_trace() {
        let mut window = Window::default();
        for value in [1.0, 1e17, 2.0, f64::NAN, 4.0, 9.0] {
            window.push(0, value);
            window.keep_last(4);
        }
        assert_eq!(window.moments().mean(), 5.0);
        assert_eq!(window.moments().std(), 13_f64.sqrt());
    }
}
