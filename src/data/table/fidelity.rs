//! How far a column's words fall short of its cells.

/// What an input and its sample show of the difference between a column's cells and their words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fidelity {
    /// Whether the input's type holds no more than a word does.
    pub is_lossless: bool,
    /// Whether its type or its sample has cells with more digits than their words.
    pub has_long_cells: bool,
    /// Whether the sample has two strings for one number.
    pub has_twins: bool,
    /// Whether a whole number beyond a float's digits does not fit, as a rule would compute on its rounding.
    pub refuses_long_wholes: bool,
    /// Whether the sample has words among its numbers, or numbers that differ only by zeros at their end.
    pub(super) may_be_labels: bool,
    /// If its numbers are held in strings, the width to which zeros fill their whole part.
    pub(super) string_width: Option<usize>,
}
