//! TODO

mod account;
pub mod filler;
mod ledger;
mod router;
mod waiting;

pub use account::{Account, Entry, Piece, Shape, Touched};
pub use ledger::{Adapt, CleanCells, Ledger};
pub use router::{Backlog, Departure, Router, Tuple, Whereabouts};
