//! What an engine and a cleaner give.

use crate::data::table::Value;

/// What has left the engine, in the order of the output.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    pub rows: Vec<Row>,
    pub records: Vec<Record>,
}

/// A row of the output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The declared id, or else the place in the input, from 1.
    pub id: String,
    /// Empty if no stream took it.
    pub stream: String,
    pub values: Vec<Value>,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    pub id: String,
    /// Counts all rows that the engine has given, from 1; none for a dropped tuple.
    pub row: Option<u64>,
    pub stream: String,
    pub rule: String,
    pub error: String,
    /// None for an error on the whole tuple.
    pub column: Option<String>,
    pub before: String,
    pub after: String,
    /// The key within which `id` counts, if the scenario declares both.
    pub key: Option<String>,
}

/// One line of `--found`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flag {
    /// The place in the input, from 1.
    pub row: u64,
    /// None for the row as a whole.
    pub column: Option<String>,
}
