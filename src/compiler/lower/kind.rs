//! The kinds of built-in, each with the function that lowers one.

use super::{Args, Cell, Change, Lower};
use crate::compiler::ir::Val;
use crate::compiler::program::{Accepts, Gives, Signature};

/// How a built-in is lowered. Unless its traits say otherwise, neither its cell nor any of its values is null there.
#[derive(Clone, Copy)]
pub enum Kind {
    Function(Gives, LowerFunction),
    /// An error that computes a cell's new value.
    Value(Accepts, LowerValue),
    /// An error that also decides how the cell is spelled, or whether it changes.
    Cell(Accepts, LowerCell),
    /// An error that takes all its cells at once, nulls too, each with whether it is picked.
    Joint(Accepts, LowerJoint),
    Tuple(LowerTuple),
}

/// Finds a built-in. The planner supplies it, as the built-ins are written in terms of this folder.
pub type Catalogue = fn(&Signature) -> Kind;

pub type LowerFunction = for<'a> fn(&mut Lower<'a>, &Args<'a>) -> Val;
pub type LowerValue = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Val;
pub type LowerCell = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Change;
pub type LowerJoint = for<'a> fn(&mut Lower<'a>, &Args<'a>, &[(Cell, Val)]) -> Vec<Change>;
pub type LowerTuple = for<'a> fn(&mut Lower<'a>, &Args<'a>, usize);
