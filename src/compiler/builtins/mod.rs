//! The catalogue of errors and functions.
//!
//! Each is written once: its signature, its doc, an example, and its lowering to steps or to one plain Rust function.
//! The checker, both executors, `pol doc`, the manual and the tests all read that one definition.

mod definition;
mod errors;
mod functions;
mod parsed;

pub use definition::{Builtin, CallError};

use super::lower::Kind;
use super::program::Signature;

/// Built-ins that stand together in the manual.
pub struct Family {
    pub title: &'static str,
    pub members: &'static [Builtin],
}

pub fn families() -> impl Iterator<Item = &'static Family> + Clone {
    errors::FAMILIES.iter().chain(functions::FAMILIES).copied()
}

pub fn all() -> impl Iterator<Item = &'static Builtin> + Clone {
    families().flat_map(|family| family.members)
}

pub fn errors() -> impl Iterator<Item = &'static Builtin> + Clone {
    all().filter(|builtin| builtin.is_error())
}

pub fn functions() -> impl Iterator<Item = &'static Builtin> + Clone {
    all().filter(|builtin| !builtin.is_error())
}

/// Overloads, such as `floor` of a number and of a time, differ in their count of parameters.
pub fn kind_of(signature: &Signature) -> Kind {
    let wanted = (signature.name, signature.is_error, signature.parameters.len());
    let is_meant = |builtin: &&Builtin| (builtin.name, builtin.is_error(), builtin.parameters.len()) == wanted;
    all().find(is_meant).expect("a signature comes from a built-in").kind
}

/// What the file of a family needs.
mod prelude {
    pub use super::parsed::Parsed;
    pub use super::{Builtin, CallError, Family};
    pub use crate::compiler::ir::{Builder, Primitive, Val};
    pub use crate::compiler::lower::{Args, Cell, Change, Lower};
    pub use crate::compiler::program::{Accepts, Call, Fallback, Gives, Limits, Takes, Traits, optional, required};
    pub use crate::data::table::{NULL, Type, Word, bits, float};
    pub use crate::runtime::random::SplitMix;
}
