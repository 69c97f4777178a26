//! TODO

mod args;
mod cells;
mod clock;
mod context;
mod draws;
mod exact;
mod expression;
mod figures;
mod firing;
mod kind;
mod memory;
mod needs;
mod rounding;
mod rule;
mod scope;
mod statement;
mod text;

pub use args::{Args, Cell, Change};
pub use context::Lower;
pub use kind::{Kind, LowerCell, LowerFunction, LowerJoint, LowerTuple, LowerValue};
