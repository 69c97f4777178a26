//! Results as tables.
//!
//! The results of the experiments come in. Out come CSV files or record batches, and the closing text for the terminal.

mod files;
mod terminal;

pub use files::{SHEETS, Sheet};
pub use terminal::terminal_table;
