//! What the Python package and the Java library need beyond the Rust API. Nothing in it is promised.
//!
//! It is no cargo feature, so that one build of this crate serves the program, the wheel and the jar.

pub use super::cleaning::Settled;
pub use super::emit::Emitted;
pub use super::frames::{
    Answer, Cache, Cause, Estimator, ExperimentChoices, ExperimentJob, Extent, Given, Named, Numbers, Own, OwnProblem,
    ProfileJob, ProfileOptions, Profiled, ScoreJob, Table, TableJob, Tables, Transformer, Truth, validate,
};
pub use super::frames::{Filter, Function, Goal, LEAST_RUNS, LearnJob, Reply, TrialJob};
pub use super::keyed;
pub use super::rows::{Cell, Polluted, RowCleaner, RowEngine};
pub use crate::compiler::scenario::STACK;
pub use crate::io::format::{Cancel, Returned};
pub use crate::pipeline::OnBadRow;

/// Makes a column of whole numbers the first part of the scenario's key.
pub fn keyed_by(scenario: crate::Scenario, column: &str) -> crate::Scenario {
    crate::Scenario(scenario.0.keyed_by(column))
}

pub fn read_scenario(path: &std::path::Path) -> Result<String, crate::Error> {
    Ok(crate::compiler::scenario::read(path)?.1)
}
