//! Which row of the input each row of the output comes from. Ids cannot tell: a declared one may repeat.

use crate::data::table::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lineage {
    /// A place in the input, from 1.
    pub source: Word,
    /// Whether the log has a record for the row.
    pub is_dirty: bool,
}

impl Lineage {
    pub(super) fn write(self, out: &mut Vec<u8>) {
        out.extend((self.source << 1 | Word::from(self.is_dirty)).to_le_bytes());
    }

    pub fn read_all(bytes: &[u8]) -> Vec<Self> {
        let words = bytes.as_chunks().0.iter().map(|&word| Word::from_le_bytes(word));
        words.map(|word| Self { source: word >> 1, is_dirty: word & 1 == 1 }).collect()
    }
}
