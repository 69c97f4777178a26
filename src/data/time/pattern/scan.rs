//! Reading a stamp by a pattern.

use chrono::Datelike;
use chrono::format::{Item, Pad, Parsed, parse_and_remainder};

use super::{Pattern, Piece};
use crate::data::time::calendar::time_of_day;
use crate::data::time::offset::Offset;
use crate::data::time::spelling::{Case, Fraction, Precision, Spelling};
use crate::data::time::text::{Cursor, MONTHS, WEEKDAYS, name, ordinal};
use crate::data::time::zone_name::ZoneName;
use crate::data::time::{SECOND, Zone, wall};

#[derive(Default)]
struct Fields {
    year: Option<u32>,
    month: Option<u32>,
    day: Option<u32>,
    hour: u32,
    minute: u32,
    second: u32,
    micros: u32,
    afternoon: Option<bool>,
    /// From Monday. It counts only beside a week's number; beside a date it is decoration.
    weekday: Option<usize>,
    offset: Option<Offset>,
    zone_name: Option<ZoneName>,
    rare: Option<Box<Parsed>>,
}

impl Pattern {
    pub fn scan(&self, text: &[u8], zone: &Zone, spelling: &mut Spelling) -> Option<i64> {
        spelling.other_clock = None;
        self.scan_own(text, zone, spelling).or_else(|| {
            self.other_clocks.iter().zip(0..).find_map(|(other, index)| {
                spelling.other_clock = Some(index);
                other.scan_own(text, zone, spelling)
            })
        })
    }

    fn scan_own(&self, text: &[u8], zone: &Zone, spelling: &mut Spelling) -> Option<i64> {
        let mut text = Cursor::new(text);
        let mut fields = Fields::default();
        let (date, clock) = self.pieces.split_at(self.date_pieces.unwrap_or(0));
        date.iter().try_for_each(|piece| fields.scan(piece, &mut text, spelling))?;
        // Spreadsheets and databases write midnight as a bare date.
        if text.is_done() && !date.is_empty() {
            spelling.precision = Precision::Day;
        } else {
            spelling.precision = Precision::Second;
            clock.iter().try_for_each(|piece| fields.scan(piece, &mut text, spelling))?;
        }
        let instant = if text.is_done() { fields.instant(zone) } else { None };
        spelling.offset = fields.offset;
        instant
    }
}

impl Fields {
    #[inline]
    fn scan(&mut self, piece: &Piece, text: &mut Cursor, spelling: &mut Spelling) -> Option<()> {
        match *piece {
            Piece::Literal(byte) => _ = text.one_of(&[byte])?,
            Piece::Space(ref space) => skip_blanks(text, space.len()),
            Piece::Year => self.year = Some(text.digits::<4>()?),
            Piece::ShortYear => self.year = Some(text.digits::<2>().map(|n| if n < 70 { 2000 + n } else { 1900 + n })?),
            Piece::Month(_) => self.month = Some(number(text, &mut spelling.month_pad)?),
            Piece::Day(_) => {
                self.day = Some(number(text, &mut spelling.day_pad)?);
                spelling.ordinal = ordinal(text).map(Case::of);
            }
            Piece::Hour(_) => self.hour = number(text, &mut spelling.hour_pad)?,
            Piece::Hour12(_) => self.hour = number(text, &mut spelling.hour_pad).filter(|&hour| hour <= 12)?,
            Piece::Minute(_) => self.minute = number(text, &mut None)?,
            Piece::Second(_) => self.second = number(text, &mut None)?,
            Piece::Fraction(_) => self.note_fraction(Fraction::scan(text), spelling),
            Piece::FractionDigits(_) if !text.at_digit() => return None,
            Piece::FractionDigits(width) => {
                self.note_fraction(Fraction::scan_digits(text, b'.', width.unwrap_or(u8::MAX)), spelling);
            }
            Piece::MonthName { .. } => {
                let (index, found) = name(text, &MONTHS)?;
                spelling.month.note(found, MONTHS[index]);
                self.month = Some(index as u32 + 1);
            }
            Piece::Weekday { .. } => {
                let (index, found) = name(text, &WEEKDAYS)?;
                spelling.weekday.note(found, WEEKDAYS[index]);
                self.weekday = Some(index);
            }
            Piece::Meridiem(_) => {
                let found = text.word("am").or_else(|| text.word("pm"))?;
                spelling.meridiem = Some(Case::of(found));
                self.afternoon = Some(found.eq_ignore_ascii_case(b"pm"));
            }
            Piece::Offset(_) if self.offset.is_some_and(Offset::is_number) => {
                spelling.label =
                    Some((Offset::scan(text).or_else(|| ZoneName::scan(text).map(ZoneName::label))?, false));
            }
            Piece::Offset(_) if self.offset.is_some() || self.zone_name.is_some() => {
                spelling.label = Some((self.offset.or(self.zone_name.take().map(ZoneName::label))?, true));
                self.offset = Some(Offset::scan(text).filter(|offset| offset.is_number())?);
            }
            Piece::Offset(_) => match Offset::scan(text) {
                None => self.zone_name = Some(ZoneName::scan(text)?),
                offset => self.offset = offset,
            },
            Piece::Rare(ref item) => self.scan_rare(item, text)?,
        }
        Some(())
    }

    fn note_fraction(&mut self, (micros, fraction): (u32, Fraction), spelling: &mut Spelling) {
        self.micros = micros;
        spelling.fraction = Some(fraction);
    }

    #[cold]
    fn scan_rare(&mut self, item: &Item, text: &mut Cursor) -> Option<()> {
        let parsed = self.rare.get_or_insert_default();
        text.rest = parse_and_remainder(parsed, str::from_utf8(text.rest).ok()?, [item].into_iter()).ok()?.as_bytes();
        Some(())
    }

    fn instant(&mut self, zone: &Zone) -> Option<i64> {
        let midnight = match (&self.rare, self.month, self.day) {
            (Some(rare), ..) => match rare.timestamp() {
                Some(seconds) => return seconds.checked_mul(SECOND)?.checked_add(self.micros.into()),
                None => self.rare_midnight(Parsed::clone(rare))?,
            },
            (None, None, Some(_)) => return None,
            (None, month, day) => wall(self.year?.into(), month.unwrap_or(1).into(), day.unwrap_or(1).into())?,
        };
        let hour = match self.afternoon {
            Some(afternoon) if self.hour <= 12 => self.hour % 12 + if afternoon { 12 } else { 0 },
            Some(false) => return None,
            _ => self.hour,
        };
        let wall = midnight + time_of_day(hour, self.minute, self.second, self.micros)?;
        if let Some(name) = self.zone_name {
            self.offset = Some(name.offset(wall, zone)?);
        }
        Some(self.offset.map_or_else(|| zone.instant(wall), |offset| wall - offset.micros()))
    }

    #[cold]
    fn rare_midnight(&self, mut parsed: Parsed) -> Option<i64> {
        if let Some(year) = self.year.map(i64::from) {
            if parsed.year_div_100().is_some() { parsed.set_year_mod_100(year % 100) } else { parsed.set_year(year) }
                .ok()?;
        }
        if let Some(month) = self.month {
            parsed.set_month(month.into()).ok()?;
        }
        if let Some(day) = self.day {
            parsed.set_day(day.into()).ok()?;
        }
        if let Some(weekday) = self.weekday {
            parsed.set_weekday((weekday as u8).try_into().ok()?).ok()?;
        }
        let date = parsed.to_naive_date().ok()?;
        wall(date.year().into(), date.month().into(), date.day().into())
    }
}

/// Takes one or two digits, and notes their padding if they show it.
#[inline]
fn number(text: &mut Cursor, pad: &mut Option<Pad>) -> Option<u32> {
    if let Some(n) = text.digits::<2>() {
        if n < 10 {
            *pad = Some(Pad::Zero);
        }
        return Some(n);
    }
    *pad = Some(if text.eat(b' ') { Pad::Space } else { Pad::None });
    text.digits::<1>()
}

#[inline]
fn skip_blanks(text: &mut Cursor, expected: usize) {
    let start = text.rest;
    let blanks = text.take_while(u8::is_ascii_whitespace).len();
    // A surplus blank before a lone digit is that number's padding, as in `Jan  2`.
    if blanks > expected && start[blanks - 1] == b' ' && text.at_digit() && { *text }.digits::<2>().is_none() {
        text.rest = &start[blanks - 1..];
    }
}
