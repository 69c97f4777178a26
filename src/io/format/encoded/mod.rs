//! Records that only their schema makes readable: Avro files, and messages whose schemas are in a registry.
//!
//! A record is shown as a line of JSON, which the JSON reader makes columns of, and is kept beside that line. Each
//! value in the line knows its bytes in the record, so a changed one is spliced in there and all others stay.

pub mod avro;
mod codec;
mod columns;
#[cfg(feature = "registry")]
pub mod framed;
mod patch;
mod rows;
mod scalar;
mod types;
