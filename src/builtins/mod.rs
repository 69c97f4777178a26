//! The catalogue of errors and functions.
//!
//! Each is written once: its signature, its doc, an example, and its lowering to steps or to one plain Rust function.
//! The checker, both executors, `pol doc`, the manual and the tests all read that one definition.

mod args;
mod definition;
mod errors;
mod functions;
mod parameter;
mod parsed;

pub use args::{Args, Cell, Change};
pub use definition::{Accepts, Builtin, Complaint, Gives, Kind, Traits};
pub use parameter::{Fallback, Limits, Parameter, Takes, call_source, optional, required};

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

/// What the file of a family needs.
mod prelude {
    pub use super::parameter::{optional, required};
    pub use super::parsed::Parsed;
    pub use super::{Accepts, Args, Builtin, Cell, Change, Complaint, Fallback, Family, Gives, Limits, Takes, Traits};
    pub use crate::check::Call;
    pub use crate::ir::{Builder, Primitive, Val};
    pub use crate::plan::Lower;
    pub use crate::runtime::random::Dice;
    pub use crate::table::{NULL, Type, Word, bits, float};
}
