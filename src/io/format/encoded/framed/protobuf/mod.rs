//! Protobuf: its schemas and its messages.

mod message;
mod schema;

pub use schema::Protobuf;
