//! Record batches in memory come in, and go out polluted, cleaned or profiled, the same way as an Arrow file.

mod cache;
mod clean;
mod episodes;
mod experiment;
mod learn;
mod profile;
mod score;
mod tables;
mod trials;
mod truth;

pub use cache::Cache;
pub use experiment::{
    Answer, Cause, Estimator, ExperimentChoices, ExperimentJob, Named, Numbers, Own, OwnProblem, Transformer,
};
pub use learn::LearnJob;
pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use score::{Given, ScoreJob};
pub use tables::{TableJob, Tables, validate};
pub use trials::{Filter, Function, Goal, LEAST_RUNS, Reply, TrialJob};
pub use truth::{Table, Truth};
