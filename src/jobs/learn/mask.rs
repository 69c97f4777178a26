//! Sets of rows.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not, Range, Sub, SubAssign};

/// Some of `len` rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask {
    words: Vec<u64>,
    len: usize,
}

impl Mask {
    pub fn none(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(64)], len }
    }

    pub fn of(len: usize, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut mask = Self::none(len);
        rows.into_iter().for_each(|row| mask.add(row));
        mask
    }

    pub fn by(len: usize, mut has: impl FnMut(usize) -> bool) -> Self {
        Self::of(len, (0..len).filter(|&row| has(row)))
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline]
    pub fn add(&mut self, row: usize) {
        self.words[row / 64] |= 1 << (row % 64);
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    pub fn count_common(&self, other: &Self) -> usize {
        self.words.iter().zip(&other.words).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.words.iter().enumerate().flat_map(|(at, &word)| {
            let mut rest = word;
            std::iter::from_fn(move || {
                let bit = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
                rest &= rest - 1;
                Some(64 * at + bit)
            })
        })
    }

    /// The rows that come right after one of these, unless they are among `firsts`.
    pub fn followers(&self, firsts: &Self) -> Self {
        let carries = [0].into_iter().chain(self.words.iter().map(|word| word >> 63));
        let shifted = self.words.iter().zip(carries).map(|(word, carry)| word << 1 | carry);
        &Self { words: shifted.collect(), len: self.len }.trimmed() - firsts
    }

    /// The stretches of consecutive rows. Each of `firsts` starts a new one.
    pub fn runs(&self, firsts: &Self) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for row in self.rows() {
            match runs.last_mut() {
                Some(run) if run.end == row && !firsts.has(row) => run.end += 1,
                _ => runs.push(row..row + 1),
            }
        }
        runs
    }

    fn trimmed(mut self) -> Self {
        let spare = 64 * self.words.len() - self.len;
        self.words.last_mut().into_iter().for_each(|last| *last &= u64::MAX >> spare);
        self
    }

    fn combined(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self { words: self.words.iter().zip(&other.words).map(|(&a, &b)| combine(a, b)).collect(), len: self.len }
    }
}

impl BitOr for &Mask {
    type Output = Mask;

    fn bitor(self, other: Self) -> Mask {
        self.combined(other, |a, b| a | b)
    }
}

impl BitAnd for &Mask {
    type Output = Mask;

    fn bitand(self, other: Self) -> Mask {
        self.combined(other, |a, b| a & b)
    }
}

impl Sub for &Mask {
    type Output = Mask;

    fn sub(self, other: Self) -> Mask {
        self.combined(other, |a, b| a & !b)
    }
}

impl Not for &Mask {
    type Output = Mask;

    fn not(self) -> Mask {
        self.combined(self, |word, _| !word).trimmed()
    }
}

impl BitOrAssign<&Mask> for Mask {
    fn bitor_assign(&mut self, other: &Mask) {
        *self = &*self | other;
    }
}

impl SubAssign<&Mask> for Mask {
    fn sub_assign(&mut self, other: &Mask) {
        *self = &*self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cross_words_and_end_with_their_series() {
        let (mask, firsts) = (Mask::of(130, (62..70).chain([129])), Mask::of(130, [0, 68]));
        assert_eq!(mask.runs(&firsts), [62..68, 68..70, 129..130]);
        assert_eq!(mask.followers(&firsts).rows().collect::<Vec<_>>(), [63, 64, 65, 66, 67, 69, 70]);
        assert_eq!((!&mask).count(), 121);
    }
}
