//! A compiler for data-stream pollution: repeatable errors with exact ground truth.
//!
#![doc = include_str!("../docs/rust.md")]

mod api;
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
mod testing;
mod time;

pub use api::{Diagnostic, Engine, Error, Options, Output, Record, Row, Scenario, Type, Value};
pub use engine::Executor;
