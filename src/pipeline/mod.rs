//! TODO

pub mod bad_row;
pub mod first_pass;
mod load;
pub mod partitions;
mod pollute;
pub mod sink;
mod spill;
mod stream;
mod threads;
mod turns;

pub use load::{Loader, number_keys};
pub use pollute::{pollute, stopped, survey};
pub use stream::{Stream, WithReader, with_reader};
pub use threads::{Halt, on_threads, with_ticks};
pub use turns::{Turns, lock};
