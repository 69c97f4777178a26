//! Bytes and messages come in and chunks of rows go out, and the other way round.
//!
//! `bytes` reads pipes and growing files, `format` knows CSV, JSON, Parquet and Arrow, `connector` opens files and Kafka
//! topics, and `dataset` makes one stream of a folder.

pub mod bytes;
pub mod connector;
pub mod dataset;
pub mod format;
