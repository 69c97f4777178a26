//! Values as text and as words: numbers, times, columns and encodings.
//!
//! Sampled cells come in, and each column's type and style come out. With those, a cell is read into a 64-bit word
//! and a word is written as the input would spell it. Nothing here opens a file or runs a scenario.

pub mod encoding;
pub mod number;
pub mod role;
pub mod source_text;
pub mod table;
pub mod text;
pub mod time;
