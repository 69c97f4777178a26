//! What a built-in takes.

use std::fmt;

use super::Traits;
use crate::data::table::Type;

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    pub fallback: Fallback,
    pub limits: Limits,
    /// The built-in lowers the argument itself, when and where it needs it.
    pub lazy: bool,
    /// It sizes state or a first pass, so it is known before the run.
    pub constant: bool,
    /// The traits that the argument may not have.
    pub without: Traits,
    /// The last parameter may take any number of further arguments.
    pub repeats: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// For `Float` an int is widened, and for `Int` a whole float serves.
    Type(Type),
    /// Any of these, as it is; any type at all if there are none.
    OneOf(&'static [Type]),
    /// Like `OneOf`, but all such arguments of a call agree on one type.
    Same(&'static [Type]),
    /// A number on a numeric column, a duration on a time column.
    Amount,
    /// What the column in hand can store.
    Cell,
    /// The name of a column of one of these types, or of any if there are none.
    Column(&'static [Type]),
    ListOfSame,
    /// A list of what [`Takes::POINT`] takes.
    ListOfPoints,
    ListOfCells,
    ListOfFloats,
    /// The name of a statement.
    Statement,
    /// A value of the key's column, or a list with one for each of them.
    Key,
    /// A count of rows or a duration.
    Window,
}

impl Takes {
    pub const FLOAT: Takes = Takes::Type(Type::Float);
    pub const WHOLE: Takes = Takes::Type(Type::Int);
    pub const BOOL: Takes = Takes::Type(Type::Bool);
    pub const TEXT: Takes = Takes::Type(Type::Text);
    pub const TIME: Takes = Takes::Type(Type::Time);
    pub const DURATION: Takes = Takes::Type(Type::Duration);
    pub const ANY: Takes = Takes::OneOf(&[]);
    pub const NUMBER: Takes = Takes::OneOf(&[Type::Int, Type::Float]);
    pub const NUMERIC_COLUMN: Takes = Takes::Column(&[Type::Int, Type::Float]);
    /// What can be scaled.
    pub const QUANTITY: Takes = Takes::Same(&[Type::Float, Type::Duration]);
    /// What has points in between.
    pub const POINT: Takes = Takes::Same(&[Type::Float, Type::Duration, Type::Time]);
    pub const ORDERED: Takes = Takes::Same(&[Type::Int, Type::Float, Type::Duration, Type::Time]);

    /// Whether the argument is one value, as opposed to a name or a list.
    pub fn is_value(self) -> bool {
        matches!(self, Self::Type(_) | Self::OneOf(_) | Self::Same(_) | Self::Amount | Self::Cell | Self::Window)
    }
}

/// What stands in for an argument that is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fallback {
    Required,
    /// The built-in decides; the text, if any, says how.
    Absent(&'static str),
    /// A literal, as a scenario writes it.
    Value(&'static str),
}

/// A constant outside them is an error; a computed value is clamped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limits {
    None,
    NotNegative,
    Positive,
    /// From 0 to 1.
    Share,
    Between(i64, i64),
}

impl Limits {
    /// The least and the greatest value. Those of a duration are microseconds.
    pub fn bounds(self, ty: Type) -> (Option<f64>, Option<f64>) {
        match self {
            Limits::None => (None, None),
            Limits::NotNegative => (Some(0.0), None),
            Limits::Positive => (Some(if ty == Type::Float { f64::MIN_POSITIVE } else { 1.0 }), None),
            Limits::Share => (Some(0.0), Some(1.0)),
            Limits::Between(least, i64::MAX) => (Some(least as f64), None),
            Limits::Between(least, greatest) => (Some(least as f64), Some(greatest as f64)),
        }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limits::None => Ok(()),
            Limits::NotNegative => f.write_str("zero or more"),
            Limits::Positive => f.write_str("above zero"),
            Limits::Share => f.write_str("from 0 to 1"),
            Limits::Between(least, i64::MAX) => write!(f, "at least {least}"),
            Limits::Between(least, greatest) => write!(f, "from {least} to {greatest}"),
        }
    }
}

pub const fn required(name: &'static str, takes: Takes) -> Parameter {
    let (fallback, limits, without) = (Fallback::Required, Limits::None, Traits::empty());
    Parameter { name, takes, fallback, limits, lazy: false, constant: false, without, repeats: false }
}

pub const fn optional(name: &'static str, takes: Takes, fallback: Fallback) -> Parameter {
    Parameter { fallback, ..required(name, takes) }
}

impl Parameter {
    pub const fn within(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    pub const fn repeated(self) -> Self {
        Self { repeats: true, ..self }
    }

    pub const fn lazy(self) -> Self {
        Self { lazy: true, ..self }
    }

    pub const fn constant(self) -> Self {
        Self { constant: true, ..self }
    }

    /// Evaluated on the clean tuple, ahead of all statements, and holding nothing with the traits `without`.
    pub const fn ahead(self, without: Traits) -> Self {
        Self { lazy: true, without: without.union(Traits::FLOW), ..self }
    }
}

/// A name and, if there are any, its parameters or arguments in parentheses.
pub fn call_source(name: &str, parts: impl IntoIterator<Item = impl ToString>) -> String {
    let parts: Vec<_> = parts.into_iter().map(|part| part.to_string()).collect();
    if parts.is_empty() { name.to_owned() } else { format!("{name}({})", parts.join(", ")) }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.fallback {
            _ if self.repeats => write!(f, "{}, …", self.name),
            Fallback::Required | Fallback::Absent("") => f.write_str(self.name),
            Fallback::Absent(shown) | Fallback::Value(shown) => write!(f, "{}: {shown}", self.name),
        }
    }
}
