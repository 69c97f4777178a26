//! A compiler for data-stream pollution.

mod diagnostic;
mod number;
mod syntax;
mod table;
mod time;
