//! What a typed program knows of a built-in. How it is lowered is looked up by this.

use std::fmt;

use super::{Parameter, Traits, call_source};
use crate::data::table::Type;

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub name: &'static str,
    /// An error and a function may share their name.
    pub is_error: bool,
    pub parameters: &'static [Parameter],
    pub traits: Traits,
}

impl Signature {
    /// The parameter that takes the argument at `index`.
    pub fn parameter(&self, index: usize) -> Option<&'static Parameter> {
        self.parameters.get(index).or(self.parameters.last().filter(|last| last.repeats))
    }
}

/// As the manual shows it: `noise(sigma, mean: 0)`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&call_source(self.name, self.parameters))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Gives {
    Type(Type),
    /// The type on which its `Takes::Same` or `Takes::ListOfSame` arguments agree, or that of its column.
    Same,
}

/// The columns that an error can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    Any,
    Only(&'static [Type]),
    /// Two or more of one type, where ints and floats mix.
    Alike,
    /// Two or more of any type, the first of them text.
    TextFirst,
}

impl Accepts {
    pub const NUMBERS: Accepts = Accepts::Only(&[Type::Int, Type::Float]);
    pub const NUMBERS_AND_TIMES: Accepts = Accepts::Only(&[Type::Int, Type::Float, Type::Time]);
    pub const TEXT: Accepts = Accepts::Only(&[Type::Text]);
    pub const TIMES: Accepts = Accepts::Only(&[Type::Time]);
}
