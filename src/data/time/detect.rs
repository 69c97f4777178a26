//! The formats that a stamp may be in, judged by its shape. Whether its date exists is left to reading it.

use super::offset::Offset;
use super::region::Abbreviation;
use super::spelling::Fraction;
use super::text::{Cursor, MONTHS, WEEKDAYS, name, ordinal, value};
use super::zone_name::ZoneName;
use super::{Format, Zone};
use crate::data::number;

/// Groups of formats, the likeliest first. Those in one group are equally likely, so only the data can choose.
pub type Readings = Vec<Vec<Format>>;

/// The formats in which a cell is plainly a time: it has a year, a month and a day, and is no bare number.
pub fn readings(cell: &[u8]) -> Readings {
    if !(6..=64).contains(&cell.len()) {
        return Vec::new();
    }
    let iso = Format::iso();
    if iso.read(cell, &Zone::default()).is_some() {
        return vec![vec![iso]];
    }
    Shape::of(cell).map_or_else(Vec::new, |shape| shape.readings())
}

/// The abbreviation in a stamp such as `2024-07-01 12:00 CEST`. Only a zone that uses it tells what it means.
pub fn zone_abbreviation(cell: &[u8]) -> Option<String> {
    let shape = Shape::of(cell).filter(|shape| !shape.readings().is_empty())?;
    shape.abbreviation.map(|name| name.text().to_owned())
}

/// How many of a group's formats, from the first, are left once it is known over how much time each spreads the stamps.
///
/// Between slashes a short year seldom comes first. That reading goes if another has the stamps closer together, as
/// `15/03/24` and `16/03/24` are a day apart and not a year.
pub fn likely_count<'a>(group: impl ExactSizeIterator<Item = (&'a Format, i64)> + Clone) -> usize {
    let has_year_first = |format: &Format| format.pattern().is_some_and(|pattern| pattern.contains("%y/%m"));
    let least = group.clone().map(|(_, spread)| spread).min();
    let is_unlikely = group.clone().last().is_some_and(|(last, spread)| has_year_first(last) && Some(spread) > least);
    group.len() - usize::from(is_unlikely)
}

/// The further formats of a cell that is declared to be a time: `20241226`, `2024-12`, counts since 1970.
pub fn bare_readings(cell: &[u8]) -> Readings {
    let starts_with_year = Cursor::new(cell).digits::<4>().is_some_and(|year| (1850..=2100).contains(&year));
    let calendar: &[&str] = match cell.len() {
        _ if !starts_with_year => &[],
        4 => &["%Y"],
        6 => &["%Y%m"],
        7 => &["%Y-%m", "%Y/%m"],
        8 => &["%Y%m%d"],
        10 => &["%Y%m%d%H"],
        12 => &["%Y%m%d%H%M"],
        13 => &["%Y%m%d%H:%M"],
        14 => &["%Y%m%d%H%M%S"],
        _ => &[],
    };
    // Each unit is taken for the counts that it puts between 1973 and 5138.
    let whole = cell.split(|&byte| byte == b',').next().unwrap_or(cell);
    let epoch = number::parse(whole).map(|count| match count.abs() {
        ..1e11 => "unix",
        ..1e14 => "unix_ms",
        ..1e17 => "unix_us",
        _ => "unix_ns",
    });
    calendar.iter().copied().chain(epoch).flat_map(Format::new).map(|format| vec![format]).collect()
}

/// A pattern with a hole for each of the date's three parts, whose order is still open.
#[derive(Default)]
struct Shape {
    pattern: String,
    parts: Vec<Part>,
    has_clock: bool,
    abbreviation: Option<Abbreviation>,
}

const HOLE: char = '\0';
const DAY_SIGN: &str = "日";
/// Spaces that do not break, which browsers and Java put before AM and PM, and the signs of East Asian dates.
const WIDE_MARKS: [&str; 5] = ["\u{a0}", "\u{202f}", "年", "月", DAY_SIGN];

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// A number of so many digits.
    Number(usize),
    Month(&'static str),
}

impl Shape {
    fn of(cell: &[u8]) -> Option<Self> {
        let mut shape = Self::default();
        let text = &mut Cursor::new(cell);
        while let Some(&next) = text.rest.first() {
            if shape.has_clock && !shape.pattern.ends_with("%z") && shape.take_offset(text) {
                continue;
            }
            match next {
                b'0'..=b'9' => shape.take_number(text)?,
                b'A'..=b'Z' | b'a'..=b'z' => shape.take_word(text)?,
                b' ' => {
                    text.take_while(|&byte| byte == b' ');
                    shape.pattern.push(' ');
                }
                0x80.. => shape.pattern.push_str(WIDE_MARKS.into_iter().find(|mark| text.word(mark).is_some())?),
                // A comma without a space after it is a delimiter.
                b',' if !text.rest.starts_with(b", ") => return None,
                b'(' | b')' if shape.has_clock => shape.pattern.push(text.one_of(b"()")?.into()),
                _ => shape.pattern.push(text.one_of(b"/.-,:_")?.into()),
            }
        }
        let is_closed = [DAY_SIGN, "(%Z)", "(%z)"].iter().any(|end| shape.pattern.ends_with(end));
        (cell.last()?.is_ascii_alphanumeric() || is_closed).then_some(shape)
    }

    fn take_offset(&mut self, text: &mut Cursor) -> bool {
        let mut after = *text;
        let found = Offset::scan(&mut after).is_some() && matches!(after.rest, [] | [b' ' | b')', ..]);
        if found {
            *text = after;
            self.pattern.push_str("%z");
        }
        found
    }

    fn take_number(&mut self, text: &mut Cursor) -> Option<()> {
        let digits = text.take_while(u8::is_ascii_digit);
        let after_date = self.parts.len() == 3;
        match digits.len() {
            1 | 2 if !self.has_clock && (after_date || text.rest.starts_with(b":")) => self.take_clock(text)?,
            4 | 6 if !self.has_clock && after_date => {
                self.pattern.push_str(if digits.len() == 4 { "%H%M" } else { "%H%M%S" });
                self.has_clock = true;
                Fraction::scan(text);
            }
            // Only a clock after it tells `20241226` from a number, and only the year from an order's code.
            8 if self.parts.is_empty() && matches!(text.rest, [b'T' | b' ', ..]) && value(&digits[..4]) <= 2100 => {
                self.pattern.extend([HOLE; 3]);
                self.parts.extend([4, 2, 2].map(Part::Number));
            }
            length @ (1 | 2 | 4) if !after_date => {
                self.push(Part::Number(length));
                ordinal(text);
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes what follows the hour.
    fn take_clock(&mut self, text: &mut Cursor) -> Option<()> {
        self.has_clock = true;
        self.pattern.push_str("%H");
        let Some(mark) = text.one_of(b":.-") else {
            // An hour alone needs AM or PM to be known as one.
            let mut after = Cursor::new(text.rest.trim_ascii_start());
            return after.word("am").or_else(|| after.word("pm")).map(drop);
        };
        text.digits::<2>()?;
        self.pattern.extend([mark.into(), '%', 'M']);
        if text.eat(mark) {
            text.digits::<2>()?;
            self.pattern.extend([mark.into(), '%', 'S']);
            // A pattern's seconds take a fraction without saying so.
            Fraction::scan(text);
            if let [b':', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] = text.rest {
                self.pattern.push_str(":%3f");
                text.rest = &[];
            }
        }
        Some(())
    }

    fn take_word(&mut self, text: &mut Cursor) -> Option<()> {
        let mut start = *text;
        let word = text.take_while(u8::is_ascii_alphabetic);
        let is_among = |names: &[&str]| name(&mut Cursor::new(word), names).is_some_and(|(_, found)| found == word);
        let precedes_offset = matches!(word, b"GMT" | b"UTC") && matches!(text.rest, [b'+' | b'-', ..]);
        if is_among(&MONTHS) {
            self.push(Part::Month(if word.len() > 3 && !word.eq_ignore_ascii_case(b"sept") { "%B" } else { "%b" }));
        } else if is_among(&WEEKDAYS) {
            self.pattern.push_str(if word.len() > 3 { "%A" } else { "%a" });
        } else if self.has_clock && (word.eq_ignore_ascii_case(b"am") || word.eq_ignore_ascii_case(b"pm")) {
            self.pattern = self.pattern.replace("%H", "%I") + "%p";
        } else if self.parts.len() == 3 && (matches!(word, b"T" | b"at") || (self.has_clock && precedes_offset)) {
            self.pattern.extend(word.iter().copied().map(char::from));
        } else if word == b"of" && self.parts.len() == 1 {
            self.pattern.push_str("of");
        } else {
            if let ZoneName::Abbreviation(name) = ZoneName::scan(&mut start).filter(|_| self.has_clock)? {
                self.abbreviation = Some(name);
            }
            *text = start;
            self.pattern.push_str("%Z");
        }
        Some(())
    }

    fn push(&mut self, part: Part) {
        self.pattern.push(HOLE);
        self.parts.push(part);
    }

    fn readings(&self) -> Readings {
        use Part::{Month, Number};
        let year = |digits| if digits == 4 { "%Y" } else { "%y" };
        let groups = match (&self.parts[..], self.date_mark()) {
            (&[Number(4), Month(month), Number(1 | 2)], _) => vec![vec![["%Y", month, "%d"]]],
            (&[Number(1 | 2), Month(month), Number(n @ (2 | 4))], _) => vec![vec![["%d", month, year(n)]]],
            (&[Month(month), Number(1 | 2), Number(n @ (2 | 4))], _) => vec![vec![[month, "%d", year(n)]]],
            (&[Number(4), Number(1 | 2), Number(1 | 2)], mark) if mark.is_some() || self.pattern.contains(DAY_SIGN) => {
                vec![vec![["%Y", "%m", "%d"]]]
            }
            // `1.2.10` is a version.
            (&[Number(1), _, Number(2)] | &[_, Number(1), Number(2)], Some(".")) if !self.has_clock => vec![],
            (&[Number(1 | 2), Number(1 | 2), Number(n @ (2 | 4))], Some(mark)) => {
                let (day_first, month_first) = (["%d", "%m", year(n)], ["%m", "%d", year(n)]);
                let year_first = ["%y", "%m", "%d"];
                match (mark, n) {
                    // Dots go with the day first, so that reading needs no proof.
                    (".", _) => vec![vec![day_first], vec![month_first]],
                    (_, 2) => vec![vec![day_first, month_first, year_first]],
                    _ => vec![vec![day_first, month_first]],
                }
            }
            _ => vec![],
        };
        groups.iter().map(|orders| orders.iter().filter_map(|order| self.format(order)).collect()).collect()
    }

    /// What stands between the numbers of the date, if it is twice the same and usual there.
    fn date_mark(&self) -> Option<&str> {
        let mut marks = self.pattern.split(HOLE).skip(1);
        let mark = marks.next()?;
        let is_usual = matches!(mark, "/" | "-" | "." | ". ") || (mark.is_empty() && self.has_clock);
        (is_usual && marks.next() == Some(mark)).then(|| mark.trim_end())
    }

    fn format(&self, order: &[&str; 3]) -> Option<Format> {
        Format::new(&order.iter().fold(self.pattern.clone(), |pattern, field| pattern.replacen(HOLE, field, 1))).ok()
    }
}
