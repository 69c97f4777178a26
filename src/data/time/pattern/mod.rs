//! strftime patterns. `chrono` splits them and handles the rare fields. We handle the common ones,
//! since it does not tell how a stamp was spelled.

mod scan;
mod write;

use chrono::format::{Fixed, Item, Numeric, Pad, StrftimeItems};

use super::offset::Style;
use super::spelling::{Case, Spelling};
use super::{DAY, HOUR, MINUTE, Unit, Zone};

/// A spreadsheet rewrites only the stamps that it understands, so a pattern with one of these clocks reads them all.
const CLOCKS: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Debug)]
pub(super) struct Pattern {
    pub source: String,
    pieces: Vec<Piece>,
    /// How many of the pieces are the date, if only a time of day without an offset, or nothing, follows it.
    date_pieces: Option<usize>,
    /// The same date before each of the other [`CLOCKS`].
    other_clocks: Vec<Pattern>,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Literal(u8),
    /// Reads any run of blanks.
    Space(Box<str>),
    Year,
    ShortYear,
    Month(Pad),
    Day(Pad),
    Hour(Pad),
    Hour12(Pad),
    Minute(Pad),
    Second(Pad),
    /// A fraction with its mark, which a stamp may leave out. By default it has these digits, or as many as it needs.
    Fraction(Option<u8>),
    /// A fraction without a mark, of this width if it is fixed.
    FractionDigits(Option<u8>),
    MonthName {
        long: bool,
    },
    Weekday {
        long: bool,
    },
    Meridiem(Case),
    Offset(Style),
    /// Weeks, days of the year and the like.
    Rare(Item<'static>),
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let mut pattern = Self::with_one_clock(source)?;
        let zone = [" %Z", " %z"].into_iter().find(|zone| source.ends_with(zone)).unwrap_or_default();
        let stamp = &source[..source.len() - zone.len()];
        if let Some((date, own)) = CLOCKS.iter().find_map(|clock| Some((stamp.strip_suffix(clock)?, clock))) {
            let others = CLOCKS.iter().filter(|clock| *clock != own);
            pattern.other_clocks =
                others.flat_map(|clock| Self::with_one_clock(&format!("{date}{clock}{zone}"))).collect();
        }
        Ok(pattern)
    }

    /// The pattern that a stamp of this spelling follows.
    fn spelled(&self, spelling: &Spelling) -> &Self {
        spelling.other_clock.and_then(|index| self.other_clocks.get(usize::from(index))).unwrap_or(self)
    }

    pub fn has_offset(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Offset(_)))
    }

    pub fn unit(&self, spelling: &Spelling) -> Unit {
        let seen = spelling.fraction.map(|fraction| fraction.digits);
        let unit = |piece: &Piece| match *piece {
            Piece::Fraction(digits) => Unit::of_decimals(seen.or(digits).unwrap_or(6)),
            Piece::FractionDigits(width) => Unit::of_decimals(width.or(seen.filter(|&seen| seen > 0)).unwrap_or(6)),
            Piece::Second(_) | Piece::Rare(Item::Numeric(Numeric::Timestamp, _)) => Unit::of_decimals(0),
            Piece::Minute(_) => Unit::Micros(MINUTE),
            Piece::Hour(_) | Piece::Hour12(_) => Unit::Micros(HOUR),
            Piece::Day(_) | Piece::Rare(_) => Unit::Micros(DAY),
            Piece::Month(_) | Piece::MonthName { .. } => Unit::Month,
            _ => Unit::Year,
        };
        self.spelled(spelling).pieces.iter().map(unit).min().unwrap_or(Unit::Year)
    }

    fn with_one_clock(source: &str) -> Result<Self, String> {
        let mut pattern =
            Self { source: source.into(), pieces: Vec::new(), date_pieces: None, other_clocks: Vec::new() };
        pattern.append(source).ok_or_else(|| unknown_field(source))?;
        pattern.allow_fractions();
        pattern.date_pieces = pattern.count_date_pieces();
        if pattern.pieces.iter().all(|piece| matches!(piece, Piece::Literal(_) | Piece::Space(_))) {
            return Err(format!(
                "the time format \"{source}\" has no fields; write it like \"%d/%m/%Y %H:%M\", \
                 or as iso, unix, unix_ms, unix_us or unix_ns"
            ));
        }
        Ok(pattern)
    }

    fn append(&mut self, source: &str) -> Option<()> {
        for item in StrftimeItems::new(source) {
            match item {
                Item::Error => return None,
                Item::Literal(text) => self.pieces.extend(text.bytes().map(Piece::Literal)),
                Item::Space(text) if text.is_ascii() => self.pieces.push(Piece::Space(text.into())),
                Item::Space(text) => self.pieces.extend(text.bytes().map(Piece::Literal)),
                Item::Fixed(Fixed::RFC3339) => self.append("%Y-%m-%dT%H:%M:%S%.f%:z")?,
                item => self.pieces.push(Piece::field(item.to_owned())),
            }
        }
        Some(())
    }

    /// Loggers drop a fraction of zero, so seconds may always have one unless the pattern says what follows them.
    fn allow_fractions(&mut self) {
        let Some(at) = self.pieces.iter().position(|piece| matches!(piece, Piece::Second(_))) else { return };
        let has_fraction =
            self.pieces.iter().any(|piece| matches!(piece, Piece::Fraction(_) | Piece::FractionDigits(_)));
        if !has_fraction && !matches!(self.pieces.get(at + 1), Some(Piece::Literal(b'.' | b','))) {
            self.pieces.insert(at + 1, Piece::Fraction(Some(0)));
        }
    }

    fn count_date_pieces(&self) -> Option<usize> {
        use Piece::{Day, Hour, Hour12, Month, MonthName, Offset, Rare, ShortYear, Weekday, Year};
        let is_of_date =
            |piece: &_| matches!(piece, Year | ShortYear | Month(_) | Day(_) | MonthName { .. } | Weekday { .. });
        let Some(hour) = self.pieces.iter().position(|piece| matches!(piece, Hour(_) | Hour12(_))) else {
            return (!self.pieces.iter().any(|piece| matches!(piece, Rare(_)))).then_some(self.pieces.len());
        };
        let count = self.pieces.iter().rposition(is_of_date)? + 1;
        // Without a gap after the date, a stamp that ends there is more likely cut off.
        let is_apart = count < hour && matches!(self.pieces[hour - 1], Piece::Space(_));
        (is_apart && !self.pieces[count..].iter().any(|piece| matches!(piece, Offset(_) | Rare(_)))).then_some(count)
    }

    /// Refuses a pattern that could read no stamp, or would misread them.
    pub fn check_readable(&self) -> Result<(), &'static str> {
        let has = |wanted: fn(&Piece) -> bool| self.pieces.iter().any(wanted);
        if has(|piece| matches!(piece, Piece::Hour12(_))) && !has(|piece| matches!(piece, Piece::Meridiem(_))) {
            return Err("has a 12-hour clock but no %p for AM and PM; %H is the 24-hour clock");
        }
        if has(|piece| matches!(piece, Piece::Minute(_))) && !has(|p| matches!(p, Piece::Hour(_) | Piece::Hour12(_))) {
            return Err("has minutes (%M) but no hour; the month is %m");
        }
        let months = self.pieces.iter().filter(|piece| matches!(piece, Piece::Month(_))).count();
        if months > 1 {
            return Err("has the month (%m) twice; minutes are %M");
        }
        let mut stamp = Vec::new();
        self.write(0, &Zone::default(), &Spelling::default(), &mut stamp);
        match self.scan(&stamp, &Zone::default(), &mut Spelling::default()) {
            Some(_) => Ok(()),
            None => Err("does not give a date; it needs a year (%Y), and a month (%m) if it has a day (%d)"),
        }
    }
}

impl Piece {
    fn field(item: Item<'static>) -> Self {
        // These items have no public names.
        let is = |field| StrftimeItems::new(field).next().as_ref() == Some(&item);
        match item {
            Item::Numeric(Numeric::Year, _) => Self::Year,
            Item::Numeric(Numeric::YearMod100, _) => Self::ShortYear,
            Item::Numeric(Numeric::Month, pad) => Self::Month(pad),
            Item::Numeric(Numeric::Day, pad) => Self::Day(pad),
            Item::Numeric(Numeric::Hour, pad) => Self::Hour(pad),
            Item::Numeric(Numeric::Hour12, pad) => Self::Hour12(pad),
            Item::Numeric(Numeric::Minute, pad) => Self::Minute(pad),
            Item::Numeric(Numeric::Second, pad) => Self::Second(pad),
            // As in Python, `%S.%f` reads `.5` as half a second; `chrono` would count five nanoseconds.
            Item::Numeric(Numeric::Nanosecond, _) => Self::FractionDigits(None),
            Item::Fixed(Fixed::Nanosecond) => Self::Fraction(None),
            Item::Fixed(Fixed::Nanosecond3) => Self::Fraction(Some(3)),
            Item::Fixed(Fixed::Nanosecond6) => Self::Fraction(Some(6)),
            Item::Fixed(Fixed::Nanosecond9) => Self::Fraction(Some(9)),
            Item::Fixed(Fixed::ShortMonthName) => Self::MonthName { long: false },
            Item::Fixed(Fixed::LongMonthName) => Self::MonthName { long: true },
            Item::Fixed(Fixed::ShortWeekdayName) => Self::Weekday { long: false },
            Item::Fixed(Fixed::LongWeekdayName) => Self::Weekday { long: true },
            Item::Fixed(Fixed::LowerAmPm) => Self::Meridiem(Case::Lower),
            Item::Fixed(Fixed::UpperAmPm) => Self::Meridiem(Case::Upper),
            Item::Fixed(Fixed::TimezoneName) => Self::Offset(Style::UTC),
            Item::Fixed(Fixed::TimezoneOffset) => Self::Offset(Style::Compact),
            Item::Fixed(Fixed::TimezoneOffsetTripleColon) => Self::Offset(Style::Hours),
            _ if is("%3f") => Self::FractionDigits(Some(3)),
            _ if is("%6f") => Self::FractionDigits(Some(6)),
            _ if is("%9f") => Self::FractionDigits(Some(9)),
            _ if is("%:z") || is("%::z") || is("%#z") => Self::Offset(Style::Colon),
            _ => Self::Rare(item),
        }
    }
}

fn unknown_field(source: &str) -> String {
    let fields = source.split("%%").flat_map(|part| part.match_indices('%').map(move |(at, _)| &part[at..]));
    let mut unknown = fields.filter(|rest| StrftimeItems::new(rest).next() == Some(Item::Error));
    let rest = unknown.next().unwrap_or(source);
    let field = rest.split_inclusive(char::is_alphabetic).next().unwrap_or(rest);
    format!("the time format \"{source}\" has the unknown field {field}")
}
