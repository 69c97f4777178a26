//! The language server.
//!
//! An editor's messages come in on one stream, and answers and diagnostics go out on another.
//!
//! A file that is being typed seldom parses, and the tree lacks just the entry under the cursor. So what a word is
//! comes from the tokens ([`reading`]), and what it means from the checker ([`analysis`]). Renaming must be exact, and
//! so goes by the tree ([`names`]).

mod analysis;
mod callable;
mod client;
mod completion;
mod cursor;
mod declare;
mod definition;
mod diagnostics;
mod fixes;
mod formatting;
mod hints;
mod hits;
mod hover;
mod libraries;
mod markdown;
mod names;
mod project;
mod reading;
mod references;
mod rename;
mod sample;
mod semantic;
mod server;
mod signature;
mod spellings;
mod symbols;
#[cfg(test)]
mod tests;
mod text;
mod uri;
mod variables;
mod vocabulary;
mod workspace;

pub use server::{Ending, serve};
