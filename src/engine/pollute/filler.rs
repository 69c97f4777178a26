//! What stands between rows, such as blank lines, waits for the next row, but only so much of it.

const MOST_WAITING: usize = 1 << 20;

/// Takes a part of a long run of blank lines, which may then leave ahead of rows that wait. Where the parts end
/// follows from the text alone.
pub fn take_surplus(filler: &mut Vec<u8>) -> Option<Vec<u8>> {
    let ends_line = |pair: &[u8]| matches!(pair, [b'\n', _] | [b'\r', b'\r' | b' ' | b'\t']);
    let end = MOST_WAITING + filler.get(MOST_WAITING..)?.windows(2).position(ends_line)? + 1;
    // A footer has to stay last.
    filler[..end].trim_ascii().is_empty().then(|| filler.drain(..end).collect())
}

/// Whether a filler is such a part.
pub fn is_surplus(filler: &[u8]) -> bool {
    filler.len() > MOST_WAITING && filler.trim_ascii().is_empty()
}
