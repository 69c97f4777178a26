//! Batches in, tuples and records out. The engine has no files, clock or threads of its own.
//!
//! A batch goes through three stages. The [`Machine`] runs the plan on it and notes events. The [`Router`] puts its
//! tuples in the order of the output. The [`Ledger`] settles what each tuple's events amount to. Only [`State`] and
//! the router carry anything from one batch to the next, and both are plain data that can be [saved](save).

mod account;
mod batch;
pub mod filler;
mod identity;
mod ledger;
mod machine;
mod router;
mod saved;
mod waiting;

pub use account::{Account, Entry, Piece, Shape, Touched};
pub use batch::{BadRow, Batch, stretches_between};
pub use identity::Identity;
pub use ledger::{Adapt, CleanCells, Ledger};
pub use machine::{Executor, Machine, State, Stop};
pub use router::{Backlog, Departure, Router, Tuple, Whereabouts};
pub use saved::{restore, save};
