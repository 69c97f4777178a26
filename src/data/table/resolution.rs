//! How fine a column's numbers are. A drawn or computed value with more digits would show that it was changed.

use crate::data::number::{self, DigitCount};

/// A cell that is finer than its column passes its digits on to the value that replaces it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// Only the type rounds: the schema says so, or the numbers use every digit.
    Unlimited,
    /// There is no sample, so only the replaced cell tells.
    OfCell,
    /// For times, those of a second.
    Decimals(u8),
    /// As `%g` and 32-bit floats give.
    Significant(u8),
}

/// A number of the sample, and the decimals that it is written with unless it has an exponent.
#[derive(Clone, Copy)]
pub(super) struct Sampled {
    pub value: f64,
    pub written_decimals: Option<usize>,
}

/// In fewer cells, a pattern may well be chance.
pub(super) const ENOUGH_CELLS: usize = 20;
pub(super) const ENOUGH_VALUES: usize = 10;
const ALL_DIGITS: i32 = 15;

impl Resolution {
    /// The digits that nine numbers in ten do not exceed, so that a few computed ones among readings do not count.
    pub(super) fn of(mut sample: Vec<Sampled>) -> Self {
        if sample.is_empty() {
            return Self::OfCell;
        }
        sample.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        let is_varied = sample.chunk_by(|a, b| a.value == b.value).count() >= ENOUGH_VALUES;
        leave_out_majority(&mut sample);

        let counts: Vec<DigitCount> = sample.iter().map(|number| DigitCount::of(number.value)).collect();
        // A place that holds a zero in many different values is padding.
        let decimals = sample.iter().zip(&counts).map(|(number, count)| match number.written_decimals {
            Some(written) if !is_varied => written.min(u8::MAX.into()) as i32,
            _ => count.decimals,
        });
        let (decimals, with_those_decimals) = usual(decimals.collect());
        let (significant, with_those_digits) = usual(counts.iter().map(|count| count.significant).collect());
        let point_floats = sample.len() >= ENOUGH_CELLS && with_those_digits > with_those_decimals + sample.len() / 10;
        match () {
            _ if significant >= ALL_DIGITS => Self::Unlimited,
            _ if point_floats && significant >= 3 => Self::Significant(significant as u8),
            _ => u8::try_from(decimals).map_or(Self::Unlimited, Self::Decimals),
        }
    }

    /// The decimals of `value` in place of `cell`; nothing if it keeps all that it has.
    fn decimals(self, value: f64, cell: f64) -> Option<i32> {
        let own = cell.is_finite().then(|| DigitCount::of(cell));
        match self {
            Self::Unlimited => None,
            _ if !value.is_finite() => None,
            Self::OfCell => own.map(|own| own.decimals),
            Self::Decimals(usual) => Some(own.map_or(0, |own| own.decimals).max(usual.into())),
            Self::Significant(usual) => {
                let digits = own.map_or(0, |own| own.significant).max(usual.into());
                Some(digits - 1 - DigitCount::of(value).magnitude)
            }
        }
    }

    pub fn round(self, value: f64, cell: f64) -> f64 {
        self.decimals(value, cell).map_or(value, |decimals| number::round(value, decimals))
    }

    /// The least change of `value` that rounding keeps.
    pub fn step(self, value: f64, cell: f64) -> f64 {
        self.decimals(value, cell).map_or(0.0, |decimals| libm::pow(10.0, -f64::from(decimals)))
    }
}

/// The zeros of a dry month, or a logger's `-9999`, say nothing of the other values. The sample is sorted.
fn leave_out_majority(sample: &mut Vec<Sampled>) {
    let median = sample[sample.len() / 2].value;
    let count = sample.iter().filter(|number| number.value == median).count();
    if sample.len() >= ENOUGH_CELLS && (sample.len() / 2..sample.len()).contains(&count) {
        sample.retain(|number| number.value != median);
    }
}

/// The count of digits that nine in ten do not exceed, and how many have just that.
pub(super) fn usual(mut counts: Vec<i32>) -> (i32, usize) {
    let rank = (9 * counts.len()).div_ceil(10) - 1;
    let usual = *counts.select_nth_unstable(rank).1;
    (usual, counts.iter().filter(|&&count| count == usual).count())
}
