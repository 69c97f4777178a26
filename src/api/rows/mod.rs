//! TODO

mod cell;
mod cleaner;
mod engine;
mod layout;

pub use cell::Cell;
pub use cleaner::RowCleaner;
pub use engine::RowEngine;
pub use layout::Polluted;
