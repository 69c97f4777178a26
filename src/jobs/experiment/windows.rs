//! Where a stream is cut.

use std::ops::Range;

use crate::compiler::program::recipe::Window;

const TRAINING_PERCENT: usize = 67;

/// One window, as indices into the clean input's well-formed rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cut {
    pub rows: Range<usize>,
    /// The first row that no earlier window holds, be that one left out or not.
    pub first_new: usize,
}

impl Cut {
    /// How many of its rows a model may learn from.
    pub fn training_rows(&self) -> usize {
        self.rows.len() * TRAINING_PERCENT / 100
    }
}

/// The last window ends with the stream, so it may slide by less. Of more than `most`, an even spread is given.
pub fn cuts(rows: usize, window: Window, most: Option<usize>) -> Vec<Cut> {
    let count = if rows == 0 { 0 } else { 1 + rows.saturating_sub(window.size).div_ceil(window.slide) };
    let end = |index: usize| (window.size + index * window.slide).min(rows);
    let cut = |index: usize| Cut {
        rows: end(index).saturating_sub(window.size)..end(index),
        first_new: index.checked_sub(1).map_or(0, end),
    };
    let taken = most.map_or(count, |most| most.min(count));
    (0..taken).map(|share| cut((2 * share + 1) * count / (2 * taken))).collect()
}
