//! Columns beyond those that a sample shows: where their cells are, and which of them a job asks for.

use std::sync::Arc;

/// Where a column's cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Row,
    /// In the row too, under a JSON key that first has a value after the sample.
    LateKey,
    /// Inside the cell of the column `within`, which is an array or an item of one.
    Item {
        within: usize,
    },
    /// In the key, the timestamp or a header of the row's message.
    Message,
}

impl Location {
    /// Whether a table of the rows has such a column.
    pub fn is_in_row(self) -> bool {
        matches!(self, Location::Row | Location::LateKey)
    }

    pub fn within(self) -> Option<usize> {
        if let Location::Item { within } = self { Some(within) } else { None }
    }
}

/// Such columns cost time and show in `all`, so a reader makes only those that are asked for.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// Every column that the scenario names.
    pub names: Vec<String>,
    /// Whether keys that first appear after the sample are columns.
    pub late_keys: bool,
    /// Whether the first items of every array are.
    pub first_items: bool,
    /// Whether the job needs an event time, even if no rule does.
    pub event_time: bool,
    /// The rows that showed a survey something new.
    pub witnesses: Arc<[Vec<u8>]>,
    /// Whether that survey has read the whole input.
    pub is_complete: bool,
}
