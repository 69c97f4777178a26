//! Finds out which preparation helps a model.
//!
//! A *trial* is one stream, polluted or not, under one seed. It is cut into windows. In each, every preparation runs
//! afresh, and a model learns from the first tuples and predicts the rest. [`run`] runs a trial for each level and
//! seed of the experiments, and sums them up.

mod blind;
mod copies;
mod design;
mod input;
mod lagged;
mod measure;
mod model;
mod naive;
pub mod own;
mod records;
mod results;
mod sweep;
mod tables;
mod target;
#[cfg(test)]
mod tests;
mod trial;
mod windows;

pub use design::{Choices, Design};
pub use input::Input;
pub use measure::Score;
pub use records::knowledge_jsonl;
pub use results::{Candidate, Detection, LEAST_BASE, Level, Results, Spread};
pub use sweep::run;
pub use tables::{SHEETS, Sheet, terminal_table};
pub use target::Target;
pub use trial::{Progress, Setup, score};
pub use windows::cuts;
