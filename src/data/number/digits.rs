//! How many digits a decimal value has.

use super::decimal::Decimal;
use super::round;

/// The digits of a finite float's decimal value, without the zeros at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DigitCount {
    /// Those after the point.
    pub decimals: i32,
    pub significant: i32,
    /// The power of ten of the first: 2 for 250, and −1 for 0.5.
    pub magnitude: i32,
}

impl DigitCount {
    pub fn of(x: f64) -> Self {
        let Decimal { digits, exponent } = Decimal::of(x).trimmed();
        let significant = digits.checked_ilog10().unwrap_or(0) as i32 + 1;
        Self { decimals: (-exponent).max(0), significant, magnitude: exponent + significant - 1 }
    }
}

/// A sum has no digits below the fifteenth of its larger term. Those of 1000.3 − 1000 would be binary residue.
pub fn without_residue(sum: f64, term: f64) -> f64 {
    if sum.abs() < term.abs() && term.is_finite() { round(sum, 14 - DigitCount::of(term).magnitude) } else { sum }
}
