//! Avro: its schemas, its records and its files.

mod drift;
mod record;
mod schema;
mod skip;
mod table;
mod widen;
mod writer;

#[cfg(feature = "registry")]
pub use schema::Avro;
pub use table::Table;
