//! Writing a stamp by a pattern.

use std::io::Write;

use chrono::format::{Item, Pad};
use chrono::{DateTime, FixedOffset};

use super::{Pattern, Piece};
use crate::data::time::calendar::Parts;
use crate::data::time::offset::Offset;
use crate::data::time::spelling::{Fraction, Precision, Spelling};
use crate::data::time::text::{MONTHS, WEEKDAYS, padded};
use crate::data::time::{DAY, EARLIEST, LATEST, SECOND, Zone};

impl Pattern {
    pub fn write(&self, instant: i64, zone: &Zone, spelling: &Spelling, out: &mut Vec<u8>) {
        self.spelled(spelling).write_own(instant, zone, spelling, out);
    }

    fn write_own(&self, instant: i64, zone: &Zone, spelling: &Spelling, out: &mut Vec<u8>) {
        let shown = spelling.offset.map(|offset| offset.at(instant, None)).or_else(|| self.zone_offset(instant, zone));
        let offset = shown.map_or_else(|| zone.offset_at(instant), Offset::micros);
        let wall = instant.saturating_add(offset).clamp(EARLIEST, LATEST);
        let parts = Parts::of(wall);
        let is_bare_date = spelling.precision == Precision::Day && wall % DAY == 0;
        let mut is_first_offset = true;
        for piece in &self.pieces[..self.date_pieces.filter(|_| is_bare_date).unwrap_or(self.pieces.len())] {
            match *piece {
                Piece::Literal(byte) => out.push(byte),
                Piece::Space(ref space) => out.extend_from_slice(space.as_bytes()),
                Piece::Year => out.extend_from_slice(&padded::<4>(parts.year)),
                Piece::ShortYear => out.extend_from_slice(&padded::<2>(parts.year)),
                // Whoever pads days pads months, so one stands in for the other.
                Piece::Month(pad) => number(parts.month, spelling.month_pad.or(spelling.day_pad).unwrap_or(pad), out),
                Piece::Day(pad) => {
                    let pad = if spelling.ordinal.is_some() { Pad::None } else { pad };
                    number(parts.day, spelling.day_pad.or(spelling.month_pad).unwrap_or(pad), out);
                    spelling.ordinal.into_iter().for_each(|case| case.write(ordinal_letters(parts.day), out));
                }
                Piece::Hour(pad) => number(parts.hour, spelling.hour_pad.unwrap_or(pad), out),
                Piece::Hour12(pad) => number((parts.hour + 11) % 12 + 1, spelling.hour_pad.unwrap_or(pad), out),
                Piece::Minute(pad) => number(parts.minute, pad, out),
                Piece::Second(pad) => number(parts.second, pad, out),
                Piece::Fraction(digits) => {
                    let fraction = spelling.fraction.or(digits.map(Fraction::of));
                    fraction.unwrap_or_else(|| Fraction::enough_for(parts.micros)).write(parts.micros, out);
                }
                Piece::FractionDigits(width) => {
                    let fixed = width.map(|width| Fraction { nanos: spelling.nanos(), ..Fraction::of(width) });
                    let fraction = fixed.or(spelling.fraction.filter(|seen| seen.digits > 0));
                    fraction.unwrap_or(Fraction::of(6)).write_digits(parts.micros, out);
                }
                Piece::MonthName { long } => spelling.month.write(MONTHS[parts.month as usize - 1], long, out),
                Piece::Weekday { long } => {
                    // The calendar's first day is a Monday.
                    spelling.weekday.write(WEEKDAYS[((wall - EARLIEST) / DAY % 7) as usize], long, out);
                }
                Piece::Meridiem(case) => {
                    spelling.meridiem.unwrap_or(case).write(if parts.hour < 12 { "am" } else { "pm" }, out);
                }
                Piece::Offset(style) => {
                    let label = spelling.label.filter(|&(_, is_first)| is_first == is_first_offset);
                    label.map(|(label, _)| label).or(shown).unwrap_or(Offset::new(offset, style)).write(out);
                    is_first_offset = false;
                }
                Piece::Rare(ref item) => write_rare(item, wall, offset, out),
            }
        }
    }

    /// The zone's offset as the pattern shows it, if it shows one.
    fn zone_offset(&self, instant: i64, zone: &Zone) -> Option<Offset> {
        self.pieces.iter().find_map(|piece| match *piece {
            Piece::Offset(style) => Some(Offset::new(zone.offset_at(instant), style)),
            _ => None,
        })
    }
}

fn ordinal_letters(day: u32) -> &'static str {
    match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    }
}

#[inline]
fn number(n: u32, pad: Pad, out: &mut Vec<u8>) {
    let [tens, ones] = padded(n);
    match pad {
        Pad::None if n < 10 => out.push(ones),
        Pad::Space if n < 10 => out.extend_from_slice(&[b' ', ones]),
        _ => out.extend_from_slice(&[tens, ones]),
    }
}

#[cold]
fn write_rare(item: &Item, wall: i64, offset: i64, out: &mut Vec<u8>) {
    let zone = FixedOffset::east_opt((offset / SECOND) as i32).expect("an offset is less than a day");
    let time = DateTime::from_timestamp_micros(wall - offset).expect("the time is within the calendar");
    write!(out, "{}", time.with_timezone(&zone).format_with_items([item].into_iter()))
        .expect("a time with an offset has every field");
}
