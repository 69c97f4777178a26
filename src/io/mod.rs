//! Bytes and messages come in and chunks of rows go out, and the other way round.
//!
//! `bytes` reads pipes and growing files, `format` knows CSV, JSON, Parquet and Arrow, and `connector` opens files and
//! Kafka topics.

pub mod bytes;
pub mod connector;
pub mod format;
