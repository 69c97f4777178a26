//! ISO 8601 stamps, the usual kind. `chrono` reads them more slowly, and does not tell how they were spelled.

use super::calendar::{Parts, time_of_day};
use super::offset::Offset;
use super::region::Region;
use super::spelling::{Fraction, Precision, Spelling};
use super::text::{Cursor, padded};
use super::zone_name::ZoneName;
use super::{Zone, wall};

#[inline]
pub(super) fn scan(text: &[u8], zone: &Zone, spelling: &mut Spelling) -> Option<i64> {
    let text = &mut Cursor::new(text);
    let year = text.digits::<4>()?;
    text.one_of(b"-")?;
    let month = text.digits::<2>()?;
    text.one_of(b"-")?;
    let midnight = wall(year.into(), month.into(), text.digits::<2>()?.into())?;
    (spelling.offset, spelling.bracketed) = (None, None);
    if text.is_done() {
        spelling.precision = Precision::Day;
        return Some(zone.instant(midnight));
    }
    spelling.separator = Some(text.one_of(b"T t")?);
    let wall = midnight + scan_clock(text, spelling)?;
    if text.is_done() {
        return Some(zone.instant(wall));
    }
    spelling.space_before_offset = text.eat(b' ');
    let mut after = *text;
    let offset = match Offset::scan(&mut after) {
        Some(offset) if after.is_done() => offset,
        _ => scan_zone(text, wall, zone, spelling)?,
    };
    spelling.offset = Some(offset);
    Some(wall - offset.micros())
}

/// Takes the rest of a stamp: a zone's name, or an offset and a name in brackets.
#[cold]
fn scan_zone(text: &mut Cursor, wall: i64, zone: &Zone, spelling: &mut Spelling) -> Option<Offset> {
    if !text.rest.ends_with(b"]") {
        return ZoneName::scan(text).filter(|_| text.is_done())?.offset(wall, zone);
    }
    let offset = Offset::scan(text)?;
    text.one_of(b"[")?;
    spelling.bracketed = Some(Region::scan(text)?);
    (text.rest == b"]").then_some(offset)
}

#[inline]
fn scan_clock(text: &mut Cursor, spelling: &mut Spelling) -> Option<i64> {
    let hour = text.digits::<2>()?;
    if !text.eat(b':') {
        spelling.precision = Precision::Hour;
        // A number further on, as in `10-30`, is more likely the minute than an offset.
        return time_of_day(hour, 0, 0, 0).filter(|_| text.is_done() || spelling.separator != Some(b' '));
    }
    let minute = text.digits::<2>()?;
    if !text.eat(b':') {
        spelling.precision = Precision::Minute;
        return time_of_day(hour, minute, 0, 0);
    }
    let second = text.digits::<2>()?;
    let (micros, fraction) = Fraction::scan(text);
    spelling.precision = Precision::Second;
    spelling.fraction = Some(fraction);
    time_of_day(hour, minute, second, micros)
}

pub(super) fn write(instant: i64, zone: &Zone, spelling: &Spelling, out: &mut Vec<u8>) {
    let shown = spelling.offset.map(|offset| offset.at(instant, spelling.bracketed));
    let offset = shown.map_or_else(|| zone.offset_at(instant), Offset::micros);
    let parts = Parts::of(instant.saturating_add(offset));
    let mut stamp = *b"0000-00-00T00:00:00";
    stamp[..4].copy_from_slice(&padded::<4>(parts.year));
    stamp[10] = spelling.separator.unwrap_or(b'T');
    for (at, part) in [(5, parts.month), (8, parts.day), (11, parts.hour), (14, parts.minute), (17, parts.second)] {
        stamp[at..at + 2].copy_from_slice(&padded::<2>(part));
    }
    match spelling.precision {
        Precision::Day => out.extend_from_slice(&stamp[..10]),
        Precision::Hour => out.extend_from_slice(&stamp[..13]),
        Precision::Minute => out.extend_from_slice(&stamp[..16]),
        Precision::Second => {
            out.extend_from_slice(&stamp);
            spelling.fraction.unwrap_or_else(|| Fraction::enough_for(parts.micros)).write(parts.micros, out);
        }
    }
    if let Some(offset) = shown {
        if spelling.space_before_offset {
            out.push(b' ');
        }
        offset.write(out);
    }
    if let Some(region) = spelling.bracketed {
        out.extend_from_slice(&[b"[", region.name().as_bytes(), b"]"].concat());
    }
}
