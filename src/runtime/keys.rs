//! Gives each key a slot in the state, in the order in which keys first come.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::Texts;
use crate::data::table::{NULL, Type, Word, bits, float};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys {
    /// Keys of one column whose word says it all, which are most keys.
    #[serde(with = "crate::runtime::sorted")]
    words: HashMap<Word, u32>,
    #[serde(with = "crate::runtime::sorted")]
    others: HashMap<Vec<u8>, u32>,
}

impl Keys {
    /// The slot that no key owns, whose state stays blank.
    pub const UNSEEN: u32 = 0;

    /// One part of a key: a value, or else the text of its identity if that is not null.
    #[inline]
    pub fn part(ty: Type, value: Word, identity: Word) -> (Type, Word) {
        if identity == NULL { (ty, value) } else { (Type::Text, identity) }
    }

    /// A key from a value and an identity for each of its types.
    pub fn parts(types: &[Type], words: &[Word]) -> impl Iterator<Item = (Type, Word)> {
        types.iter().zip(words.chunks(2)).map(|(&ty, pair)| Self::part(ty, pair[0], pair[1]))
    }

    /// The number of slots, [`Keys::UNSEEN`] among them.
    pub fn slots(&self) -> usize {
        1 + self.words.len() + self.others.len()
    }

    pub fn find(&self, key: &[(Type, Word)], texts: &Texts) -> u32 {
        let found = match single_word(key) {
            Some(word) => self.words.get(&word),
            None => {
                let mut encoded = Vec::new();
                encode(key, texts, &mut encoded);
                self.others.get(encoded.as_slice())
            }
        };
        found.copied().unwrap_or(Self::UNSEEN)
    }

    #[inline]
    pub fn find_or_add(&mut self, key: &[(Type, Word)], texts: &Texts, scratch: &mut Vec<u8>) -> u32 {
        let next = self.slots() as u32;
        if let Some(word) = single_word(key) {
            return *self.words.entry(word).or_insert(next);
        }
        scratch.clear();
        encode(key, texts, scratch);
        *self.others.entry_ref(scratch.as_slice()).or_insert(next)
    }
}

#[inline]
fn single_word(key: &[(Type, Word)]) -> Option<Word> {
    match *key {
        [] => Some(0),
        [(Type::Text, word)] if word & Texts::LONG != 0 => None,
        [(ty, word)] => Some(canonical(ty, word)),
        _ => None,
    }
}

/// One word for all NaNs, and one for both zeros.
#[inline]
fn canonical(ty: Type, word: Word) -> Word {
    match ty {
        Type::Float if ty.is_null(word) => NULL,
        Type::Float => bits(float(word) + 0.0),
        _ => word,
    }
}

fn encode(key: &[(Type, Word)], texts: &Texts, out: &mut Vec<u8>) {
    for &(ty, word) in key {
        if ty == Type::Text && word & Texts::LONG != 0 {
            let text = texts.bytes(word);
            out.extend_from_slice(&(Texts::LONG | text.len() as Word).to_le_bytes());
            out.extend_from_slice(&text);
        } else {
            out.extend_from_slice(&canonical(ty, word).to_le_bytes());
        }
    }
}
