//! How rows get from the input to the outputs: live, within limits, and when something fails.

mod faults;
mod limits;
#[cfg(unix)]
pub mod live;
