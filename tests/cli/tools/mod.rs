//! Help for those who write scenarios.

mod doc;
mod explain;
mod lsp;
