//! A cell with a type of its own, as callers of the library give and get it.

use serde::{Deserialize, Serialize};

/// One cell.
// The savepoints of 9cefa2c have these, so the variants and their order are part of the format of saved state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Value {
    Null,
    /// Also fits a `Float` column.
    Int(i64),
    /// NaN counts as null. A whole one also fits an `Int` column.
    Float(f64),
    Bool(bool),
    /// Also what `raw` and `reformat` leave in a column of any type.
    Text(String),
    /// Microseconds since 1970 in UTC.
    Time(i64),
}
