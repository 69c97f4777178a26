//! The texts of one batch, each named by a word.
//!
//! Up to seven bytes are stored in the word itself, with their count in its top byte. Most cells are that short,
//! so they are compared, moved and remembered like numbers. A longer text's word holds its place in an arena.

use std::ops::Deref;

use crate::data::table::{NULL, Word};

const LENGTH_BITS: u32 = 27;

#[derive(Clone, Debug, Default)]
pub struct Texts {
    arena: Vec<u8>,
    overflowed: bool,
}

/// The bytes of a text, which are UTF-8.
pub enum Text<'a> {
    Short([u8; 8]),
    Long(&'a [u8]),
}

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Text::Short(bytes) => &bytes[..usize::from(bytes[7] & 7)],
            Text::Long(bytes) => bytes,
        }
    }
}

impl Text<'_> {
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(self).unwrap_or_default()
    }
}

impl Texts {
    /// Set in the word of a text that lies in the arena.
    pub const LONG: Word = 1 << 62;
    /// Set in the word of a spelling that is written even if the value is unchanged.
    pub const VERBATIM: Word = 1 << 61;
    /// The limit on a record is also the limit on a text that a scenario makes.
    pub const LONGEST: usize = 64 << 20;
    /// For all the texts of a batch.
    const ARENA_LIMIT: usize = (2 << 30) - 1;

    /// Starts a batch: nothing is left but the constants.
    pub fn reset(&mut self, constants: &Texts) {
        self.arena.clear();
        self.arena.extend_from_slice(&constants.arena);
        self.overflowed = false;
    }

    pub fn add(&mut self, text: &str) -> Word {
        self.add_bytes(text.as_bytes())
    }

    #[inline]
    pub fn add_bytes(&mut self, text: &[u8]) -> Word {
        if text.len() < 8 {
            let bytes = text.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte));
            return Self::short(bytes, text.len());
        }
        if self.overflowed || text.len() > Self::LONGEST || !self.make_room(text.len()) {
            return self.overflow();
        }
        let start = self.arena.len();
        self.arena.extend_from_slice(text);
        Self::LONG | (start as Word) << LENGTH_BITS | text.len() as Word
    }

    /// Adds a cell's [identity](crate::data::table::Column::identity), whose word differs from that of any value.
    pub fn add_identity(&mut self, identity: &[u8]) -> Word {
        self.add_bytes(&[b"identity", identity].concat())
    }

    /// The word of the text that is the first `length` bytes, at most seven, of a little-endian word.
    #[inline]
    pub fn short(bytes: Word, length: usize) -> Word {
        bytes & ((1 << (8 * length)) - 1) | (length as Word) << 56
    }

    #[inline]
    fn make_room(&mut self, length: usize) -> bool {
        let (size, capacity) = (self.arena.len(), self.arena.capacity());
        let needed = size + length;
        if needed <= capacity {
            return true;
        }
        let doubled = (2 * capacity).max(needed).min(Self::ARENA_LIMIT);
        needed <= doubled && self.arena.try_reserve_exact(doubled - size).is_ok()
    }

    /// The parts with `separator` between them. Their length is checked before any is copied.
    pub fn join(&mut self, parts: &[Word], separator: Word) -> Word {
        let separators = self.bytes(separator).len().saturating_mul(parts.len().saturating_sub(1));
        if parts.iter().map(|&part| self.bytes(part).len()).fold(separators, usize::saturating_add) > Self::LONGEST {
            return self.overflow();
        }
        let parts: Vec<_> = parts.iter().map(|&part| self.string(part)).collect();
        self.add(&parts.join(self.bytes(separator).as_str()))
    }

    /// Notes that a text was too long to make. The engine stops the run, so the null is never seen, and until then no
    /// long text is made.
    pub fn overflow(&mut self) -> Word {
        self.overflowed = true;
        NULL
    }

    pub fn overflowed(&self) -> bool {
        self.overflowed
    }

    /// A null reads as the empty text.
    #[inline]
    pub fn bytes(&self, word: Word) -> Text<'_> {
        if word & Self::LONG == 0 {
            return Text::Short(word.to_le_bytes());
        }
        let place = (word & (Self::VERBATIM - 1)) as u64;
        let (start, length) = ((place >> LENGTH_BITS) as usize, (place & ((1 << LENGTH_BITS) - 1)) as usize);
        Text::Long(&self.arena[start..start + length])
    }

    pub fn string(&self, word: Word) -> String {
        self.bytes(word).as_str().to_owned()
    }

    /// The text that `change` makes of another.
    pub fn map(&mut self, word: Word, change: impl FnOnce(&str) -> String) -> Word {
        let changed = change(self.bytes(word).as_str());
        self.add(&changed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_of_every_length_come_back_with_or_without_the_verbatim_mark() {
        let mut texts = Texts::default();
        for length in 0..12 {
            let text = &"\u{7f}bcdefghijkl"[..length];
            let word = texts.add(text);
            assert_ne!(word, NULL);
            assert_eq!(texts.string(word), text);
            assert_eq!(texts.string(word | Texts::VERBATIM), text);
        }
    }
}
