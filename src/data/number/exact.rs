//! Decimal numbers of up to 38 digits, for the cells that a float would round.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::decimal::nearest_float;

/// `digits` × 10^`exponent`, without zeros at the end of `digits`. Arithmetic gives nothing if it needs more digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exact {
    digits: i128,
    exponent: i32,
}

/// The most digits that an `i128` always holds.
const PRECISION: u32 = 38;

impl Exact {
    pub const ZERO: Self = Self { digits: 0, exponent: 0 };
    /// From here on, a whole number has more digits than every float keeps.
    pub const LONG: f64 = 1e15;

    fn new(mut digits: i128, mut exponent: i32) -> Self {
        if digits == 0 {
            return Self::ZERO;
        }
        // Dividing 128 bits is a call, and most numbers have far fewer.
        if let Ok(mut short) = i64::try_from(digits) {
            while short % 10 == 0 {
                (short, exponent) = (short / 10, exponent + 1);
            }
            return Self { digits: short.into(), exponent };
        }
        while digits % 10 == 0 {
            (digits, exponent) = (digits / 10, exponent + 1);
        }
        Self { digits, exponent }
    }

    /// From ASCII digits, the last of which counts 10^`exponent`.
    pub fn of_digits(is_negative: bool, text: impl Iterator<Item = u8>, exponent: i32) -> Option<Self> {
        let (mut digits, mut zeros) = (0_i128, 0);
        for digit in text {
            if digit == b'0' {
                zeros += u32::from(digits != 0);
            } else {
                digits = digits.checked_mul(10_i128.checked_pow(zeros + 1)?)?.checked_add((digit - b'0').into())?;
                zeros = 0;
            }
        }
        Some(Self::new(if is_negative { -digits } else { digits }, exponent.checked_add_unsigned(zeros)?))
    }

    /// The shortest decimal that reads as this float, if it is finite.
    pub fn of_float(x: f64) -> Option<Self> {
        // No two decimals of up to 15 digits read as the same float.
        let millionths = (x * 1e6 + 0.5_f64.copysign(x)) as i64;
        if millionths.unsigned_abs() < Self::LONG as u64 && millionths as f64 / 1e6 == x {
            return Some(Self::new(millionths.into(), -6));
        }
        let mut buffer = ryu::Buffer::new();
        let text = x.is_finite().then(|| buffer.format_finite(x))?;
        let (mantissa, power) = text.split_once('e').unwrap_or((text, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        Self::of_digits(x < 0.0, mantissa.bytes().filter(u8::is_ascii_digit), power.parse::<i32>().ok()? - decimals)
    }

    pub fn significant_digits(self) -> u32 {
        self.digits.unsigned_abs().checked_ilog10().map_or(0, |power| power + 1)
    }

    pub fn decimals(self) -> u32 {
        self.exponent.min(0).unsigned_abs()
    }

    pub fn to_float(self) -> f64 {
        nearest_float(self.digits.unsigned_abs(), self.exponent).copysign(self.digits as f64)
    }

    pub fn to_int(self) -> Option<i64> {
        self.count_of(0)?.try_into().ok()
    }

    /// How many times it holds 10^`exponent`, if that is a whole number.
    fn count_of(self, exponent: i32) -> Option<i128> {
        self.digits.checked_mul(10_i128.checked_pow(self.exponent.checked_sub(exponent)?.try_into().ok()?)?)
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        Some(Self::new(self.count_of(exponent)?.checked_add(other.count_of(exponent)?)?, exponent))
    }

    pub fn times(self, factor: i64) -> Option<Self> {
        Some(Self::new(self.digits.checked_mul(factor.into())?, self.exponent))
    }

    /// The quotient by a positive number, rounded half away from zero to so many places after the point.
    pub fn divided(self, divisor: i64, places: i32) -> Option<Self> {
        let exponent = self.exponent.min(-places);
        let dividend = self.count_of(exponent)?;
        let divisor = Self { digits: divisor.into(), exponent: -places }.count_of(exponent)?;
        let (quotient, rest) = (dividend / divisor, (dividend % divisor).abs());
        Some(Self::new(quotient + if rest >= divisor - rest { dividend.signum() } else { 0 }, -places))
    }

    /// The quotient by a positive number, if its digits come to an end.
    pub fn divided_evenly(self, divisor: i64) -> Option<Self> {
        // Each place after the point takes a two and a five out of the divisor, and nothing takes its other factors.
        let fives = std::iter::successors(Some(divisor), |rest| (rest % 5 == 0).then_some(rest / 5)).count() as u32 - 1;
        let places = divisor.trailing_zeros().max(fives).min(PRECISION.saturating_sub(self.significant_digits()));
        let exponent = self.exponent - places as i32;
        let (dividend, divisor) = (self.count_of(exponent)?, i128::from(divisor));
        (dividend % divisor == 0).then(|| Self::new(dividend / divisor, exponent))
    }
}

impl From<i64> for Exact {
    fn from(whole: i64) -> Self {
        Self::new(whole.into(), 0)
    }
}

impl Ord for Exact {
    fn cmp(&self, other: &Self) -> Ordering {
        let exponent = self.exponent.min(other.exponent);
        match (self.count_of(exponent), other.count_of(exponent)) {
            _ if self.digits == 0 || other.digits == 0 => self.digits.cmp(&other.digits),
            (Some(own), Some(others)) => own.cmp(&others),
            // The one that overflows is the further from zero.
            (None, _) => self.digits.cmp(&0),
            (_, None) => 0.cmp(&other.digits),
        }
    }
}

impl PartialOrd for Exact {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// With a point, and with an exponent only in place of very many zeros.
impl fmt::Display for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.digits < 0 { "-" } else { "" }, self.digits.unsigned_abs());
        let places = self.exponent.unsigned_abs() as usize;
        if places > 2 * PRECISION as usize {
            return write!(f, "{sign}{digits}e{}", self.exponent);
        }
        if self.exponent >= 0 {
            return write!(f, "{sign}{digits}{:0<places$}", "");
        }
        let padded = format!("{digits:0>width$}", width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        write!(f, "{sign}{whole}.{fraction}")
    }
}
