//! A compiler for data-stream pollution: repeatable errors with exact ground truth.
//!
#![doc = include_str!("../docs/rust.md")]
// Only the modules exempted below may use files, the clock or threads; see `clippy.toml`.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod api;
mod builtins;
mod check;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
#[doc(hidden)]
pub mod cli;
mod diagnostic;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
#[doc(hidden)]
pub mod embed;
mod engine;
mod experiment;
mod explain;
mod fault;
mod formula;
mod init;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
#[doc(hidden)]
pub mod internals;
mod interp;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod io;
mod ir;
#[allow(unsafe_code)]
mod jit;
mod knowledge;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod lsp;
mod manual;
mod number;
mod plan;
mod prepare;
mod profile;
mod report;
mod role;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod run;
mod runtime;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod scenario;
mod score;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod serve;
mod suggest;
mod syntax;
mod table;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod testing;
#[cfg(test)]
mod tests;
mod time;

pub use api::{Cleaned, Cleaner, Diagnostic, Engine, Error, Flag, Options, Output, Record, Row, Scenario, Type, Value};
pub use engine::Executor;
