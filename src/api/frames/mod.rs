//! Record batches in memory come in, and go out polluted, cleaned or profiled, the same way as an Arrow file.

mod clean;
mod profile;
mod tables;

pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use tables::{Table, TableJob, Tables};
