//! JSON Lines, and arrays of objects as if they were that.
//!
//! The reader only finds line ends. Each thread then finds the values in its own chunk, and changed ones are spliced
//! in where they stand. No result depends on where chunk borders or short reads fall.

mod array;
mod columns;
mod decode;
mod keys;
mod lines;
mod messages;
mod parse;
mod rewrite;
mod rows;
mod sample;
mod splice;
mod syntax;
mod table;
mod templates;
#[cfg(test)]
mod tests;
mod value;

pub use splice::cut;
pub use table::Table;
pub use value::{Sort, is_number, write_string, write_value};
