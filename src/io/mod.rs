//! Formats and connectors.

pub mod csv;
pub mod encoding;
