//! Record batches in memory come in, and go out polluted, cleaned or profiled, the same way as an Arrow file.

mod clean;
mod profile;
mod tables;
mod trials;

pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use tables::{Table, TableJob, Tables};
pub use trials::{Filter, Function, Goal, LEAST_RUNS, Reply, TrialJob};
