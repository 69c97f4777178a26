//! ChaCha8 on many blocks side by side, in a loop that becomes the widest vector instructions at hand.
//!
//! `rand_chacha` defines the stream. It always makes four blocks: too few for a batch, and too many for one draw.

use crate::data::number::widest;
use crate::data::table::Word;

const BLOCKS: usize = 16;
const BLOCK_WORDS: usize = 8;
/// "expand 32-byte k"
const CONSTANTS: [u32; 4] = [0x6170_7865, 0x3320_646e, 0x7962_2d32, 0x6b20_6574];

/// Fills in the stream's 64-bit words from the one at `first` on.
pub fn fill(key: [u64; 4], first: u64, mut words: &mut [Word]) {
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
    use rand_chacha::ChaCha8Rng;
    use rand_chacha::rand_core::{Rng, SeedableRng};

    #[test]
    fn a_word_is_that_of_the_reference() {
        let key = [7, u64::MAX, 1 << 40, 0x0123_4567_89ab_cdef];
        let mut reference = ChaCha8Rng::from_seed(key.map(u64::to_le_bytes).as_flattened().try_into().unwrap());
        for position in (0..20).chain([(1 << 35) - 1, 1 << 35, 1 << 63, u64::MAX]) {
            reference.set_word_pos(2 * u128::from(position));
            assert_eq!(super::word(key, position) as u64, reference.next_u64(), "at {position}");
        }
    }
}
