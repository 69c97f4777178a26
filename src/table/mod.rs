//! Columns: their types, and how their cells are read and written.

mod bools;
mod column;
mod infer;
mod narrow;
mod notation;
mod nulls;
mod settings;
#[cfg(test)]
mod tests;
mod word;

pub use bools::is_evident as is_evident_bool;
pub use column::{Column, Doubt};
pub use infer::{infer, looks_typed};
pub use narrow::Narrow;
pub use notation::Spelled;
pub use nulls::{USUAL as USUAL_NULLS, is_usual as is_usual_null};
pub use settings::{Declared, Header, InputSettings};
pub use word::{NULL, Type, Word, bits, float};
