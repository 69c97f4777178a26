//! What a cell seems to hold, before the types of the columns are known.

use crate::data::table::{InputSettings, USUAL_NULLS, looks_typed};

/// No number or time is longer.
const LONGEST_VALUE: usize = 64;
/// What loggers write in place of a reading.
const FAILURES: [&str; 10] =
    ["err", "error", "fail", "failed", "fault", "invalid", "missing", "n.d.", "off", "offline"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Empty,
    /// A marker such as `NA`.
    Null,
    Number,
    /// A date, a time of day or both.
    Time,
    /// Text that may well stand among numbers, such as `<0.5`, `inf` or `ERR`.
    Odd,
    Word,
}

impl Kind {
    pub fn of(cell: &[u8], settings: &InputSettings) -> Self {
        let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
        let has_digit = || cell.iter().any(u8::is_ascii_digit);
        match cell {
            [] => Self::Empty,
            _ if cell.len() > LONGEST_VALUE => Self::Word,
            _ if is_number(cell, settings.decimal) => Self::Number,
            _ if has_digit() && (is_clock(cell) || looks_typed(cell)) => Self::of_typed(cell),
            _ if USUAL_NULLS.into_iter().chain(settings.nulls.iter().flatten().map(String::as_str)).any(is) => {
                Self::Null
            }
            _ if FAILURES.into_iter().any(is) || fast_float2::parse::<f64, _>(cell).is_ok() => Self::Odd,
            _ if has_digit() && !has_letter(cell) && !cell.starts_with(b"[") => Self::Odd,
            _ => Self::Word,
        }
    }

    /// For a cell that is a time, or a number with marks between its thousands.
    fn of_typed(cell: &[u8]) -> Self {
        let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
        let has_time_sign = unsigned.iter().any(|byte| b"-/:".contains(byte)) || has_letter(cell);
        let is_dotted_date = cell.split(|&byte| byte == b'.').nth(1).is_some_and(|month| month.len() < 3)
            && memchr::memchr_iter(b'.', cell).count() > 1;
        if has_time_sign || is_dotted_date { Self::Time } else { Self::Number }
    }

    pub fn is_typed(self) -> bool {
        matches!(self, Self::Number | Self::Time)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Odd | Self::Word)
    }
}

/// The value of a number without marks between its thousands, whichever its decimal mark.
pub fn number(cell: &[u8]) -> Option<f64> {
    let value = match memchr::memchr(b',', cell) {
        Some(comma) => fast_float2::parse([&cell[..comma], b".", &cell[comma + 1..]].concat()),
        None => fast_float2::parse(cell),
    };
    value.ok().filter(|value: &f64| value.is_finite())
}

fn is_number(cell: &[u8], decimal: Option<u8>) -> bool {
    (decimal != Some(b'.') || !cell.contains(&b',')) && number(cell).is_some()
}

/// Such as `9:05` or `10:00:30.5`.
fn is_clock(cell: &[u8]) -> bool {
    matches!(cell, [b'0'..=b'9', b':', ..] | [b'0'..=b'9', b'0'..=b'9', b':', ..])
        && cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.'))
}

/// Such as a link, a mail address or `10.0.0.1`, which are values and no names.
pub fn is_address(cell: &[u8]) -> bool {
    let is_dotted = memchr::memchr_iter(b'.', cell).nth(1).is_some() && cell[0].is_ascii_digit() && !has_letter(cell);
    let is_mail = cell.contains(&b'@') && cell.contains(&b'.') && !cell.contains(&b' ');
    is_dotted || is_mail || cell.starts_with(b"http://") || cell.starts_with(b"https://")
}

pub fn has_letter(cell: &[u8]) -> bool {
    cell.utf8_chunks().any(|chunk| chunk.valid().contains(char::is_alphabetic))
}
