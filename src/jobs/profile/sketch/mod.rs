//! Summaries of a stream of words in fixed room. Each depends on the words and their order, and on nothing else.

mod distinct;
mod frequent;
mod kll;

pub use distinct::Distinct;
pub use frequent::Frequent;
pub use kll::Kll;

/// The finaliser of SplitMix64. Unlike a hash map's hasher, it is the same in every process and on every platform.
#[inline]
pub fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

pub fn hash(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let last = rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    let words = words.iter().map(|word| u64::from_le_bytes(*word)).chain([last]);
    words.fold(mix(bytes.len() as u64), |hash, word| mix(hash ^ word))
}
