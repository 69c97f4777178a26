//! The field's measures, as arithmetic alone.
//!
//! Labels, scores, flags and cells come in, and figures go out. `pol score` and experiments share them.

mod affiliation;
mod errors;
mod grade;
mod ranges;
mod ranking;
mod repair;
#[cfg(test)]
mod tests;
mod volume;

pub use affiliation::affiliation;
pub use errors::Errors;
pub use grade::Grade;
pub use ranges::{Balance, Ranges, range_based};
pub use ranking::{Areas, Ranking};
pub use repair::{RepairGrade, Value};
