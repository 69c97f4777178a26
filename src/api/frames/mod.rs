//! Record batches in memory come in, and go out polluted, cleaned or profiled, the same way as an Arrow file.

mod clean;
mod experiment;
mod profile;
mod score;
mod tables;
mod trials;

pub use experiment::{
    Answer, Cause, Estimator, ExperimentChoices, ExperimentJob, Named, Numbers, Own, OwnProblem, Transformer,
};
pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use score::{Given, ScoreJob};
pub use tables::{Table, TableJob, Tables};
pub use trials::{Filter, Function, Goal, LEAST_RUNS, Reply, TrialJob};
