//! Delimited text.
//!
//! Reading loses nothing: the preamble and the bytes of all chunks, encoded again, are the input. No result
//! depends on where chunk borders or short reads fall.

mod chunk;
mod decode;
mod detect;
mod faults;
mod field;
mod fields;
mod footer;
mod kind;
mod messages;
mod reader;
#[allow(unsafe_code)]
mod scan;
mod splice;
mod table;
#[cfg(test)]
mod tests;
mod write;

use std::ops::Range;

pub use chunk::Chunk;
pub use field::{Content, content, unescape};
pub use fields::Fields;
pub use reader::Reader;
pub use table::Table;
pub use write::{DelimitedSink, cut};

use crate::data::encoding::Encoding;

/// How a file is written.
#[derive(Clone, Debug)]
pub struct Dialect {
    /// A space stands for runs of blanks. A file found to have one column gets a delimiter that it does not use.
    pub delimiter: u8,
    /// The file's usual one.
    pub line_end: &'static [u8],
    pub encoding: Encoding,
}

/// What the first rows put in quotes without need.
#[derive(Clone, Debug)]
pub struct Quoting {
    /// For each column, whether all its values have them.
    pub values: Vec<bool>,
    /// Whether the nulls of such columns have them too.
    pub nulls: bool,
}

/// What the start of a file tells.
#[derive(Clone, Debug)]
pub struct Head {
    pub dialect: Dialect,
    pub quoting: Quoting,
    /// Trimmed; `c1`, `c2` and so on without a header; empty for an unnamed column; numbered if repeated.
    pub names: Vec<String>,
    /// Everything before the first data line, in UTF-8, with a byte order mark as U+FEFF.
    pub preamble: Vec<u8>,
    /// The header within the preamble, without byte order mark and line end.
    pub header: Option<Range<usize>>,
    /// Likewise, the full-width lines after it.
    pub unit_lines: Vec<Range<usize>>,
    /// From 1.
    pub header_line: Option<u64>,
    /// From 1.
    pub data_line: u64,
    /// For each column, the unquoted, unpadded cells of the first 1,000 well-formed rows within 16 MiB.
    pub sample: Vec<Vec<Vec<u8>>>,
    /// The lines of those rows.
    pub sample_lines: Vec<u64>,
}
