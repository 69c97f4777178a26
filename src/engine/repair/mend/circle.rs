//! Values that come round, such as angles: 350° and 10° are 20° apart.

use std::f64::consts::TAU;

use crate::data::number;
use crate::data::role::names_direction;
use crate::data::table::Column;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Circle {
    period: f64,
    /// Whether only the column's name says so. Values outside one turn then show that it is something else.
    is_guessed: bool,
}

impl Circle {
    /// `period` is that of the step, if it has one.
    pub fn of(column: &Column, period: Option<f64>) -> Option<Self> {
        match period {
            Some(period) => (period > 0.0).then_some(Self { period, is_guessed: false }),
            None => names_direction(&column.name).then_some(Self { period: 360.0, is_guessed: true }),
        }
    }

    pub fn admits(self, mut values: impl Iterator<Item = f64>) -> bool {
        !self.is_guessed || values.all(|value| (-self.period / 2.0..=self.period).contains(&value))
    }

    /// `to`, give or take whole turns, so that it is at most half a turn from `from`.
    pub fn nearest(self, from: f64, to: f64) -> f64 {
        let turns = (to - from) / self.period;
        if turns.abs() <= 0.5 { to } else { to - turns.round() * self.period }
    }

    /// Within a turn from zero, or around zero if the column is `signed`.
    pub fn wrapped(self, value: f64, signed: bool) -> f64 {
        let least = if signed { -self.period / 2.0 } else { 0.0 };
        let is_within = (least..least + self.period).contains(&value) || (signed && value == -least);
        if is_within { value } else { self.tidy(value - ((value - least) / self.period).floor() * self.period) }
    }

    /// The direction of the sum of unit vectors; nothing if they cancel.
    pub fn mean(self, values: impl Iterator<Item = f64>) -> Option<f64> {
        let (mut x, mut y, mut count) = (0.0, 0.0, 0.0);
        for value in values {
            let (sine, cosine) = libm::sincos(value / self.period * TAU);
            (x, y, count) = (x + cosine, y + sine, count + 1.0);
        }
        (libm::hypot(x, y) > 1e-9 * count).then(|| self.tidy(libm::atan2(y, x) / TAU * self.period))
    }

    /// Without the residue of floats, by which 0 would come out as 359.99999999999994.
    fn tidy(self, value: f64) -> f64 {
        number::round(value, 12 - libm::log10(self.period).ceil() as i32) + 0.0
    }
}
