//! Formats and connectors.

pub mod columnar;
mod dialects;
mod interop;
mod jsonl;
#[cfg(feature = "kafka")]
mod kafka;
