//! Columns: their types, and how their cells are read and written.
//!
//! Sampled cells and a schema's entries come in, and a [`Column`] for each goes out. It reads a cell into a [`Word`],
//! and writes a word as a cell.

mod bools;
mod column;
mod constraint;
mod identity;
mod infer;
mod item_path;
mod message_part;
mod narrow;
mod notation;
mod nulls;
mod reach;
mod resolution;
mod settings;
mod stamps;
mod stray;
mod style;
#[cfg(test)]
mod tests;
mod time_resolution;
mod two_part_time;
mod value;
mod word;

pub use bools::is_evident as is_evident_bool;
pub use column::{Column, Doubt};
#[cfg(any(test, feature = "avro"))]
pub use constraint::FieldType;
pub use constraint::{Constraint, Content};
pub use infer::{infer, looks_typed};
pub use item_path::{ItemPath, Step};
pub use message_part::{MESSAGE_TIMESTAMP, MessagePart};
pub use narrow::Narrow;
pub use notation::{LONG_MINUS, Spelled};
pub use nulls::{USUAL as USUAL_NULLS, is_usual as is_usual_null};
pub use reach::{Location, Reach};
pub use resolution::Resolution;
pub use settings::{Declared, Header, InputSettings};
pub use stamps::{Stamps, Trend, zone_advice};
pub use stray::{Stray, labels_totals};
pub use two_part_time::{goes_with_date, is_named_like_time, joined_time};
pub use value::Value;
pub use word::{NULL, Type, Word, bits, float};
