//! A compiler for data-stream pollution: repeatable errors with exact ground truth.
//!
#![doc = include_str!("../docs/guides/rust.md")]
// Checkpoints and messages have no user then.
#![cfg_attr(not(feature = "kafka"), allow(dead_code, unused))]
// Only the modules exempted below may use files, the clock or threads; see `clippy.toml`.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod api;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
#[doc(hidden)]
pub mod cli;
mod compiler;
mod data;
mod engine;
mod error;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod io;
mod jobs;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
mod pipeline;
mod report;
mod runtime;
mod tools;

pub use api::{Cleaned, Cleaner, Diagnostic, Engine, Error, Flag, Options, Output, Record, Row, Scenario, Type, Value};
#[doc(hidden)]
pub use api::{bench, embed};
pub use engine::Executor;
