//! Columns: their types, and how their cells are read and written.

mod settings;
mod word;

pub use settings::{Declared, Header, InputSettings};
pub use word::{NULL, Type, Word, bits, float};
