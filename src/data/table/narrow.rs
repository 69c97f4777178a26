//! Types of a typed input that hold less than a word does.

use half::f16;

use super::Word;
use super::notation::Numeral;
use crate::data::number;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Narrow {
    /// The least and the greatest int.
    Within(Word, Word),
    /// Times in steps of so many microseconds.
    Steps(Word),
    Days,
    Half,
    Single,
    Decimal {
        digits: u8,
        scale: u8,
        largest: f64,
    },
}

impl Narrow {
    /// For decimals of so many digits, `scale` of them after the point.
    pub fn decimal(digits: u8, scale: u8) -> Self {
        let nines = digits.min(15);
        let largest = format!("{}e{}", "9".repeat(nines.into()), i32::from(digits - nines) - i32::from(scale));
        Self::Decimal { digits, scale, largest: number::parse(largest.as_bytes()).unwrap_or(0.0) }
    }

    /// Whether it is a type of decimals that holds each digit of this number.
    pub fn holds_digits(self, text: &[u8]) -> bool {
        let (Self::Decimal { digits, scale, .. }, Some(numeral)) = (self, Numeral::split(text, b'.')) else {
            return false;
        };
        let whole_digits = numeral.whole_digits().skip_while(|&digit| digit == b'0').count();
        whole_digits + usize::from(scale) <= digits.into() && numeral.decimals().is_some_and(|n| n <= scale.into())
    }

    /// The float that the type makes of `x`; nothing if that is beyond its range.
    #[inline]
    pub fn float(self, x: f64) -> Option<f64> {
        let held = match self {
            Self::Half => number::of_half(f16::from_f64(x)),
            Self::Single => number::of_single(x as f32),
            Self::Decimal { scale, largest, .. } => {
                Some(number::round(x, scale.into())).filter(|x| x.abs() <= largest)?
            }
            Self::Within(..) | Self::Steps(_) | Self::Days => x,
        };
        held.is_finite().then_some(held)
    }
}
