//! `sentinel`: a number that a logger writes in place of a reading.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::band::Band;
use super::course::{Cells, Course};
use crate::engine::repair::keyed::Place;

/// How many of the last readings a code is compared with.
const READINGS: usize = 128;
/// In interquartile ranges: Tukey's outer fence.
const REACH: f64 = 3.0;
const MOST_CODES: usize = 8;

pub struct Sentinel {
    pub value: Option<f64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Readings {
    /// The last values that were not flagged. A run of equal ones counts once.
    recent: VecDeque<f64>,
    /// The last value and its score, if it was flagged.
    flagged: Option<(f64, f64)>,
    /// The large values that have been flagged, likewise. They stay codes, however wild the readings become.
    codes: Vec<(f64, f64)>,
}

/// Nines after any first digit, as in -9999, 99.9 and 7999, with up to two decimals.
fn is_nines(size: f64) -> bool {
    [1.0, 10.0, 100.0].into_iter().any(|scale| {
        let whole = (size * scale).round();
        whole >= 99.0 && whole / scale == size && is_round(whole + 1.0) && (scale == 1.0 || is_power(whole + 1.0))
    })
}

/// A digit and zeros.
fn is_round(size: f64) -> bool {
    size < 1e15 && size.fract() == 0.0 && without_zeros(size as u64) < 10
}

fn is_power(size: f64) -> bool {
    without_zeros(size as u64) == 1
}

fn without_zeros(whole: u64) -> u64 {
    if whole > 0 && whole.is_multiple_of(10) { without_zeros(whole / 10) } else { whole }
}

/// The ends of the integer types.
fn is_end_of_range(size: f64) -> bool {
    [7, 8, 15, 16, 31, 32].into_iter().any(|bits| [0.0, 1.0].contains(&((1_u64 << bits) as f64 - size)))
}

fn looks_like_code(value: f64) -> bool {
    let size = value.abs();
    (is_round(size) && !(1.0..1000.0).contains(&value)) || is_nines(size) || is_end_of_range(size) || size >= 1e30
}

/// What no reading is, whatever the column.
fn is_unmistakable(value: f64) -> bool {
    let size = value.abs();
    size >= 1e30 || (is_nines(size) && size >= if value < 0.0 { 999.0 } else { 9999.0 }) || value == -32768.0
}

impl Readings {
    fn score(&mut self, value: f64) -> f64 {
        if let Some(&(_, score)) = self.flagged.iter().chain(&self.codes).find(|&&(code, _)| code == value) {
            return score;
        }
        // The column rests at this value, or comes back to it.
        if !looks_like_code(value) || self.recent.contains(&value) {
            return 0.0;
        }
        let recent = &*self.recent.make_contiguous();
        match Band::of_quartiles(recent) {
            Some(band) => {
                // Readings that have moved up to the value, as a temperature does to 0, make it one of them.
                let band = band.floored_by_all(recent);
                let last = Band::around(recent[recent.len() - 1] * band.scale, band.spread, band.scale);
                band.score(value).min(last.score(value))
            }
            None if is_unmistakable(value) => f64::INFINITY,
            None => 0.0,
        }
    }
}

impl Course for Sentinel {
    type State = Readings;

    fn add(&self, readings: &mut Readings, value: f64, place: Place, cells: &mut Cells<'_>) {
        if value.is_nan() {
            return;
        }
        let score = match self.value {
            // A 32-bit column holds the nearest number that it can.
            Some(code) if value == code || value == f64::from(code as f32) => f64::INFINITY,
            Some(_) => 0.0,
            None => readings.score(value),
        };
        // A long outage makes its column look like one of mostly one value.
        let goes_on = readings.flagged.is_some_and(|(last, _)| last == value);
        let is_wrong = score > REACH && (goes_on || !cells.is_spared(place));
        cells.judge(place, is_wrong, score);
        readings.flagged = is_wrong.then_some((value, score));
        let is_new = || readings.codes.iter().all(|&(code, _)| code != value);
        if is_wrong && value.abs() >= 99.0 && readings.codes.len() < MOST_CODES && is_new() {
            readings.codes.push((value, score));
        }
        if score <= REACH && self.value.is_none() && readings.recent.back() != Some(&value) {
            if readings.recent.len() == READINGS {
                readings.recent.pop_front();
            }
            readings.recent.push_back(value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_readings() {
        let codes = [0.0, -1.0, -200.0, -9999.0, 7999.0, 99.9, -999.9, 9.99, 255.0, 65535.0, -32768.0, 9.97e36];
        assert_eq!(codes.into_iter().find(|&code| !looks_like_code(code)), None);
        let readings = [0.5, 19.0, 29.9, 19.99, 100.0, 120.0, 9998.0, 256.5, 1e20];
        assert_eq!(readings.into_iter().find(|&reading| looks_like_code(reading)), None);
    }
}
