//! Figures about the whole input, and the probes by which a first pass finds them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::compiler::diagnostic::Span;
use crate::compiler::program::Constant;
use crate::data::table::{Type, Word};
use crate::runtime::Keys;

pub type Figures = HashMap<String, Figure>;

#[derive(Clone, Debug)]
pub struct Probe {
    pub name: String,
    pub ty: Type,
    pub summary: Summary,
    /// Whether each key has a figure of its own.
    pub by_key: bool,
}

/// What to make of the values, other than nulls, that a probe reports.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Summary {
    Least,
    Greatest,
    Mean,
    Std,
    Quantile(f64),
    /// Each value comes with its spelling.
    Distinct,
    Count,
    /// Of the steps other than zero from each time to its key's next, as a float. It is one figure for all keys.
    MedianStep,
    /// The second word of every report, in order.
    Values,
    /// For each value, the second word of its first report.
    FirstPositions,
    /// The priority up to which there are that many candidates. Each comes with its position, and if `shared`,
    /// those with the same position count as one.
    Threshold {
        amount: Amount,
        shared: bool,
        span: Span,
    },
}

impl Summary {
    /// The type of the word that it makes of values of a type.
    pub fn of_values(self, ty: Type) -> Type {
        if matches!(self, Summary::Least | Summary::Greatest) { ty } else { Type::Float }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    Rows(u64),
    Share(f64),
}

#[derive(Clone, Debug)]
pub enum Figure {
    Word(Word),
    /// The keys, and a word for each of their slots.
    ByKey(Arc<(Keys, Vec<Word>)>),
    /// The keys, and the words of each of their slots.
    Values(Arc<(Keys, Vec<Vec<Word>>)>),
    FirstPositions(Arc<HashMap<Word, Word>>),
    /// Values and their spellings, in the order in which they first came.
    Distinct(Vec<(Constant, Constant)>),
    Threshold {
        limit: f64,
        count: u64,
    },
}
