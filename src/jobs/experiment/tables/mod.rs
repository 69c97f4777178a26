//! Results as tables.

mod files;
mod terminal;

pub use files::{detectors_csv, runs_csv, scores_csv};
pub use terminal::terminal_table;
