//! Formats and connectors.

pub mod csv;
