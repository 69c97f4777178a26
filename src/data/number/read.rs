//! Text to float.

use super::EXACT_TENS;

/// The float nearest to a finite number written with a point and perhaps an exponent.
#[inline]
pub fn parse(text: &[u8]) -> Option<f64> {
    parse_short(text, b'.').or_else(|| parse_any(text))
}

fn parse_any(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|x: &f64| x.is_finite())
}

/// Reads only what most cells hold: a sign, then at most 15 bytes of digits and one decimal `mark`.
#[inline]
pub fn parse_short(text: &[u8], mark: u8) -> Option<f64> {
    let (negative, text) = split_sign(text);
    if text.is_empty() || text.len() > 15 {
        return None;
    }
    let mut digits = 0;
    let mut places = None;
    for (i, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() {
            digits = digits * 10 + i64::from(byte - b'0');
        } else if byte == mark && places.is_none() && text.len() > 1 {
            places = Some(text.len() - 1 - i);
        } else {
            return None;
        }
    }
    let magnitude = digits as f64 / EXACT_TENS[places.unwrap_or(0)];
    Some(if negative { -magnitude } else { magnitude })
}

/// Whether a number is negative, and what follows its sign.
#[inline]
pub fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}
