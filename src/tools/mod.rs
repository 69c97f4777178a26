//! Help for those who write scenarios.
//!
//! A scenario's text or a name comes in. Out come answers to an editor (`lsp`), an account of what the scenario will do
//! (`explain`), and pages of the reference (`manual`).

pub mod explain;
#[allow(clippy::disallowed_methods, clippy::disallowed_types)]
pub mod lsp;
pub mod manual;
