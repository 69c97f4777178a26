//! From a typed program to the kernel's intermediate representation.
//!
//! A `Program`, the figures of a first pass and the table of built-ins come in. What goes out is the code for one
//! row, with the plan that tells the engine what to feed it and what its results mean.

mod args;
mod cells;
mod clock;
mod context;
mod draws;
mod exact;
mod expression;
mod figures;
mod firing;
mod memory;
mod rounding;
mod rule;
mod scope;
mod series;
mod statement;
mod text;

pub use args::{Args, Cell, Change};
pub use context::{Kind, Lower, LowerCell, LowerFunction, LowerJoint, LowerTuple, LowerValue};
