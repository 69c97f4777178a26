//! Every value is one machine word, so that a batch is plain arrays and a state is plain numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

/// An int, a bool (0 or 1), microseconds, a float's bits or a text's handle.
pub type Word = i64;

/// Null in every type but `float`, whose null is any NaN.
pub const NULL: Word = i64::MIN;

pub const fn float(word: Word) -> f64 {
    f64::from_bits(word as u64)
}

pub const fn bits(value: f64) -> Word {
    value.to_bits() as Word
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Int,
    Float,
    Bool,
    Text,
    Time,
    /// Only expressions have the last three types; columns do not.
    Duration,
    Clock,
    /// Fits every type: the literal `null`, or what could not be checked.
    Unknown,
}

impl Type {
    pub const fn null(self) -> Word {
        if matches!(self, Type::Float) { bits(f64::NAN) } else { NULL }
    }

    pub const fn is_null(self, word: Word) -> bool {
        if matches!(self, Type::Float) { float(word).is_nan() } else { word == NULL }
    }

    pub const fn is_number(self) -> bool {
        matches!(self, Type::Int | Type::Float)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Int => "int",
            Type::Float => "float",
            Type::Bool => "bool",
            Type::Text => "text",
            Type::Time => "time",
            Type::Duration => "duration",
            Type::Clock => "clock time",
            Type::Unknown => "null",
        })
    }
}
