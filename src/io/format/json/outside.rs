//! For the formats that show their rows as lines of JSON.

use std::ops::Range;

use super::rows::Rows;
use crate::io::format::Chunk;

#[cfg(feature = "avro")]
pub fn new_chunk() -> Box<dyn Chunk> {
    Box::<Rows>::default()
}

/// Where a cell's value is in the text that a decoded chunk was loaded with. That of an absent key is empty.
#[inline]
pub fn span(chunk: &dyn Chunk, row: usize, column: usize) -> Range<usize> {
    chunk.expect::<Rows>().span(row, column)
}

/// The cell of the single value that starts there; nothing for a null.
#[cfg(feature = "avro")]
pub fn text_at(lines: &[u8], start: usize) -> Option<Vec<u8>> {
    let rest = &lines[start..];
    if rest.starts_with(b"\"") {
        return serde_json::Deserializer::from_slice(rest).into_iter::<String>().next()?.ok().map(String::into_bytes);
    }
    rest.split(|byte| b",]}".contains(byte)).next().filter(|token| *token != b"null").map(<[u8]>::to_vec)
}
