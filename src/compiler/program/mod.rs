//! TODO

mod parameter;
pub mod recipe;
mod signature;
mod traits;
mod tree;

pub use parameter::{Fallback, Limits, Parameter, Takes, call_source, optional, required};
pub use signature::{Accepts, Gives, Signature};
pub use traits::Traits;
pub use tree::{
    Call, Constant, Context, Episode, Expr, ExprKind, Guard, Part, Pick, Program, Rule, Statement, StatementKind,
    Stream, StreamInput,
};
