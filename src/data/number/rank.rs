//! Order statistics by counting, which needs no sorting and compiles to vector instructions.

use super::widest;

/// Between a float's bits and an int that sorts like it, in both directions.
#[inline]
pub fn ordered(word: i64) -> i64 {
    word ^ ((word >> 63) as u64 >> 1) as i64
}

/// Ints in any order. One in the n-th list counts 2^n times.
#[derive(Clone, Copy)]
pub struct Ranks<'a>(pub &'a [Vec<i64>]);

/// The ints, as a pivot divides them. A side without any has no meaning.
struct Split {
    /// Of those up to the pivot.
    count: u64,
    greatest: i64,
    /// The least of the others.
    next: i64,
}

impl Ranks<'_> {
    /// The least int that so many do not exceed. `rank` is from 1 to their count.
    pub fn at(self, rank: u64) -> i64 {
        let (mut low, mut high) = (i64::MIN, i64::MAX);
        while low < high {
            let split = self.split(low.saturating_add_unsigned(low.abs_diff(high) / 2));
            if split.count >= rank { high = split.greatest } else { low = split.next }
        }
        low
    }

    /// The ints at a rank below their count, and at the one after it.
    pub fn pair_at(self, rank: u64) -> [i64; 2] {
        let first = self.at(rank);
        let split = self.split(first);
        [first, if split.count > rank { first } else { split.next }]
    }

    fn split(self, pivot: i64) -> Split {
        // Going down from the pivot and around, `greatest` comes first and `next` last.
        let (mut count, mut nearest, mut farthest) = (0, u64::MAX, 0);
        widest(
            #[inline(always)]
            || {
                for (level, ints) in self.0.iter().enumerate() {
                    let mut own = (0, nearest, farthest);
                    for &int in ints {
                        let distance = pivot.wrapping_sub(int) as u64;
                        own = (own.0 + u64::from(int <= pivot), own.1.min(distance), own.2.max(distance));
                    }
                    (count, nearest, farthest) = (count + (own.0 << level), own.1, own.2);
                }
            },
        );
        Split { count, greatest: pivot.wrapping_sub_unsigned(nearest), next: pivot.wrapping_sub_unsigned(farthest) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn counting_finds_what_sorting_finds(levels in vec(vec(prop_oneof![any::<i64>(), -3..3_i64, Just(i64::MIN), Just(i64::MAX)], 1..30), 1..3)) {
            let mut sorted: Vec<_> = levels.iter().enumerate().flat_map(|(level, ints)| ints.repeat(1 << level)).collect();
            sorted.sort_unstable();
            for (pair, rank) in sorted.windows(2).zip(1..) {
                prop_assert_eq!(&Ranks(&levels).pair_at(rank), pair);
            }
            prop_assert_eq!(Some(&Ranks(&levels).at(sorted.len() as u64)), sorted.last());
        }
    }
}
