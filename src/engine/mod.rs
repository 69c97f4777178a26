//! A plan and batches of decoded rows come in. What happened to each row goes out. It has no files, clock or threads.
//!
//! The [`Machine`] runs a plan on a [`Batch`], compiled by `jit` or through `interp`, and notes events. `pollute` turns
//! those into changed tuples in the order of the output, and `repair` runs the steps of a preparation. All that is
//! carried from one batch to the next is plain data that can be [saved](save).

mod batch;
mod identity;
mod interp;
#[allow(unsafe_code)]
mod jit;
mod live;
mod machine;
mod part;
pub mod pollute;
pub mod repair;
mod saved;
mod state;

pub use batch::{BadRow, Batch, stretches_between};
pub use identity::Identity;
pub use live::LiveClock;
pub use machine::{Executor, Machine, Stop};
pub use saved::{restore, restore_part, save, save_part};
pub use state::State;
