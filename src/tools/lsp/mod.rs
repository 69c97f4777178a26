//! The language server.
//!
//! An editor's messages come in on one stream, and answers and diagnostics go out on another.
//!
//! A file that is being typed seldom parses, and the tree lacks just the entry under the cursor. So what a word is
//! comes from the tokens ([`reading`]), and what it means from the checker ([`analysis`]).

mod analysis;
mod callable;
mod completion;
mod cursor;
mod definition;
mod diagnostics;
mod formatting;
mod hover;
mod libraries;
mod markdown;
mod reading;
mod sample;
mod semantic;
mod server;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod text;
mod uri;
mod variables;
mod vocabulary;
mod workspace;

pub use server::{Ending, serve};
