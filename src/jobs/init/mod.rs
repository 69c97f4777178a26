//! A first scenario for an input: what all of its rows show, written as declarations.
//!
//! The inputs are read once. Statistics of each column decide its type, the nulls, the event time and the key, and the
//! text of a scenario goes out.

mod column_stats;
mod entry;
mod event_time;
mod input_stats;
mod key;
mod nulls;
mod numbers;
mod page;
mod parts;
mod rules;
mod times;

pub use self::nulls::Sentinel;
pub use self::parts::Parts;

use self::input_stats::InputStats;
use crate::compiler::scenario::Parsed;
use crate::pipeline::{Failure, Job, Observer, Source};

/// What the source of [`scenario`] is to be opened with.
pub fn with_all_keys(given: &Parsed) -> Parsed {
    Parsed { modules: given.modules.only(|_| true), declarations: given.declarations.clone() }.with_late_keys()
}

/// Reads the source once, and gives the text of a scenario.
pub fn scenario(source: Source<'_>, observer: &dyn Observer) -> Result<String, Failure> {
    Ok(page::write(&InputStats::of(source, observer)?))
}

/// The declarations of a first scenario.
pub struct Guess {
    /// The `input` block, in which no sentinel is the marker that nulls are written as.
    pub input: String,
    /// The `schema`, `time` and `key`.
    pub rest: String,
    pub sentinels: Vec<Sentinel>,
}

pub fn guess(given: &Parsed, job: &Job, observer: &dyn Observer) -> Result<Guess, Failure> {
    Ok(page::guess(&InputStats::of(Source::open(given, job)?, observer)?))
}

/// The column `aside` is taken neither for the time nor for the key.
pub fn parts(given: &Parsed, job: &Job, aside: Option<&str>, observer: &dyn Observer) -> Result<Parts, Failure> {
    Ok(parts::of(&InputStats::of(Source::open(given, job)?, observer)?, aside))
}

/// The likely key, as a scenario writes its columns. It reads only the start of a long input.
pub fn key(given: &Parsed, job: &Job) -> Result<Vec<String>, Failure> {
    Ok(parts::of(&InputStats::for_key(Source::open(given, job)?)?, None).key)
}
