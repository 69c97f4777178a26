//! Bytes come in and chunks of rows go out, and the other way round.
//!
//! A format is a [`Reader`] that gives [`Chunk`]s, one after another, and a [`Writer`] and a [`ByteSink`] for the way
//! back. Chunks are decoded and written on any thread; only the reader and the sink see them in order.

pub mod arrow;
#[cfg(feature = "avro")]
mod binary;
mod cells;
mod chunk;
pub mod convert;
pub mod csv;
pub mod cursor;
pub mod drift;
#[cfg(feature = "avro")]
pub mod encoded;
mod envelope;
pub mod formula;
mod hex;
pub mod json;
mod kind;
mod lines;
mod memory;
pub mod message;
mod numbers;
mod outlet;
mod packed_folder;
mod reader;
pub mod records;
mod registry;
mod row_text;
mod schema_change;
mod sink;
mod stamp;
pub mod tagged;
#[cfg(test)]
mod tests;
mod writer;

pub use cells::{write_cell, write_line};
pub use chunk::{Chunk, LateValue, NewChunk, malformed};
pub use envelope::{Envelope, Envelopes, MessageSink, split_ending};
pub use kind::Kind;
pub use lines::{LineSink, copy, cut_point, end_line};
pub use memory::{Batches, Cancel, Collector, Returned};
pub use outlet::{FolderOutlet, Outlet, Sequel};
pub use packed_folder::PackedFolder;
pub use reader::{Demand, Input, MessageReader, Reader, cannot_follow, sample_file};
pub use registry::{open, open_messages, writer};
pub use schema_change::{FileSchema, Outline, SchemaChange, Stored, changed_names};
pub use sink::{ByteSink, Portion};
pub use stamp::{SENT, Stamper};
pub use writer::{Ids, Regroup, Target, WordRange, Writer};

pub const LONGEST_RECORD: usize = 64 << 20;
pub const MOST_COLUMNS: usize = 100_000;
pub const SAMPLE_ROWS: usize = 1_000;
pub const SAMPLE_BYTES: usize = 16 << 20;
