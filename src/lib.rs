//! A compiler for data-stream pollution.

mod diagnostic;
mod fault;
mod io;
mod number;
mod syntax;
mod table;
mod time;
