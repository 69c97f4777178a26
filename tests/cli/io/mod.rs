//! Formats and connectors.

pub mod columnar;
mod dialects;
mod interop;
mod items;
mod jsonl;
#[cfg(feature = "kafka")]
mod kafka;
mod late_keys;
