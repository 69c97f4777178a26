//! Detectors that follow the course of each column by itself, and may judge a cell only once later ones have come.

use super::flagger::Flagger;
use crate::engine::repair::keyed::{KeyedStep, Place, Queue};

/// One column's cells in the queue.
pub struct Cells<'a> {
    flagger: Flagger<'a>,
    column: usize,
    queue: &'a mut Queue,
}

impl Cells<'_> {
    /// Whether the step has no `on`, and takes this cell for no measurement.
    pub fn is_spared(&self, place: Place) -> bool {
        self.flagger.is_spared(&self.queue[place], self.column)
    }

    pub fn judge(&mut self, place: Place, is_wrong: bool, score: f64) {
        self.flagger.judge_cell(&mut self.queue[place], self.column, is_wrong, score);
    }

    pub fn hold(&mut self, place: Place) {
        self.queue.hold(place);
    }

    /// Judges a cell that was held, and lets it go.
    pub fn release(&mut self, place: Place, is_wrong: bool, score: f64) {
        self.judge(place, is_wrong, score);
        self.queue.release(place);
    }
}

pub trait Course {
    /// What it remembers of one column of one key.
    type State: Clone + Default;

    /// How many rows it may hold.
    fn room(&self) -> usize {
        0
    }

    /// `value` is NaN for a null.
    fn add(&self, state: &mut Self::State, value: f64, place: Place, cells: &mut Cells<'_>);

    fn flush(&self, _state: &mut Self::State, _cells: &mut Cells<'_>) {}

    fn stop_looking_ahead(&self, _state: &mut Self::State) {}
}

pub struct EachCourse<'a, C> {
    pub flagger: Flagger<'a>,
    pub course: C,
}

impl<C: Course> KeyedStep for EachCourse<'_, C> {
    type State = Vec<C::State>;

    fn start(&self) -> Self::State {
        vec![C::State::default(); self.flagger.setting.columns.len()]
    }

    fn room(&self) -> usize {
        self.course.room()
    }

    fn process(&self, states: &mut Self::State, place: Place, queue: &mut Queue) {
        for (state, &column) in states.iter_mut().zip(self.flagger.setting.columns) {
            let value = self.flagger.number(&queue[place], column);
            self.course.add(state, value, place, &mut Cells { flagger: self.flagger, column, queue });
        }
    }

    fn flush(&self, states: &mut Self::State, queue: &mut Queue) {
        for (state, &column) in states.iter_mut().zip(self.flagger.setting.columns) {
            self.course.flush(state, &mut Cells { flagger: self.flagger, column, queue });
        }
    }

    fn stop_looking_ahead(&self, states: &mut Self::State) {
        states.iter_mut().for_each(|state| self.course.stop_looking_ahead(state));
    }
}
