//! The decimal value of a float, and the way back.

use std::io::Write;

use super::{EXACT_TENS, FLOAT_DIGITS, LARGEST_EXACT};

const PRECISION: i32 = FLOAT_DIGITS as i32;
const TENS: [u64; 17] = powers(10);
const FIVES: [u64; 28] = powers(5);

const fn powers<const N: usize>(base: u64) -> [u64; N] {
    let mut table = [1; N];
    let mut i = 1;
    while i < N {
        table[i] = table[i - 1] * base;
        i += 1;
    }
    table
}

/// The magnitude `digits` × 10^`exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Decimal {
    pub digits: u64,
    pub exponent: i32,
}

impl Decimal {
    const ZERO: Self = Self { digits: 0, exponent: 0 };
    /// The greatest float would round up to a number that no float holds, so it rounds down to this.
    const GREATEST: Self = Self { digits: 179_769_313_486_231, exponent: 294 };

    /// The magnitude of a finite float, with exactly 15 digits unless it is zero or a whole number of 16.
    #[inline]
    pub fn of(x: f64) -> Self {
        let x = x.abs();
        if (1e-12..1e14).contains(&x) {
            Self::by_integers(x)
        } else if x == 0.0 {
            Self::ZERO
        } else if (EXACT_TENS[FLOAT_DIGITS as usize]..=LARGEST_EXACT as f64).contains(&x) {
            Self { digits: libm::round(x) as u64, exponent: 0 }
        } else {
            Self::by_formatting(x)
        }
    }

    /// Multiplies by a power of ten without error: the fives in 128 bits, and the twos by a shift.
    #[inline]
    fn by_integers(x: f64) -> Self {
        let mantissa = (x.to_bits() & ((1 << 52) - 1)) | (1 << 52);
        let twos = (x.to_bits() >> 52) as i32 - 1023;
        let scaled = |tens: i32| {
            let product = u128::from(mantissa) * u128::from(FIVES[tens as usize]);
            let shift = 52 - twos - tens;
            let odd = (product >> shift) & 1;
            // Ties go to the even digit, as they do in the standard library's formatting.
            let digits = (product + (1 << (shift - 1)) - 1 + odd) >> shift;
            Self { digits: digits as u64, exponent: -tens }
        };
        // 1233 / 4096 is log10(2). The estimate of the leading digit's place is right or one too low.
        let tens = PRECISION - 1 - ((twos * 1233) >> 12);
        let first = scaled(tens);
        if first.digits < TENS[PRECISION as usize] { first } else { scaled(tens - 1) }
    }

    #[cold]
    fn by_formatting(x: f64) -> Self {
        if x >= 1.797_693_134_862_31e308 {
            return Self::GREATEST;
        }
        let mut buffer = [0; 48];
        let text = print(&mut buffer, format_args!("{x:.14e}"));
        let (mantissa, exponent) = text.split_once('e').expect("scientific notation has an exponent");
        Self {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).fold(0, |n, digit| n * 10 + u64::from(digit - b'0')),
            exponent: exponent.parse::<i32>().expect("an exponent is a number") - (PRECISION - 1),
        }
    }

    /// The same value without trailing zeros.
    #[inline]
    pub fn trimmed(mut self) -> Self {
        if self.digits == 0 {
            return Self::ZERO;
        }
        for zeros in [8, 4, 2, 1] {
            if self.digits.is_multiple_of(TENS[zeros]) {
                self.digits /= TENS[zeros];
                self.exponent += zeros as i32;
            }
        }
        self
    }

    /// Rounded half up to so many places after the point.
    #[inline]
    pub fn rounded(self, places: i32) -> Self {
        self.cut(places, |unit| unit / 2)
    }

    #[inline]
    pub fn truncated(self, places: i32) -> Self {
        self.cut(places, |_| 0)
    }

    #[inline]
    fn cut(self, places: i32, bias: impl Fn(u64) -> u64) -> Self {
        let dropped = -i64::from(places) - i64::from(self.exponent);
        if dropped <= 0 {
            return self;
        }
        match TENS.get(dropped as usize).map(|&unit| (self.digits + bias(unit)) / unit) {
            None | Some(0) => Self::ZERO,
            Some(digits) => Self { digits, exponent: -places },
        }
    }

    #[inline]
    pub fn to_float(self) -> f64 {
        nearest_float(self.digits.into(), self.exponent)
    }
}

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

/// The float nearest to `digits` × 10^`exponent`, which may be infinite.
#[inline]
pub(super) fn nearest_float(digits: u128, exponent: i32) -> f64 {
    match EXACT_TENS.get(exponent.unsigned_abs() as usize) {
        Some(power) if digits <= LARGEST_EXACT.into() => {
            let digits = digits as i64 as f64;
            if exponent < 0 { digits / power } else { digits * power }
        }
        _ => nearest_by_parsing(digits, exponent),
    }
}

#[cold]
fn nearest_by_parsing(digits: u128, exponent: i32) -> f64 {
    fast_float2::parse(print(&mut [0; 48], format_args!("{digits}e{exponent}"))).expect("digits make a number")
}

fn print<'a>(buffer: &'a mut [u8; 48], number: std::fmt::Arguments) -> &'a str {
    let mut free = &mut buffer[..];
    free.write_fmt(number).expect("the buffer holds 39 digits and an exponent");
    let unused = free.len();
    str::from_utf8(&buffer[..buffer.len() - unused]).expect("a number is ASCII")
}

/// Whether two floats have the same decimal value. Two NaNs do.
#[inline]
pub fn same(a: f64, b: f64) -> bool {
    if a == b {
        return true;
    }
    if !a.is_finite() || !b.is_finite() {
        return a.is_nan() && b.is_nan();
    }
    // One unit in the fifteenth digit is at most 1e-14 of the value.
    (a - b).abs() <= a.abs() * 2e-14 && Decimal::of(a).trimmed() == Decimal::of(b).trimmed()
}
