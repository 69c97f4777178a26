//! A batch's events come in, and tuples go out in the order of the output, each with what really changed in it.
//!
//! The [`Router`] orders the tuples, and holds those that are delayed. The [`Ledger`] settles a tuple's events.

mod account;
pub mod filler;
mod ledger;
mod router;
mod tuple;
mod waiting;

pub use account::{Account, Entry, Piece, Shape, Touched};
pub use ledger::{Adapt, CleanCells, Ledger};
pub use router::{Departure, Router};
pub use tuple::{Packed, Tuple, Whereabouts};
