//! The words of a ChaCha8 stream, in bulk and one by one.
//!
//! `rand_chacha` makes them in bulk, four blocks at a time. That is too few for AVX-512 and too many for a single word,
//! so those two cases have code of their own, which the tests hold to it.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::data::number::{has_avx512, widest};
use crate::data::table::Word;

const BLOCKS: usize = 16;
const BLOCK_WORDS: usize = 8;
/// "expand 32-byte k"
const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];

/// Fills in the stream's 64-bit words from the one at `first` on.
pub fn fill(key: [u64; 4], first: u64, words: &mut [Word]) {
    if has_avx512() { fill_by_sixteen(key, first, words) } else { fill_by_four(key, first, words) }
}

fn fill_by_four(key: [u64; 4], first: u64, words: &mut [Word]) {
    let mut seed = [0; 32];
    seed.copy_from_slice(key.map(u64::to_le_bytes).as_flattened());
    let (mut stream, mut bytes) = (ChaCha8Rng::from_seed(seed), [0; 2048]);
    stream.set_word_pos(2 * u128::from(first));
    for words in words.chunks_mut(bytes.len() / 8) {
        stream.fill_bytes(&mut bytes[..8 * words.len()]);
        for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = Word::from_le_bytes(*bytes);
        }
    }
}

fn fill_by_sixteen(key: [u64; 4], first: u64, mut words: &mut [Word]) {
    let key = halved(key);
    let (mut counter, mut skipped) = (first / BLOCK_WORDS as u64, first as usize % BLOCK_WORDS);
    let mut blocks = [[0; BLOCK_WORDS]; BLOCKS];
    while !words.is_empty() {
        widest(
            #[inline(always)]
            || some_blocks(key, counter, &mut blocks),
        );
        let fresh = &blocks.as_flattened()[std::mem::take(&mut skipped)..];
        let (filled, rest) = words.split_at_mut(fresh.len().min(words.len()));
        filled.copy_from_slice(&fresh[..filled.len()]);
        (words, counter) = (rest, counter + BLOCKS as u64);
    }
}

/// The stream's 64-bit word at one position.
pub fn word(key: [u64; 4], position: u64) -> Word {
    let (counter, at) = (position / BLOCK_WORDS as u64, 2 * (position as usize % BLOCK_WORDS));
    let halves = block(halved(key), [counter as u32, (counter >> 32) as u32]);
    Word::from(halves[at]) | Word::from(halves[at + 1]) << 32
}

#[inline(always)]
fn halved(key: [u64; 4]) -> [u32; 8] {
    std::array::from_fn(|half| (key[half / 2] >> (32 * (half % 2))) as u32)
}

#[inline(always)]
fn some_blocks(key: [u32; 8], counter: u64, blocks: &mut [[Word; BLOCK_WORDS]; BLOCKS]) {
    // One wider number in this loop would halve the blocks that a vector takes.
    let (low, high, mut halves) = (counter as u32, (counter >> 32) as u32, [[0; BLOCKS]; 16]);
    for at in 0..BLOCKS {
        let own = low.wrapping_add(at as u32);
        for (halves, half) in halves.iter_mut().zip(block(key, [own, high + u32::from(own < low)])) {
            halves[at] = half;
        }
    }
    for (at, words) in blocks.iter_mut().enumerate() {
        for (word, [lower, upper]) in words.iter_mut().zip(halves.as_chunks().0) {
            *word = Word::from(lower[at]) | Word::from(upper[at]) << 32;
        }
    }
}

/// Its rounds are no loop, since only an innermost one is vectorised.
#[inline(always)]
fn block([e, f, g, h, i, j, k, l]: [u32; 8], [low, high]: [u32; 2]) -> [u32; 16] {
    let [a, b, c, d] = CONSTANTS;
    let start = [a, b, c, d, e, f, g, h, i, j, k, l, low, high, 0, 0];
    let mut state = start;
    double_round(&mut state);
    double_round(&mut state);
    double_round(&mut state);
    double_round(&mut state);
    for (half, first) in state.iter_mut().zip(start) {
        *half = half.wrapping_add(first);
    }
    state
}

#[inline(always)]
fn double_round(state: &mut [u32; 16]) {
    quarter_round(state, [0, 4, 8, 12]);
    quarter_round(state, [1, 5, 9, 13]);
    quarter_round(state, [2, 6, 10, 14]);
    quarter_round(state, [3, 7, 11, 15]);
    quarter_round(state, [0, 5, 10, 15]);
    quarter_round(state, [1, 6, 11, 12]);
    quarter_round(state, [2, 7, 8, 13]);
    quarter_round(state, [3, 4, 9, 14]);
}

#[inline(always)]
fn quarter_round(state: &mut [u32; 16], [a, b, c, d]: [usize; 4]) {
    step(state, [a, b, d], 16);
    step(state, [c, d, b], 12);
    step(state, [a, b, d], 8);
    step(state, [c, d, b], 7);
}

#[inline(always)]
fn step(state: &mut [u32; 16], [sum, term, mixed]: [usize; 3], rotation: u32) {
    state[sum] = state[sum].wrapping_add(state[term]);
    state[mixed] = (state[mixed] ^ state[sum]).rotate_left(rotation);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_three_ways_give_the_same_words() {
        let key = [7, u64::MAX, 1 << 40, 0x0123_4567_89ab_cdef];
        // The third stretch passes the 2³²nd block.
        for (first, count) in [(0, 20), (29, 700), ((8 << 32) - 100, 300), (128, 128), (1 << 63, 3), (u64::MAX, 1)] {
            let (mut by_four, mut by_sixteen) = (vec![0; count], vec![0; count]);
            fill_by_four(key, first, &mut by_four);
            fill_by_sixteen(key, first, &mut by_sixteen);
            assert_eq!(by_sixteen, by_four, "from {first}");
            assert!(by_four.iter().zip(0..).all(|(&expected, at)| word(key, first + at) == expected), "from {first}");
        }
    }
}
