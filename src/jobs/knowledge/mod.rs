//! What experiments have shown, as records that `pol suggest` can compare with a new input.
//!
//! Records and the description of an input come in, and preparations go out, the most promising first.

mod rank;
mod record;
mod situation;
#[cfg(test)]
mod tests;

pub use rank::{Candidate, Evidence, Gain, Question, rank};
pub use record::{Action, Outcome, Record, VERSION, read, write};
pub use situation::{Situation, quantile};

/// The records that come with the program. `examples/thesis/study.py` writes them.
pub fn shipped() -> Vec<Record> {
    read("the shipped records", include_str!("shipped.jsonl")).expect("a test reads them")
}
