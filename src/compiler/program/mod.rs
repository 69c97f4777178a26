//! The typed tree: names resolved, defs expanded, and every expression typed.
//!
//! The checker builds a [`Program`], and the planner lowers it. A call holds only the [`Signature`] of its built-in,
//! so nothing here depends on how one is lowered.

mod parameter;
pub mod recipe;
mod signature;
mod traits;
mod tree;

use std::collections::HashMap;
use std::ops::Range;

pub use parameter::{Fallback, Limits, Parameter, Takes, call_source, optional, required};
pub use signature::{Accepts, Gives, Signature};
pub use traits::Traits;
pub use tree::{
    Call, Constant, Context, Episode, Expr, ExprKind, Guard, Part, Pick, Rule, Statement, StatementKind, Stream,
    StreamInput,
};

use self::recipe::{Experiment, Preparation};
use super::diagnostic::Span;
use super::syntax::ast::Order;
use crate::data::table::{Column, Word};
use crate::data::time::{LocalTime, Zone};

/// A checked scenario.
pub struct Program {
    pub columns: Vec<Column>,
    pub zone: Zone,
    /// If not, a column with a zone of its own has that zone's calendar.
    pub has_declared_zone: bool,
    /// The value that each param ended up with.
    pub params: Vec<(String, Expr)>,
    pub time: Option<Expr>,
    /// Present if `time` may show an hour twice.
    pub local_time: Option<LocalTime>,
    pub is_newest_first: bool,
    /// Whether the result depends on `time`. If not, a stamp that cannot be read does not make a bad row.
    pub needs_time: bool,
    pub key: Vec<usize>,
    pub id: Option<usize>,
    pub span: Option<(Word, Word)>,
    pub order: Order,
    pub before_split: Vec<Statement>,
    pub streams: Vec<Stream>,
    pub after_split: Vec<Statement>,
    /// Every rule, in the order written.
    pub rules: Vec<Rule>,
    /// For each statement's or stream's name, the rules that it is or holds.
    pub rules_within: HashMap<String, Range<usize>>,
    /// For each statement's name, its source.
    pub written_at: HashMap<String, Span>,
    /// The statements that `fired` asks about and, if it asks about earlier tuples, the greatest `min_age`.
    pub watched: HashMap<String, Option<Word>>,
    /// The columns that `latest` asks about.
    pub latest: Vec<usize>,
    /// All that the scenario's parts need between them.
    pub traits: Traits,
    /// These fit `columns` only if the environment `prepares`.
    pub preparations: Vec<Preparation>,
    pub experiments: Vec<Experiment>,
}
