//! How a column's stamps are read and written.

use std::sync::Arc;

use super::epoch::{self, UNITS};
use super::offset::Offset;
use super::pattern::Pattern;
use super::region::Region;
use super::spelling::{Precision, Spelling};
use super::{DAY, EARLIEST, HOUR, LATEST, MINUTE, SECOND, Unit, Zone, iso};

#[derive(Clone, Debug)]
pub struct Format {
    kind: Kind,
    /// Decides whatever the stamp being replaced does not show.
    usual: Spelling,
}

#[derive(Clone, Debug)]
enum Kind {
    Iso,
    Epoch(epoch::Unit),
    Pattern(Arc<Pattern>),
}

impl Format {
    pub fn iso() -> Self {
        Self { kind: Kind::Iso, usual: Spelling::default() }
    }

    /// ISO stamps that end in `Z`, with as much of a fraction as each needs.
    pub fn iso_in_utc() -> Self {
        let usual = Self::iso().spelling_of(b"2000-01-01T00:00:00Z", &Zone::default());
        Self { kind: Kind::Iso, usual: Spelling { fraction: None, ..usual } }
    }

    /// A strftime pattern, or one of `iso`, `unix`, `unix_ms`, `unix_us` and `unix_ns`.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let kind = match UNITS.iter().find(|unit| unit.name == pattern) {
            Some(&unit) => Kind::Epoch(unit),
            None if pattern == "%s" => Kind::Epoch(UNITS[0]),
            None if pattern == "iso" => Kind::Iso,
            None => Kind::Pattern(Arc::new(Pattern::new(pattern)?)),
        };
        Ok(Self { kind, usual: Spelling::default() })
    }

    /// Like `new`, but refuses a pattern that only serves for writing, such as `%H:%M`.
    pub fn for_reading(pattern: &str) -> Result<Self, String> {
        let format = Self::new(pattern)?;
        if let Kind::Pattern(pieces) = &format.kind {
            pieces.check_readable().map_err(|problem| format!("the time format \"{pattern}\" {problem}"))?;
        }
        Ok(format)
    }

    /// What `new` takes to make this format; nothing for ISO.
    pub fn pattern(&self) -> Option<&str> {
        match &self.kind {
            Kind::Iso => None,
            Kind::Epoch(unit) => Some(unit.name),
            Kind::Pattern(pattern) => Some(&pattern.source),
        }
    }

    /// Whether a stamp is a count since 1970.
    #[inline]
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Epoch(_))
    }

    /// Whether the usual stamp is a count or has an offset.
    pub fn is_absolute(&self) -> bool {
        self.is_numeric() || self.usual.offset.is_some()
    }

    /// Whether it is a pattern that has no place for an offset.
    pub fn is_local(&self) -> bool {
        matches!(&self.kind, Kind::Pattern(pattern) if !pattern.has_offset())
    }

    /// Takes on the spelling of some stamps, the first counting most. One stamp alone may not show it all.
    pub fn spelled_like(self, stamps: &[&[u8]]) -> Self {
        self.spelled_like_in(stamps, &Zone::default())
    }

    /// For stamps that may hold abbreviations of `zone`.
    pub fn spelled_like_in(mut self, stamps: &[&[u8]], zone: &Zone) -> Self {
        for stamp in stamps.iter().rev() {
            self.usual = self.spelling_of(stamp, zone).without_nanos();
        }
        self
    }

    /// The zone that a stamp names in full, and whether it gives an offset too.
    pub fn zone_named_by(&self, stamp: &[u8]) -> Option<(&'static Zone, bool)> {
        let mut spelling = Spelling::default();
        self.scan(stamp, &Zone::default(), &mut spelling)?;
        let region = spelling.bracketed.or(spelling.offset.and_then(Offset::region));
        region.map(Region::zone).map(|zone| (zone, spelling.bracketed.is_some()))
    }

    /// Whether a stamp has the very clock of the pattern, and not one of the others that it reads.
    pub(super) fn has_clock_of(&self, stamp: &[u8]) -> bool {
        let mut spelling = Spelling::default();
        self.scan(stamp, &Zone::default(), &mut spelling).is_some() && spelling.other_clock.is_none()
    }

    /// The finest step that a stamp written like this one shows.
    pub fn unit(&self, like: &[u8], zone: &Zone) -> Unit {
        let spelling = self.spelling_of(like, zone);
        let decimals = spelling.fraction.map(|fraction| fraction.digits);
        match (&self.kind, spelling.precision) {
            (Kind::Epoch(unit), _) => Unit::Micros(unit.step(decimals.unwrap_or(0))),
            (Kind::Pattern(pattern), _) => pattern.unit(&spelling),
            (Kind::Iso, Precision::Day) => Unit::Micros(DAY),
            (Kind::Iso, Precision::Hour) => Unit::Micros(HOUR),
            (Kind::Iso, Precision::Minute) => Unit::Micros(MINUTE),
            (Kind::Iso, Precision::Second) => Unit::of_decimals(decimals.unwrap_or(6)),
        }
    }

    /// The instant of a stamp. One without an offset is in `zone`.
    #[inline]
    pub fn read(&self, text: &[u8], zone: &Zone) -> Option<i64> {
        self.scan(text, zone, &mut Spelling::default()).filter(|instant| (EARLIEST..=LATEST).contains(instant))
    }

    /// The nanoseconds that a stamp shows beyond its instant.
    pub fn nanos(&self, text: &[u8]) -> u16 {
        self.spelling_of(text, &Zone::default()).nanos()
    }

    /// Whether this is a stamp that shows no time of day.
    pub fn is_date(&self, text: &[u8]) -> bool {
        let mut spelling = Spelling::default();
        self.scan(text, &Zone::default(), &mut spelling).is_some() && spelling.precision == Precision::Day
    }

    /// Writes an instant as the stamp `like` is written, flooring what that does not show. Digits below a microsecond
    /// are those of `like`, since zeros would mark the stamp as changed, unless the instant was set to a round one.
    pub fn write(&self, instant: i64, like: &[u8], zone: &Zone, out: &mut Vec<u8>) {
        let mut spelling = self.spelling_of(like, zone);
        if spelling.nanos() != 0 && instant % 1000 == 0 {
            let moved_by_seconds = self.read(like, zone).is_some_and(|old| (instant - old) % SECOND == 0);
            spelling = if moved_by_seconds { spelling } else { spelling.without_nanos() };
        }
        match &self.kind {
            Kind::Iso => iso::write(instant, zone, &spelling, out),
            Kind::Epoch(unit) => unit.write(instant, &spelling, out),
            Kind::Pattern(pattern) => pattern.write(instant, zone, &spelling, out),
        }
    }

    #[inline]
    fn spelling_of(&self, stamp: &[u8], zone: &Zone) -> Spelling {
        let mut spelling = self.usual;
        self.scan(stamp, zone, &mut spelling).map_or(self.usual, |_| spelling)
    }

    #[inline]
    fn scan(&self, text: &[u8], zone: &Zone, spelling: &mut Spelling) -> Option<i64> {
        match &self.kind {
            Kind::Iso => iso::scan(text, zone, spelling),
            Kind::Epoch(unit) => unit.scan(text, spelling),
            Kind::Pattern(pattern) => pattern.scan(text, zone, spelling),
        }
    }
}
