//! TODO

pub mod bytes;
pub mod connector;
pub mod format;
