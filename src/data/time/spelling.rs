//! What a format leaves open about a stamp. Reading a stamp notes its choices, and writing repeats them.

use chrono::format::Pad;

use super::offset::Offset;
use super::region::Region;
use super::text::{Cursor, padded, value};

/// What is `None` has not been seen: `12/25` does not tell whether days and months are padded.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spelling {
    pub fraction: Option<Fraction>,
    pub offset: Option<Offset>,
    pub precision: Precision,

    // These concern ISO stamps.
    /// What stands between the date and the clock.
    pub separator: Option<u8>,
    pub space_before_offset: bool,
    /// As in `+01:00[Europe/Berlin]`.
    pub bracketed: Option<Region>,

    // These concern patterns.
    pub month_pad: Option<Pad>,
    pub day_pad: Option<Pad>,
    pub hour_pad: Option<Pad>,
    pub month: Name,
    pub weekday: Name,
    pub meridiem: Option<Case>,
    /// The other half of `+0200 CEST`, which only repeats the offset, and whether it stands first.
    pub label: Option<(Offset, bool)>,
    /// That of the letters in `15th`.
    pub ordinal: Option<Case>,
    /// Which of the pattern's other clocks the stamp has, if not its own.
    pub other_clock: Option<u8>,
}

impl Spelling {
    pub fn without_nanos(self) -> Self {
        Self { fraction: self.fraction.map(|fraction| Fraction { nanos: 0, ..fraction }), ..self }
    }

    pub fn nanos(&self) -> u16 {
        self.fraction.map_or(0, |fraction| fraction.nanos)
    }
}

/// The last part that a stamp shows. Patterns tell only dates from other stamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Precision {
    Day,
    Hour,
    Minute,
    #[default]
    Second,
}

/// The spelling of a fraction of a second.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fraction {
    pub mark: u8,
    pub digits: u8,
    /// The three digits below a microsecond, which an instant does not hold.
    pub nanos: u16,
}

impl Fraction {
    pub const NONE: Self = Self::of(0);

    pub const fn of(digits: u8) -> Self {
        Self { mark: b'.', digits, nanos: 0 }
    }

    /// None, milliseconds or microseconds: the first that loses nothing.
    pub fn enough_for(micros: u32) -> Self {
        match micros {
            0 => Self::NONE,
            _ if micros.is_multiple_of(1000) => Self::of(3),
            _ => Self::of(6),
        }
    }

    /// Takes a mark and digits if they come next, and gives their millionths.
    #[inline]
    pub fn scan(text: &mut Cursor) -> (u32, Self) {
        match *text.rest {
            [mark @ (b'.' | b','), b'0'..=b'9', ..] => {
                text.eat(mark);
                Self::scan_digits(text, mark, u8::MAX)
            }
            _ => (0, Self::NONE),
        }
    }

    pub fn scan_digits(text: &mut Cursor, mark: u8, most: u8) -> (u32, Self) {
        let count = text.rest.iter().take(most.into()).take_while(|byte| byte.is_ascii_digit()).count();
        let kept = count.min(6);
        let micros = value(&text.rest[..kept]) * 10u32.pow(6 - kept as u32);
        let finer = &text.rest[kept..count.min(9)];
        let nanos = if finer.is_empty() { 0 } else { value(finer) * 10u32.pow(3 - finer.len() as u32) };
        text.rest = &text.rest[count..];
        (micros, Self { mark, digits: count as u8, nanos: nanos as u16 })
    }

    #[inline]
    pub fn write(self, micros: u32, out: &mut Vec<u8>) {
        if self.digits > 0 {
            out.push(self.mark);
            self.write_digits(micros, out);
        }
    }

    pub fn write_digits(self, micros: u32, out: &mut Vec<u8>) {
        let end = out.len() + usize::from(self.digits);
        out.extend_from_slice(&padded::<6>(micros));
        if self.digits > 6 {
            out.extend_from_slice(&padded::<3>(self.nanos.into()));
        }
        out.resize(end, b'0');
    }
}

/// The spelling of a month's or a weekday's name.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Name {
    long: Option<bool>,
    case: Case,
    /// Whether September is `Sept`.
    has_sept: bool,
}

impl Name {
    pub fn note(&mut self, found: &[u8], name: &str) {
        self.case = Case::of(found);
        // May is both long and short.
        if name.len() > 3 {
            self.long = Some(found.len() == name.len());
        }
        if name == "september" {
            self.has_sept = found.len() == 4;
        }
    }

    pub fn write(self, name: &str, long_by_default: bool, out: &mut Vec<u8>) {
        let short = if self.has_sept && name == "september" { "sept" } else { &name[..3] };
        self.case.write(if self.long.unwrap_or(long_by_default) { name } else { short }, out);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Case {
    Lower,
    #[default]
    Title,
    Upper,
}

impl Case {
    pub fn of(word: &[u8]) -> Self {
        match word {
            [b'A'..=b'Z', b'A'..=b'Z', ..] => Self::Upper,
            [b'A'..=b'Z', ..] => Self::Title,
            _ => Self::Lower,
        }
    }

    pub fn write(self, lowercase: &str, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend_from_slice(lowercase.as_bytes());
        match self {
            Self::Lower => {}
            Self::Title => out[start].make_ascii_uppercase(),
            Self::Upper => out[start..].make_ascii_uppercase(),
        }
    }
}
