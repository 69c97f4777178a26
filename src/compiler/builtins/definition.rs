//! What a built-in is made of.

use std::fmt;

use crate::compiler::lower::{Kind, LowerCell, LowerFunction, LowerJoint, LowerTuple, LowerValue};
use crate::compiler::program::{Accepts, Call, Gives, Parameter, Signature, Traits};

pub struct Builtin {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub doc: &'static str,
    /// A scenario that shows it at work on the manual's sample table.
    pub example: &'static str,
    pub traits: Traits,
    /// Checks what the parameters alone cannot say, and gives the traits that depend on the arguments.
    pub review: fn(&Call) -> Result<Traits, CallError>,
    pub kind: Kind,
}

/// What a review found wrong, with one argument or with the call.
pub struct CallError {
    pub argument: Option<usize>,
    pub message: String,
}

impl CallError {
    pub fn about(argument: usize, message: impl Into<String>) -> Self {
        Self { argument: Some(argument), message: message.into() }
    }

    pub fn about_call(message: impl Into<String>) -> Self {
        Self { argument: None, message: message.into() }
    }

    /// Reviews a call whose arguments at `low` and the next place are bounds.
    pub fn unless_ordered(call: &Call, low: usize) -> Result<Traits, CallError> {
        let size = |index| call.argument(index)?.constant_number();
        let name = |index: usize| call.builtin.parameters[index].name;
        match (size(low), size(low + 1)) {
            (Some(a), Some(b)) if a > b => {
                Err(Self::about(low, format!("`{}` is above `{}`", name(low), name(low + 1))))
            }
            _ => Ok(Traits::empty()),
        }
    }
}

impl Builtin {
    const fn new(name: &'static str, kind: Kind) -> Self {
        Self {
            name,
            parameters: &[],
            doc: "",
            example: "",
            traits: Traits::empty(),
            review: |_| Ok(Traits::empty()),
            kind,
        }
    }

    pub const fn function(name: &'static str, gives: Gives, lower: LowerFunction) -> Self {
        Self::new(name, Kind::Function(gives, lower))
    }

    pub const fn error(name: &'static str, accepts: Accepts, lower: LowerValue) -> Self {
        Self::new(name, Kind::Value(accepts, lower))
    }

    pub const fn cell_error(name: &'static str, accepts: Accepts, lower: LowerCell) -> Self {
        Self::new(name, Kind::Cell(accepts, lower))
    }

    pub const fn joint_error(name: &'static str, accepts: Accepts, lower: LowerJoint) -> Self {
        Self::new(name, Kind::Joint(accepts, lower))
    }

    /// `lower` gets the index of the rule.
    pub const fn tuple_error(name: &'static str, lower: LowerTuple) -> Self {
        Self::new(name, Kind::Tuple(lower))
    }

    pub const fn takes(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub const fn review(self, review: fn(&Call) -> Result<Traits, CallError>) -> Self {
        Self { review, ..self }
    }

    pub fn signature(&self) -> Signature {
        Signature { name: self.name, is_error: self.is_error(), parameters: self.parameters, traits: self.traits }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self.kind, Kind::Function(..))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
