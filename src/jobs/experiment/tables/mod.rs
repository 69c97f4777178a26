//! Results as tables.
//!
//! The results of the experiments come in. Out come CSV files, and the closing text for the terminal.

mod files;
mod terminal;

pub use files::{detectors_csv, runs_csv, scores_csv};
pub use terminal::terminal_table;
