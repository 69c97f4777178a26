//! TODO

mod envelope;
mod writer;

pub use envelope::{Envelope, Envelopes};
pub use writer::Packer;

pub use writer::RecordSink;
