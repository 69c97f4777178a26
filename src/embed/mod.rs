//! What the Python package needs beyond the Rust API. Nothing in it is promised.
//!
//! It is no cargo feature, so that one build of this crate serves both the program and the wheel.

mod cell;
mod clean;
pub mod cluster;
mod layout;
mod profile;
mod rows;
mod tables;

pub use cell::Cell;
pub use clean::RowCleaner;
pub use layout::Polluted;
pub use profile::{Extent, ProfileJob, ProfileOptions, Profiled};
pub use rows::RowEngine;
pub use tables::{Table, TableJob, Tables};

pub use crate::api::cleaning::Settled;
pub use crate::api::driver::Left;
pub use crate::io::arrow::Cancel;
pub use crate::run::OnBadRow;
pub use crate::scenario::STACK;

use crate::scenario::Findings;

pub fn read_scenario(path: &std::path::Path) -> Result<String, crate::Error> {
    Ok(crate::scenario::read(path)?.1)
}

/// Each warning as `pol` prints it.
fn warnings(Findings { diagnostics, sources }: &Findings) -> Vec<String> {
    let render = |warning| crate::diagnostic::render(std::slice::from_ref(warning), sources, false);
    diagnostics.iter().map(|warning| render(warning).trim_end().to_owned()).collect()
}
