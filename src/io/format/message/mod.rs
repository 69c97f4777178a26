//! Rows as the messages of a topic: chunks go in, and a `MessageSink` gets each row with its envelope.

mod columns;
mod opaque;
mod parts;
mod raw;
mod saved;
mod writer;

pub use columns::WithParts;
pub use opaque::Opaque;
pub use raw::RawMessage;
pub use saved::SavedChunk;
pub use writer::{Packer, RecordSink};
