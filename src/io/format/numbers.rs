//! Reading a column of numbers from text, many cells at a time.

use std::ops::Range;

use crate::data::table::{Column, NULL, Word};

/// Fills a word for each cell. `spans` gives the places in `bytes` of a stretch of cells, and `read_other` reads one
/// that is no short, plain number.
#[inline(never)]
pub fn read_numbers<S: Iterator<Item = Range<usize>>>(
    column: &Column,
    (bytes, spans): (&[u8], impl Fn(Range<usize>) -> S),
    words: &mut [Word],
    mut read_other: impl FnMut(usize) -> Word,
) {
    const BLOCK: usize = 256;
    let mut lengths = [0; BLOCK];
    for (first, words) in (0..).step_by(BLOCK).zip(words.chunks_mut(BLOCK)) {
        let spans = spans(first..first + words.len());
        for ((word, length), span) in words.iter_mut().zip(&mut lengths).zip(spans) {
            *word = bytes
                .get(span.start..span.start + 8)
                .and_then(<[u8]>::first_chunk)
                .map_or(0, |start| Word::from_le_bytes(*start));
            *length = (span.end - span.start) as u32;
        }
        if !column.read_short_numbers(words, &lengths) {
            let unread = (first..).zip(words).filter(|(_, word)| **word == NULL);
            unread.for_each(|(cell, word)| *word = read_other(cell));
        }
    }
}
