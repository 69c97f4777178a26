//! What both kinds of random tree are made of.

use crate::runtime::random::SplitMix;

/// Uniform between 0 and 1, and neither of them.
pub fn fraction(rng: &mut SplitMix) -> f64 {
    const STEPS: usize = 1 << 30;
    (rng.below(STEPS) as f64 + 0.5) / STEPS as f64
}

/// Moves the rows that go left to the front, and parts them from the rest. It has no branch, as none could be foreseen.
pub fn part(rows: &mut [usize], goes_left: impl Fn(usize) -> bool) -> (&mut [usize], &mut [usize]) {
    let mut left = 0;
    for place in 0..rows.len() {
        let row = rows[place];
        rows.swap(left, place);
        left += usize::from(goes_left(row));
    }
    rows.split_at_mut(left)
}
