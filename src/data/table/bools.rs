//! The words for false and true.

/// A word for false and its word for true.
pub(super) type Pair = [&'static str; 2];

pub(super) const PLAIN: Pair = ["false", "true"];

/// The pairs that make a column bool without a declaration.
const EVIDENT: [Pair; 6] = [PLAIN, ["False", "True"], ["FALSE", "TRUE"], ["no", "yes"], ["No", "Yes"], ["NO", "YES"]];

/// These are as often numbers or labels.
const DECLARED: [Pair; 8] =
    [["0", "1"], ["f", "t"], ["F", "T"], ["n", "y"], ["N", "Y"], ["off", "on"], ["Off", "On"], ["OFF", "ON"]];

/// A cell's value, and the pair that it is from.
#[inline]
pub(super) fn read(cell: &[u8]) -> Option<(bool, &'static Pair)> {
    find(&EVIDENT, cell).or_else(|| find(&DECLARED, cell))
}

pub fn is_evident(cell: &[u8]) -> bool {
    find(&EVIDENT, cell).is_some()
}

#[inline]
fn find(pairs: &'static [Pair], cell: &[u8]) -> Option<(bool, &'static Pair)> {
    let place_in = |pair: &Pair| pair.iter().position(|word| word.as_bytes() == cell);
    pairs.iter().find_map(|pair| Some((place_in(pair)? == 1, pair)))
}
