//! Rounding of decimal values. A result is never minus zero, and is NaN if it is not finite.

use super::EXACT_TENS;
use super::decimal::{Decimal, DigitCount, nearest_float};

/// Rounds half away from zero, to `digits` places after the point.
#[inline]
pub fn round(x: f64, digits: i32) -> f64 {
    if x.is_finite() { signed(rounded(x, digits).to_float(), x) } else { f64::NAN }
}

/// The magnitude of a finite float, rounded to so many places.
#[inline(always)]
pub(super) fn rounded(x: f64, places: i32) -> Decimal {
    if let Some(power) = EXACT_TENS.get(places as usize) {
        let scaled = x.abs() * power;
        let whole = scaled as i64;
        let past_half = scaled - whole as f64 - 0.5;
        // The decimal value is within 1e-14 of the float, so away from a tie both round alike.
        if scaled < 1e13 && past_half.abs() > scaled * 1e-14 {
            return Decimal { digits: whole as u64 + u64::from(past_half > 0.0), exponent: -places };
        }
    }
    rounded_exactly(x, places)
}

#[inline(never)]
fn rounded_exactly(x: f64, places: i32) -> Decimal {
    Decimal::of(x).rounded(places)
}

/// Rounds toward zero, to `digits` places after the point.
#[inline]
pub fn truncate(x: f64, digits: i32) -> f64 {
    if x.is_finite() { signed(Decimal::of(x).truncated(digits).to_float(), x) } else { f64::NAN }
}

/// Rounds down to a multiple of `step`, which has to be positive.
pub fn quantize(x: f64, step: f64) -> f64 {
    if !(x.is_finite() && step.is_finite() && step > 0.0) {
        return f64::NAN;
    }
    let (value, step) = (Decimal::of(x).trimmed(), Decimal::of(step).trimmed());
    let exponent = value.exponent.min(step.exponent);
    let aligned = |n: Decimal| 10u128.checked_pow(n.exponent.abs_diff(exponent))?.checked_mul(n.digits.into());
    let magnitude = match (aligned(value), aligned(step)) {
        (Some(value), Some(step)) => {
            let excess = value % step;
            let outward = if x < 0.0 && excess > 0 { step } else { 0 };
            nearest_float((value - excess).saturating_add(outward), exponent)
        }
        // The step is too fine to move the value.
        (None, _) => value.to_float(),
        // The value is less than one step from zero.
        (_, None) if x < 0.0 => step.to_float(),
        (_, None) => 0.0,
    };
    signed(magnitude, x)
}

/// The nearest int, if there is one. The least `i64` is null, so it is never the result.
#[inline]
pub fn to_int(x: f64) -> Option<i64> {
    if x.abs() < 1e15 {
        let magnitude = rounded(x, 0).to_float() as i64;
        Some(if x < 0.0 { -magnitude } else { magnitude })
    } else {
        // An int has more than 15 digits, and keeps them.
        (x.abs() < -(i64::MIN as f64)).then(|| libm::round(x) as i64)
    }
}

/// A sum has no digits below the fifteenth of its larger term. Those of 1000.3 − 1000 would be binary residue.
pub fn without_residue(sum: f64, term: f64) -> f64 {
    if sum.abs() < term.abs() && term.is_finite() { round(sum, 14 - DigitCount::of(term).magnitude) } else { sum }
}

#[inline]
fn signed(magnitude: f64, sign: f64) -> f64 {
    // Adding zero turns minus zero into zero.
    if magnitude.is_finite() { magnitude.copysign(sign) + 0.0 } else { f64::NAN }
}
