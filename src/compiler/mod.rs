//! A scenario's text and an input's columns come in. A plan goes out: the steps for each row, or else diagnostics.
//!
//! The stages, each of which uses only those before it: `diagnostic`, `syntax` (text to tree), `program` (the typed
//! tree), `ir` (steps on words), `plan` (steps, and what the engine must know of them), `lower` (typed tree to steps),
//! `builtins`, `check` (tree to typed tree), `planner` and `scenario`. `std/` is the standard library.

pub mod builtins;
pub mod check;
pub mod diagnostic;
pub mod ir;
pub mod lower;
pub mod plan;
pub mod planner;
pub mod program;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
pub mod scenario;
pub mod syntax;
