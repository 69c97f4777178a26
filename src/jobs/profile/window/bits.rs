//! A set of a window's rows.

use std::ops::Range;

use crate::data::table::Word;

#[derive(Clone)]
pub struct Bits(Vec<u64>);

impl Bits {
    #[inline]
    pub fn of(cells: &[Word], test: impl Fn(Word) -> bool) -> Self {
        let word = |cells: &[Word]| cells.iter().rev().fold(0, |word, &cell| word << 1 | u64::from(test(cell)));
        Self(cells.chunks(64).map(word).collect())
    }

    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The count of stretches of rows that follow each other.
    pub fn runs(&self) -> u64 {
        let carries = [0].into_iter().chain(self.0.iter().map(|word| word >> 63));
        self.0.iter().zip(carries).map(|(word, carry)| u64::from((word & !(word << 1 | carry)).count_ones())).sum()
    }

    /// `rows` is not empty.
    pub fn count_in(&self, rows: Range<usize>) -> u64 {
        let (first, last) = (rows.start / 64, (rows.end - 1) / 64);
        let within = |at: usize| {
            let from = if at == first { u64::MAX << (rows.start % 64) } else { u64::MAX };
            let to = if at == last { u64::MAX >> (63 - (rows.end - 1) % 64) } else { u64::MAX };
            u64::from((self.0[at] & from & to).count_ones())
        };
        (first..=last).map(within).sum()
    }
}
