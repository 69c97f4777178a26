//! Batches in, tuples and records out. The engine has no files, clock or threads of its own.
//!
//! A batch goes through three stages. The [`Machine`] runs the plan on it and notes events. The [`Router`] puts its
//! tuples in the order of the output. The [`Ledger`] settles what each tuple's events amount to. Only [`State`] and
//! the router carry anything from one batch to the next, and both are plain data that can be [saved](save).

mod batch;
mod identity;
mod interp;
#[allow(unsafe_code)]
mod jit;
mod machine;
pub mod pollute;
pub mod repair;
mod saved;

pub use batch::{BadRow, Batch, stretches_between};
pub use identity::Identity;
pub use machine::{Executor, Machine, State, Stop};
pub use saved::{restore, save};
