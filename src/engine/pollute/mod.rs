//! A batch's events come in, and tuples go out in the order of the output, each with what really changed in it.
//!
//! The [`Router`] orders the tuples, and holds those that are delayed. The [`Differ`] settles a tuple's events.

mod diff;
mod differ;
pub mod filler;
mod router;
mod tuple;
mod waiting;

pub use diff::{Diff, Entry, Piece, Shape, Touched};
pub use differ::{Adapt, CleanCells, Differ, write_key};
pub use router::{Emission, Router};
pub use tuple::{Packed, Tuple, TupleRef};
