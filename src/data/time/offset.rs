//! The offset from UTC at the end of a stamp.

use super::MINUTE;
use super::region::{Abbreviation, Region};
use super::text::{Cursor, padded};

/// Longer names come before their prefixes.
const NAMES_OF_UTC: [&str; 5] = ["Z", "z", "UTC", "GMT", "UT"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Offset {
    minutes: i16,
    style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Style {
    /// An index into `NAMES_OF_UTC`.
    Name(u8),
    /// `+2`
    Digit,
    /// `+02`
    Hours,
    /// `+0200`
    Compact,
    /// `+02:00`
    Colon,
    Abbreviation(Abbreviation),
    Region(Region),
}

impl Style {
    pub const UTC: Self = Self::Name(2);
}

impl Offset {
    /// An offset in whole minutes, in the given style if that can show it.
    pub fn new(micros: i64, style: Style) -> Self {
        let minutes = (micros / MINUTE) as i16;
        let fits = match style {
            Style::Name(_) => minutes == 0,
            Style::Digit | Style::Hours => minutes % 60 == 0,
            Style::Compact | Style::Colon | Style::Abbreviation(_) | Style::Region(_) => true,
        };
        Self { minutes, style: if fits { style } else { Style::Colon } }
    }

    #[inline]
    pub fn micros(self) -> i64 {
        i64::from(self.minutes) * MINUTE
    }

    pub fn is_number(self) -> bool {
        matches!(self.style, Style::Digit | Style::Hours | Style::Compact | Style::Colon)
    }

    /// The zone that stands in place of a number.
    pub fn region(self) -> Option<Region> {
        if let Style::Region(region) = self.style { Some(region) } else { None }
    }

    /// For another instant. It stays as it is unless it, or the brackets after it, name a region.
    #[inline]
    pub fn at(self, instant: i64, bracketed: Option<Region>) -> Self {
        let region = self.region().or(bracketed.filter(|_| !matches!(self.style, Style::Name(_))));
        region.map_or(self, |region| Self::new(region.zone().offset_at(instant), self.style))
    }

    #[inline]
    pub fn scan(text: &mut Cursor) -> Option<Self> {
        let Some(sign) = text.one_of(b"+-") else {
            let index = NAMES_OF_UTC.iter().position(|name| text.rest.starts_with(name.as_bytes()))?;
            text.rest = &text.rest[NAMES_OF_UTC[index].len()..];
            return Some(Self { minutes: 0, style: Style::Name(index as u8) });
        };
        let Some(hours) = text.digits::<2>() else {
            let minutes = 60 * text.digits::<1>()? as i16;
            return Some(Self { minutes: if sign == b'-' { -minutes } else { minutes }, style: Style::Digit });
        };
        let (minutes, style) = if text.eat(b':') {
            (text.digits::<2>()?, Style::Colon)
        } else {
            text.digits::<2>().map_or((0, Style::Hours), |minutes| (minutes, Style::Compact))
        };
        let total = (hours * 60 + minutes) as i16;
        (hours < 24 && minutes < 60).then_some(Self { minutes: if sign == b'-' { -total } else { total }, style })
    }

    pub fn write(self, out: &mut Vec<u8>) {
        match self.style {
            Style::Name(index) => return out.extend_from_slice(NAMES_OF_UTC[usize::from(index)].as_bytes()),
            Style::Abbreviation(name) => return out.extend_from_slice(name.text().as_bytes()),
            Style::Region(region) => return out.extend_from_slice(region.name().as_bytes()),
            Style::Digit | Style::Hours | Style::Compact | Style::Colon => {}
        }
        let minutes = u32::from(self.minutes.unsigned_abs());
        out.push(if self.minutes < 0 { b'-' } else { b'+' });
        let skipped = usize::from(self.style == Style::Digit && minutes < 600);
        out.extend_from_slice(&padded::<2>(minutes / 60)[skipped..]);
        if self.style == Style::Colon {
            out.push(b':');
        }
        if !matches!(self.style, Style::Digit | Style::Hours) {
            out.extend_from_slice(&padded::<2>(minutes % 60));
        }
    }
}
