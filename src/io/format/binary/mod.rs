//! Avro and Protobuf below their schemas: how single values are stored, and the blocks of an Avro file.

pub mod container;
pub mod names;
pub mod wire;
