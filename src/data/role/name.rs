//! What a column's name suggests.

use serde::{Deserialize, Serialize};

use super::is_whole;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hint {
    None,
    Id,
    /// What a row belongs to. As a number, that is an id.
    Owner,
    Flag,
    Counter,
    /// A running total, which need not be whole.
    Total,
    Calendar {
        greatest: u16,
    },
}

impl Hint {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words[..] {
            [.., "per" | "last" | "this" | "next" | "a", _] => Self::None,
            ["id", ..] | [.., "id" | "uuid" | "guid" | "key" | "serial" | "zip" | "zipcode" | "postcode"] => Self::Id,
            ["station" | "site" | "device" | "node" | "user" | "customer" | "channel" | "port"] => Self::Owner,
            ["is" | "has", _, ..] | [.., "flag" | "qc" | "status" | "code" | "label" | "class" | "mode"] => Self::Flag,
            [] | ["unnamed", ..] | [.., "no" | "nr" | "num" | "number" | "index" | "idx" | "row" | "record"] => {
                Self::Counter
            }
            [.., "seq" | "sequence" | "counter" | "timestamp" | "epoch" | "time" | "date"] => Self::Counter,
            ["total" | "cum" | "cumulative", ..] | [.., "total" | "cum" | "cumulative" | "odometer"] => Self::Total,
            [part, "of", _] | [.., part] => calendar(part).map_or(Self::None, |greatest| Self::Calendar { greatest }),
        }
    }

    #[inline]
    pub fn expects(self, value: f64) -> bool {
        match self {
            Self::None => false,
            Self::Total => !value.is_nan(),
            Self::Calendar { greatest } => is_whole(value) && (0.0..=greatest.into()).contains(&value),
            Self::Id | Self::Owner | Self::Flag | Self::Counter => is_whole(value),
        }
    }
}

/// Whether it is that of a compass direction, such as `wind_dir`, `WD10m` or `heading (deg)`.
pub fn names_direction(name: &str) -> bool {
    let words = words(&name.replace(|letter: char| letter.is_ascii_digit(), " "));
    let says_little = |word: &&str| matches!(*word, "deg" | "degree" | "degrees" | "avg" | "mean" | "true" | "m" | "d");
    let rest: String = words.iter().map(String::as_str).filter(|word| !says_little(word)).collect();
    let rest = rest.strip_prefix("wind").map_or(&*rest, |rest| rest.strip_prefix("from").unwrap_or(rest));
    matches!(rest, "wd" | "wdir" | "dir" | "direction" | "heading" | "bearing" | "azimuth")
}

/// The greatest value of a part of the calendar.
fn calendar(word: &str) -> Option<u16> {
    Some(match word {
        "year" | "yr" | "yyyy" => 2200,
        "quarter" => 4,
        "month" | "mnth" => 12,
        "week" => 53,
        "day" | "doy" | "dayofyear" => 366,
        "weekday" | "dow" | "dayofweek" => 7,
        "hour" => 24,
        "minute" | "second" => 60,
        _ => return None,
    })
}

/// In lower case. `sensorID` and `sensor_id` have the same.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((follows_lower && letter.is_uppercase()).then_some(' '));
        spaced.extend(letter.to_lowercase());
        follows_lower = letter.is_lowercase();
    }
    spaced.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(Into::into).collect()
}
