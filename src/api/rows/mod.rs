//! Rows without a schema come in one by one, such as Python's dicts, and go out polluted or cleaned.

mod cell;
mod cleaner;
mod engine;
mod layout;

pub use cell::Cell;
pub use cleaner::RowCleaner;
pub use engine::RowEngine;
pub use layout::Polluted;
