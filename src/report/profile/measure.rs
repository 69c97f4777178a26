//! The figures that are followed over the windows, and what is to blame for a bad one.

use serde_json::{Map, Value};

use crate::data::text::excerpt;
use crate::jobs::profile::{KeyFigures, Quality, Window};

/// The dimensions come first, in the order of [`Quality::NAMES`].
pub const MEASURES: usize = 8;
const COMPLETENESS: usize = 0;
const ACCURACY: usize = 1;
const CONSISTENCY: usize = 2;
pub const VOLUME: usize = 6;
const GAPS: usize = 7;

pub fn name(measure: usize) -> &'static str {
    Quality::NAMES.into_iter().chain(["volume", "gaps"]).nth(measure).expect("it is a measure")
}

/// The greater, the worse. Nothing if it is flawless, which no volume is known to be.
pub fn badness(measure: usize, value: f64) -> Option<f64> {
    match measure {
        VOLUME => Some(-value),
        GAPS => (value > 0.0).then_some(value),
        _ => (value < 1.0).then_some(1.0 - value),
    }
}

/// Those of one window, at one key or at all.
#[derive(Clone, Copy)]
pub struct Figures(pub [Option<f64>; MEASURES]);

impl Figures {
    pub const EMPTY: Self = Self([None, None, None, None, None, None, Some(0.0), None]);

    pub fn new(quality: &Quality, volume: u64, gaps: Option<u64>) -> Self {
        let [a, b, c, d, e, f] = quality.shares();
        Self([a, b, c, d, e, f, Some(volume as f64), gaps.map(|gaps| gaps as f64)])
    }

    pub fn of_key(key: &KeyFigures) -> Self {
        Self::new(&key.quality, key.volume, key.gaps)
    }

    pub fn volume(&self) -> f64 {
        self.0[VOLUME].unwrap_or(0.0)
    }
}

#[derive(Default)]
pub struct Blame {
    pub key: Option<String>,
    /// A column or a rule, and how many others failed too.
    pub cause: Option<(String, usize)>,
}

/// The key with the most failures in a measure other than the volume.
pub fn worst_key(measure: usize, keys: &[KeyFigures]) -> Option<&KeyFigures> {
    let failures = |key: &KeyFigures| {
        let badness = badness(measure, Figures::of_key(key).0[measure]?)?;
        Some(if measure == GAPS { badness } else { badness * key.volume as f64 })
    };
    let failing = keys.iter().rev().filter_map(|key| Some((failures(key)?, key)));
    failing.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, key)| key)
}

/// What failed most in a whole window.
pub fn cause(measure: usize, window: &Window) -> Option<(String, usize)> {
    let share_failed = |share: Option<f64>| 1.0 - share.unwrap_or(1.0);
    let columns = window.columns.iter();
    match measure {
        COMPLETENESS => worst(columns.map(|column| (share_failed(column.completeness), column.name.clone()))),
        ACCURACY => worst(columns.map(|column| (share_failed(column.accuracy), column.name.clone()))),
        CONSISTENCY => {
            let names = |side: &Map<String, Value>| side.keys().cloned().collect::<Vec<_>>().join(", ");
            let rules = window.rules.iter().map(|rule| (rule.violations as f64, rule.rule.clone()));
            worst(rules.chain(window.violated.iter().map(|broken| {
                let sides = [&broken.dependency.given, &broken.dependency.then].map(names);
                (broken.violations as f64, sides.join(" → "))
            })))
        }
        _ => None,
    }
}

/// What failed most at one of a window's keys. A rule is known only if no other can be meant.
pub fn cause_at_key(measure: usize, window: &Window, key: &KeyFigures) -> Option<(String, usize)> {
    match key.worst_columns.get(measure).filter(|column| column.among > 0) {
        Some(column) => Some((excerpt(window.columns.get(column.index)?.name.as_bytes()), column.among - 1)),
        None => {
            cause(measure, window).filter(|(_, others)| *others == 0 || key.volume + window.bad_rows == window.volume)
        }
    }
}

fn worst(failures: impl Iterator<Item = (f64, String)>) -> Option<(String, usize)> {
    let failing: Vec<_> = failures.filter(|(failed, _)| *failed > 0.0).collect();
    let (_, name) = failing.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((excerpt(name.as_bytes()), failing.len() - 1))
}
