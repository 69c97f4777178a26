//! Files and pipes come in, and their bytes go out, decoded and with pauses and interrupts accounted for.

mod follow;
mod panics;
mod pause;
mod pipe;
mod source;
mod tap;
pub mod waits;

pub use follow::Follower;
pub use panics::{expects_panic, unless_panicking};
pub use pause::Patient;
pub use pipe::Pipe;
pub use source::{Source, Stop};
pub use tap::{Breach, Tap, interrupt, is_interrupted, was_aborted};
