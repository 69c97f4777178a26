//! TODO

mod clean;
mod profile;
mod tables;

pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use tables::{Table, TableJob, Tables};
