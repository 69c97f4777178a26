//! Stamps that count seconds, or parts of them, since 1970.

use super::spelling::{Fraction, Spelling};
use super::text::Cursor;
use crate::data::number;

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub name: &'static str,
    nanos: i128,
}

pub(super) const UNITS: [Unit; 4] = [
    Unit { name: "unix", nanos: 1_000_000_000 },
    Unit { name: "unix_ms", nanos: 1_000_000 },
    Unit { name: "unix_us", nanos: 1_000 },
    Unit { name: "unix_ns", nanos: 1 },
];

/// Counts are worked in millionths of their unit, which holds every fraction that matters.
const MILLION: i128 = 1_000_000;

impl Unit {
    pub fn scan(self, text: &[u8], spelling: &mut Spelling) -> Option<i64> {
        let (negative, unsigned) = number::split_sign(text);
        let mut cursor = Cursor::new(unsigned);
        let digits = cursor.take_while(u8::is_ascii_digit);
        let (millionths, fraction) = Fraction::scan(&mut cursor);
        spelling.fraction = Some(fraction);
        if !cursor.is_done() {
            spelling.fraction = Some(Fraction::NONE);
            return self.scan_scientific(text);
        }
        if !(1..=21).contains(&digits.len()) {
            return None;
        }
        let whole = digits.iter().fold(0, |n, digit| n * 10 + i128::from(digit - b'0'));
        let count = whole * MILLION + i128::from(millionths);
        let scaled = if negative { -count } else { count } * self.nanos;
        if self.nanos < 1_000_000_000 {
            let nanos = (scaled.rem_euclid(1000 * MILLION) / MILLION) as u16;
            spelling.fraction = Some(Fraction { nanos, ..fraction });
        }
        scaled.div_euclid(1000 * MILLION).try_into().ok()
    }

    /// Tools that hold stamps as floats write `1.7e9`.
    #[cold]
    fn scan_scientific(self, text: &[u8]) -> Option<i64> {
        number::to_int(number::parse(text)? * self.nanos as f64 / 1000.0)
    }

    /// The microseconds in the last digit of a count with so many decimals.
    pub fn step(self, decimals: u8) -> i64 {
        (self.nanos / 1000 / 10_i128.pow(decimals.min(6).into())).max(1) as i64
    }

    pub fn write(self, instant: i64, spelling: &Spelling, out: &mut Vec<u8>) {
        let mut fraction = spelling.fraction.unwrap_or(Fraction::NONE);
        // Millionths of a finer unit than the second hold the nanoseconds themselves.
        let nanos = if self.nanos < 1_000_000_000 { std::mem::take(&mut fraction.nanos) } else { 0 };
        let exact = (i128::from(instant) * 1000 + i128::from(nanos)) * MILLION / self.nanos;
        let count = exact - exact.rem_euclid(10i128.pow(6u32.saturating_sub(fraction.digits.into())));
        if count < 0 {
            out.push(b'-');
        }
        out.extend_from_slice(itoa::Buffer::new().format(count.abs() / MILLION).as_bytes());
        fraction.write((count.abs() % MILLION) as u32, out);
    }
}
