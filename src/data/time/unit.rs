//! The steps in which stamps count.

use super::{DAY, Zone, date, wall};

/// The finest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// So many microseconds, which divide a day.
    Micros(i64),
    Month,
    Year,
}

impl Unit {
    /// The last of so many decimals of a second.
    pub fn of_decimals(decimals: u8) -> Self {
        Self::Micros(10_i64.pow(6_u32.saturating_sub(decimals.into())))
    }

    /// The nearest start of a unit on the zone's clock; of two, the later.
    pub fn round(self, instant: i64, zone: &Zone) -> i64 {
        let shown = zone.wall(instant);
        let Some((start, end)) = self.around(shown) else { return instant };
        let nearest = if shown - start < end - shown { start } else { end };
        // Going by the difference keeps the two passes of a repeated hour apart.
        if self < Self::Micros(DAY) { instant + (nearest - shown) } else { zone.instant(nearest) }
    }

    fn around(self, time: i64) -> Option<(i64, i64)> {
        let (months, (year, month, _)) = match self {
            Self::Micros(step) => return Some(time - time.rem_euclid(step)).map(|start| (start, start + step)),
            Self::Month => (1, date(time)?),
            Self::Year => (12, date(time)?),
        };
        let first = (i64::from(year) * 12 + i64::from(month) - 1) / months * months;
        let start_of = |month: i64| wall(month / 12, month % 12 + 1, 1);
        start_of(first).zip(start_of(first + months))
    }
}
