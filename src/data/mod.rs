//! TODO

pub mod number;
pub mod role;
pub mod table;
pub mod time;

pub mod text;

pub mod encoding;
