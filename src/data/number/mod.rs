//! Decimal arithmetic, and numbers as text.
//!
//! Digits come in and floats go out, or the reverse. Rounding goes by the decimal value.
//!
//! A float stands for its decimal value at 15 significant digits, the most that every float keeps.
//! So 2.675 is a tie although the nearest float is a little less, and 0.1 + 0.2 is 0.3.
//! Whole numbers have a sixteenth digit, as far as floats hold them all.

mod decimal;
mod exact;
mod narrow;
mod rank;
mod read;
mod round;
mod short;
#[cfg(test)]
mod tests;
mod vectors;
mod write;

pub use decimal::{DigitCount, same};
pub use exact::Exact;
pub use narrow::{of_half, of_single};
pub use rank::{Ranks, ordered};
pub use read::{parse, parse_short, split_sign};
pub use round::{quantize, round, to_int, truncate, without_residue};
pub use short::{Digits, Short, eight_digits, float_in_word, int_in_word};
pub use vectors::{has_avx512, widest};
pub use write::{at_fifteen_digits, has_fifteen_digits, write_fixed, write_float, write_shortest};

/// The powers of ten that a float holds exactly, so that one product or quotient is correctly rounded.
const EXACT_TENS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// The digits that every float keeps.
pub const FLOAT_DIGITS: u32 = 15;

/// Up to here a float holds every whole number.
pub const LARGEST_EXACT: u64 = 1 << 53;

/// A share of nothing has no value.
pub fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
