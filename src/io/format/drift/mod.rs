//! Schema drift: a format's writer comes in, and one goes out whose fields come, go or change their name or type.
//!
//! JSON takes that row by row. In a format with one schema for a file, each row is tagged with its changes. The first
//! row gives the file its schema, and one that differs needs a new file.

mod retype;
mod row;
mod sink;
mod writer;

pub use writer::{Framing, with_drift};
