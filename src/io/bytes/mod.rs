//! Files and pipes come in, and their bytes go out, decoded and with pauses and interrupts accounted for.

mod follow;
mod handle;
mod panics;
mod pause;
mod pipe;
mod source;
pub mod waits;

pub use follow::Follower;
pub use handle::{BrokenInput, InputHandle, interrupt, is_interrupted, was_aborted};
pub use panics::{expects_panic, unless_panicking};
pub use pause::WaitingReader;
pub use pipe::Pipe;
pub use source::{Source, Stop};
