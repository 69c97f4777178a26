//! Float to text. `ryu` and its kin print the digits that identify a float, up to 17; we need its decimal value.
//!
//! Minus zero is written as zero. What is not finite is null, and writes nothing.

use std::io::Write;

use super::Short;
use super::decimal::Decimal;
use super::round::{round, rounded};

/// Writes the decimal value in the fewest digits: plain from 1e-7 up to 1e21, with an exponent beyond.
pub fn write_shortest(x: f64, out: &mut Vec<u8>) {
    if !x.is_finite() {
        return;
    }
    let value = Decimal::of(x).trimmed();
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value.digits).as_bytes();
    let leading_place = value.exponent + digits.len() as i32 - 1;
    if x < 0.0 {
        out.push(b'-');
    }
    if (-7..21).contains(&leading_place) {
        write_plain(digits, value.exponent, out);
    } else {
        write_plain(digits, value.exponent - leading_place, out);
        out.push(b'e');
        out.extend_from_slice(buffer.format(leading_place).as_bytes());
    }
}

/// The float that [`write_shortest`] of a finite one reads as.
#[inline]
pub fn at_fifteen_digits(x: f64) -> f64 {
    Decimal::of(x).trimmed().to_float().copysign(x) + 0.0
}

/// Whether its decimal value identifies a finite float.
pub fn has_fifteen_digits(x: f64) -> bool {
    at_fifteen_digits(x) == x
}

/// Like [`write_shortest`] if 15 digits identify the float, and otherwise with all that do. Infinities are written too.
pub fn write_float(x: f64, out: &mut Vec<u8>) {
    // Most readings have few digits, which are quick to find.
    if round(x, 4) == x && Short::fixed(4, b'.').padded_to(0).append(x, out).is_some() {
        return;
    }
    if x.is_finite() && has_fifteen_digits(x) {
        return write_shortest(x, out);
    }
    let written = if (1e-7..1e21).contains(&x.abs()) { write!(out, "{x}") } else { write!(out, "{x:e}") };
    written.expect("writing to memory cannot fail");
}

/// Writes the decimal value, rounded half away from zero, with exactly so many decimals.
pub fn write_fixed(x: f64, decimals: u8, out: &mut Vec<u8>) {
    if !x.is_finite() {
        return;
    }
    let value = rounded(x, decimals.into());
    if x < 0.0 && value.digits != 0 {
        out.push(b'-');
    }
    write_plain(itoa::Buffer::new().format(value.digits).as_bytes(), value.exponent, out);
    if decimals > 0 && value.exponent >= 0 {
        out.push(b'.');
    }
    write_zeros(i32::from(decimals) + value.exponent.min(0), out);
}

#[inline]
fn write_plain(digits: &[u8], exponent: i32, out: &mut Vec<u8>) {
    let before_point = digits.len() as i32 + exponent;
    if exponent >= 0 {
        out.extend_from_slice(digits);
        write_zeros(exponent, out);
    } else if before_point > 0 {
        let (whole, fraction) = digits.split_at(before_point as usize);
        out.extend_from_slice(whole);
        out.push(b'.');
        out.extend_from_slice(fraction);
    } else {
        out.extend_from_slice(b"0.");
        write_zeros(-before_point, out);
        out.extend_from_slice(digits);
    }
}

#[inline]
fn write_zeros(count: i32, out: &mut Vec<u8>) {
    if count > 0 {
        out.resize(out.len() + count as usize, b'0');
    }
}
