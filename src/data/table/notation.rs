//! Decimal and thousands marks.

use crate::data::number::{self, Exact, LARGEST_EXACT, split_sign};

const THOUSANDS_MARKS: [&str; 7] = [",", ".", "'", " ", "\u{a0}", "\u{202f}", "’"];
/// As Nordic locales write it.
pub const LONG_MINUS: &[u8] = "\u{2212}".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Notation {
    pub decimal: u8,
    pub thousands: Option<&'static str>,
    pub has_long_minus: bool,
    /// Whether the scenario declares the decimal mark.
    pub is_declared: bool,
}

impl Notation {
    pub const PLAIN: Self = Self { decimal: b'.', thousands: None, has_long_minus: false, is_declared: false };

    /// Whether a number takes more than a swap of its decimal mark.
    #[inline]
    pub fn has_extra_marks(self) -> bool {
        self.thousands.is_some() || self.has_long_minus
    }

    #[inline]
    pub fn read_float(self, cell: &[u8]) -> Option<f64> {
        number::parse_short(cell, self.decimal).or_else(|| self.read_any_float(cell))
    }

    fn read_any_float(self, cell: &[u8]) -> Option<f64> {
        let plain = if self.decimal == b'.' { number::parse(cell) } else { None };
        plain.or_else(|| self.numeral(cell)?.to_float())
    }

    #[inline]
    pub fn read_int(self, cell: &[u8]) -> Option<i64> {
        short_int(cell).or_else(|| self.read_any_int(cell))
    }

    fn read_any_int(self, cell: &[u8]) -> Option<i64> {
        self.numeral(cell)?.to_int()
    }

    /// Thousands marks that the sample lacked need a decimal mark, in the cell or declared: `1,234` could be either.
    fn numeral(self, cell: &[u8]) -> Option<Numeral<'_>> {
        Numeral::split(cell, self.decimal).filter(|found| {
            found.thousands.is_none()
                || found.thousands == self.thousands
                || found.fraction.is_some()
                || self.is_declared
        })
    }

    /// Puts the marks into the plain number that fills `out` from `start`.
    #[inline]
    pub fn restyle(self, out: &mut Vec<u8>, start: usize) {
        if self.decimal == b'.' && !self.has_extra_marks() {
            return;
        }
        let first = start + usize::from(out.get(start) == Some(&b'-'));
        let mut end = first + out[first..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        if let Some(point @ b'.') = out.get_mut(end) {
            *point = self.decimal;
        }
        while let Some(mark) = self.thousands.filter(|_| end > first + 3) {
            end -= 3;
            out.splice(end..end, mark.bytes());
        }
        if self.has_long_minus && first > start {
            out.splice(start..first, LONG_MINUS.iter().copied());
        }
    }
}

/// At most 18 digits, which cannot overflow.
#[inline]
fn short_int(cell: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(cell);
    if digits.is_empty() || digits.len() > 18 {
        return None;
    }
    let magnitude =
        digits.iter().try_fold(0, |n, byte| byte.is_ascii_digit().then(|| n * 10 + i64::from(byte - b'0')))?;
    Some(if negative { -magnitude } else { magnitude })
}

/// A number, and how it is written.
pub struct Spelled {
    pub value: f64,
    /// None if it has an exponent.
    pub decimals: Option<usize>,
    /// Whether a float would spoil it.
    pub is_code: bool,
}

impl Spelled {
    pub fn read(cell: &[u8], decimal: u8) -> Option<Self> {
        let numeral = Numeral::split(cell, decimal)?;
        Some(Self {
            value: number::parse_short(cell, decimal).or_else(|| numeral.to_float())?,
            decimals: numeral.decimals(),
            is_code: numeral.is_code(),
        })
    }
}

/// A well-formed number in its parts.
pub(super) struct Numeral<'a> {
    negative: bool,
    /// With its thousands marks.
    whole: &'a [u8],
    pub thousands: Option<&'static str>,
    pub fraction: Option<&'a [u8]>,
    /// With its `e`, or empty.
    pub exponent: &'a [u8],
}

impl<'a> Numeral<'a> {
    #[inline]
    pub fn split(cell: &'a [u8], decimal: u8) -> Option<Self> {
        let (negative, unsigned) = cell.strip_prefix(LONG_MINUS).map_or_else(|| split_sign(cell), |rest| (true, rest));
        let (lead, mut rest) = split_digits(unsigned);
        let may_group = matches!(lead, [b'1'..=b'9', ..]) && lead.len() <= 3 && rest.len() > 3 && rest[0] != decimal;
        let thousands = THOUSANDS_MARKS.into_iter().find(|mark| may_group && rest.starts_with(mark.as_bytes()));
        while let Some(after_mark) = thousands.and_then(|mark| rest.strip_prefix(mark.as_bytes())) {
            rest = Some(split_digits(after_mark)).filter(|(group, _)| group.len() == 3)?.1;
        }
        let whole = &unsigned[..unsigned.len() - rest.len()];
        let (fraction, exponent) = match rest.strip_prefix(&[decimal]).map(split_digits) {
            Some((fraction, exponent)) => (Some(fraction), exponent),
            None => (None, rest),
        };
        let ends_well = match exponent {
            [] => true,
            [b'e' | b'E', power @ ..] => matches!(split_digits(split_sign(power).1), ([_, ..], [])),
            _ => false,
        };
        let has_digits = !whole.is_empty() || fraction.is_some_and(|digits| !digits.is_empty());
        let numeral = Self { negative, whole, thousands, fraction, exponent };
        (ends_well && has_digits).then_some(numeral)
    }

    /// Nothing if it has an exponent.
    pub fn decimals(&self) -> Option<usize> {
        self.exponent.is_empty().then(|| self.fraction.map_or(0, <[u8]>::len))
    }

    /// Whether a float would spoil it, as it would `00691` or a long serial number.
    pub fn is_code(&self) -> bool {
        let is_long = self.whole.len() > 15 && self.magnitude().is_none_or(|n| n as u64 > LARGEST_EXACT);
        self.is_padded() || (is_long && self.is_whole())
    }

    /// Whether it is a code with zeros in front.
    pub fn is_padded(&self) -> bool {
        self.is_whole() && !self.negative && matches!(self.whole, [b'0', _, _, ..])
    }

    fn is_whole(&self) -> bool {
        self.fraction.is_none() && self.exponent.is_empty()
    }

    /// The length of its whole part, if zeros fill that.
    pub fn padded_width(&self) -> Option<usize> {
        matches!(self.whole, [b'0', _, ..]).then_some(self.whole.len())
    }

    /// Whether it has just the zeros that fill it to so many digits before and after the mark.
    pub fn is_filled_to(&self, width: usize, decimals: usize) -> bool {
        let is_filled = |digits: &[u8], outer: Option<&u8>, least: usize| {
            digits.len() == least || (digits.len() > least && outer != Some(&b'0'))
        };
        let fraction = self.fraction.unwrap_or_default();
        self.exponent.is_empty()
            && is_filled(self.whole, self.whole.first(), width)
            && is_filled(fraction, fraction.last(), decimals)
    }

    pub fn to_exact(&self) -> Option<Exact> {
        let fraction = self.fraction.unwrap_or_default();
        let power = self.exponent.get(1..).map_or(Some(0), |power| str::from_utf8(power).ok()?.parse::<i16>().ok())?;
        let digits = self.whole_digits().chain(fraction.iter().copied());
        Exact::of_digits(self.negative, digits, i32::from(power) - fraction.len() as i32)
    }

    /// Whether it is within a float's range, which the hash `12e4567` is not.
    pub fn is_finite(&self) -> bool {
        (self.exponent.is_empty() && self.whole.len() < 300) || self.to_float().is_some()
    }

    pub fn whole_digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().copied().filter(u8::is_ascii_digit)
    }

    fn magnitude(&self) -> Option<i64> {
        self.whole_digits().try_fold(0i64, |n, digit| n.checked_mul(10)?.checked_add((digit - b'0').into()))
    }

    pub fn to_float(&self) -> Option<f64> {
        let fraction = self.fraction.unwrap_or_default();
        let length = self.whole.len() + 1 + fraction.len() + self.exponent.len();
        let (mut short, mut long) = ([0; 64], Vec::new());
        let buffer = short.get_mut(..length).unwrap_or_else(|| {
            long.resize(length, 0);
            &mut long
        });
        let plain = self.whole_digits().chain([b'.']).chain(fraction.iter().chain(self.exponent).copied());
        let length = buffer.iter_mut().zip(plain).map(|(slot, byte)| *slot = byte).count();
        number::parse(&buffer[..length]).map(|x| if self.negative { -x } else { x })
    }

    fn to_int(&self) -> Option<i64> {
        if !self.exponent.is_empty() {
            let x = self.to_float().filter(|x| x.abs() <= LARGEST_EXACT as f64)?;
            return (x as i64 as f64 == x).then_some(x as i64);
        }
        let is_whole = self.fraction.unwrap_or_default().iter().all(|&digit| digit == b'0');
        self.magnitude().filter(|_| is_whole).map(|n| if self.negative { -n } else { n })
    }
}

#[inline]
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}
