//! A compiler for data-stream pollution.

mod builtins;
mod check;
#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod engine;
mod fault;
mod interp;
mod io;
mod ir;
mod jit;
mod number;
mod plan;
mod run;
mod runtime;
mod scenario;
mod syntax;
mod table;
mod time;
