//! JSON Lines, and arrays of objects as if they were that.
//!
//! The reader only finds line ends. Each thread then finds the values in its own chunk, and changed ones are spliced
//! in where they stand. No result depends on where chunk borders or short reads fall.

mod array;
mod columns;
mod decode;
mod infer;
mod inside;
mod items;
mod keys;
mod late;
mod lines;
mod members;
mod messages;
mod outside;
mod parse;
mod rewrite;
mod rows;
mod sample;
mod splice;
mod survey;
mod syntax;
mod table;
mod templates;
#[cfg(test)]
mod tests;
mod value;
mod walk;

pub use late::MOST_LATE_KEYS;
pub use members::{append_member, cut_finished, has_member};
pub use outside::span;
#[cfg(feature = "avro")]
pub use outside::{new_chunk, text_at};
pub use splice::cut;
pub use survey::Survey;
pub use table::Table;
pub use value::{Sort, is_number, write_string, write_value};
