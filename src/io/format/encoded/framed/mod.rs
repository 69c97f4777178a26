//! Messages in Confluent's wire format: a zero, the id of a schema in a registry, and Avro, Protobuf or JSON.

mod catalogue;
mod json_schema;
#[cfg(feature = "protobuf")]
mod protobuf;
mod reader;
mod writer;

pub use catalogue::{Catalogue, Definition, Registry};
pub use reader::Messages;
