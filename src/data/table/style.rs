//! How a column writes the digits of its numbers, apart from the marks between them.

use std::io::Write;

use super::notation::Numeral;
use crate::data::number::{self, DigitCount};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Style {
    /// Zeros fill a number up to so many decimals: 2 for `12.50`, 1 for `250.0` beside `0.25`, and 0 for neither.
    /// Nothing if no sample has shown it.
    pub padding: Option<u8>,
    pub exponent: Option<Exponent>,
    /// Whether numbers have the 16 or 17 digits that identify a float.
    pub has_all_digits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Exponent {
    letter: char,
    has_plus: bool,
    least_digits: u8,
    /// Otherwise only numbers below [`SMALL`] have one.
    is_always: bool,
}

/// Where C, Python and R turn to an exponent.
const SMALL: f64 = 1e-4;

impl Style {
    /// From the different cells of a sample, so that one frequent `0` or `-9999` does not outvote the readings.
    pub fn of(numerals: &[(Numeral, f64)]) -> Self {
        let exponent = Exponent::of(numerals);
        let is_scientific = exponent.is_some_and(|exponent| exponent.is_always);
        let usual = numerals.iter().filter(|(numeral, _)| numeral.exponent.is_empty() != is_scientific);
        let fractions: Vec<&[u8]> = usual.map(|(numeral, _)| numeral.fraction.unwrap_or_default()).collect();
        let long = numerals.iter().filter(|&&(_, value)| !number::has_fifteen_digits(value)).count();
        Self { padding: padding(&fractions), exponent, has_all_digits: 2 * long > numerals.len() }
    }

    /// Whether a number is its digits and nothing else.
    pub fn is_plain(self) -> bool {
        self.exponent.is_none() && !self.has_all_digits
    }

    /// Writes a finite number with a decimal point.
    pub fn write(self, x: f64, padding: u8, out: &mut Vec<u8>) {
        let start = out.len();
        match self.exponent {
            Some(exponent) if exponent.is_always => return exponent.write(x, padding, self.has_all_digits, out),
            Some(exponent) if x != 0.0 && x.abs() < SMALL => return exponent.write(x, 0, self.has_all_digits, out),
            _ if self.has_all_digits => number::write_float(x, out),
            _ => number::write_shortest(x, out),
        }
        pad(out, start, padding);
    }
}

/// The count of decimals that the most cells are filled up to, less those that are shorter or filled up further.
fn padding(fractions: &[&[u8]]) -> Option<u8> {
    const MOST: usize = 30;
    let (mut all, mut padded) = ([0_isize; MOST + 1], [0_isize; MOST + 1]);
    for fraction in fractions.iter().filter(|fraction| fraction.len() <= MOST) {
        all[fraction.len()] += 1;
        padded[fraction.len()] += isize::from(fraction.ends_with(b"0"));
    }
    let support =
        |decimals: usize| padded[decimals] - all[..decimals].iter().chain(&padded[decimals + 1..]).sum::<isize>();
    let best = (1..=MOST).filter(|&decimals| support(decimals) > 0).max_by_key(|&decimals| support(decimals));
    // Cells of one length, none of which ends in a zero, fit either way of writing.
    let drops_zeros = all[0] > 0 || all.iter().filter(|&&count| count > 0).count() > 1;
    best.map(|decimals| decimals as u8).or(drops_zeros.then_some(0))
}

/// Fills up the plain number that `out` holds from `start`.
pub(super) fn pad(out: &mut Vec<u8>, start: usize, decimals: u8) {
    let number = &out[start..];
    if decimals == 0 || number.contains(&b'e') {
        return;
    }
    let written = number.iter().rev().position(|&byte| byte == b'.');
    out.extend(written.is_none().then_some(b'.'));
    out.resize(out.len() + usize::from(decimals).saturating_sub(written.unwrap_or(0)), b'0');
}

impl Exponent {
    fn of(numerals: &[(Numeral, f64)]) -> Option<Self> {
        let written = || numerals.iter().filter(|(numeral, _)| !numeral.exponent.is_empty());
        let padded_digits = |(numeral, _): &(Numeral, f64)| {
            let (_, digits) = number::split_sign(&numeral.exponent[1..]);
            digits.starts_with(b"0").then_some(digits.len())
        };
        let letter = char::from(written().next()?.0.exponent[0]);
        let is_large = |(_, value): &&(Numeral, f64)| value.abs() >= SMALL;
        let (large, with_exponent) = (numerals.iter().filter(is_large).count(), written().filter(is_large).count());
        let is_always = with_exponent >= 3 && 2 * with_exponent > large;
        let has_small = written().any(|(_, value)| value.abs() < SMALL);
        (is_always || has_small).then(|| Self {
            letter,
            has_plus: written().any(|(numeral, _)| numeral.exponent.contains(&b'+')),
            least_digits: written().filter_map(padded_digits).min().unwrap_or(1).min(4) as u8,
            is_always,
        })
    }

    fn write(self, x: f64, padding: u8, has_all_digits: bool, out: &mut Vec<u8>) {
        // Adding zero turns minus zero into zero.
        let x = x + 0.0;
        let decimals = (DigitCount::of(x).significant as usize - 1).max(padding.into());
        let text = if has_all_digits && padding < 15 { format!("{x:e}") } else { format!("{x:.decimals$e}") };
        let (mantissa, power) = text.split_once('e').expect("scientific notation has an exponent");
        let (sign, power) = match power.strip_prefix('-') {
            Some(power) => ("-", power),
            None => (if self.has_plus { "+" } else { "" }, power),
        };
        let width = self.least_digits.into();
        write!(out, "{mantissa}{}{sign}{power:0>width$}", self.letter).expect("writing to memory cannot fail");
    }
}
