//! TODO

pub mod explain;
pub mod lsp;
pub mod manual;
