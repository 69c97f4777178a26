//! Formats and connectors.

#[cfg(feature = "avro")]
mod avro;
pub mod columnar;
mod dialects;
mod drift;
pub mod folders;
mod interop;
mod items;
mod jsonl;
#[cfg(feature = "kafka")]
mod kafka;
mod late_keys;
