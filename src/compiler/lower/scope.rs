//! What a lowering knows at the point where it writes: cells, locals, and the statements that are firing.

use std::collections::HashMap;

use crate::compiler::ir::{Depth, Memo, Val, Variable};
use crate::compiler::plan::Part;
use crate::compiler::program::Expr;

#[derive(Clone, Default)]
pub(super) struct Cells {
    pub written: HashMap<usize, Written>,
    /// The value and spelling with which the rule in hand found the cells that it has written since.
    pub found: HashMap<usize, [Val; 2]>,
    pub(super) spelling_inputs: HashMap<usize, usize>,
    /// Whether a cell that is read now may fail to fit its type without making a bad row.
    pub lenient: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Written {
    pub(super) variables: [Variable; 2],
    /// A stream must not assign the variables that it inherits: the next stream starts from them too.
    pub(super) lane: usize,
}

/// Where a value's digits come from. A value is as far down this list as any of its parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Digits {
    /// The scenario spells them out.
    Constant,
    /// They are those of a cell, or of a whole number.
    Copied,
    Computed,
}

/// An episode or a run, as this tuple sees it.
#[derive(Clone, Copy)]
pub struct Period {
    /// Whether it starts with this tuple; a plain bool.
    pub starts: Val,
    /// The position of its first tuple, which also tells it from the key's others.
    pub start: Val,
    pub(super) start_time: Val,
    /// Holds the time at which it ends, if it is an episode with a duration.
    pub(super) end_time: Option<Memo>,
}

/// A statement that is firing.
pub(super) struct Firing {
    pub(super) depth: Depth,
    pub(super) episode: Option<Period>,
    /// Only the arguments of an error have a run.
    pub(super) is_rule: bool,
    pub(super) run: Option<Period>,
    pub(super) elapsed_rows: Option<Val>,
    /// How many tuples of an episode pass before the first that comes here.
    pub(super) unseen_rows: i64,
}

impl Firing {
    pub(super) fn new(depth: Depth, episode: Option<Period>, is_rule: bool) -> Self {
        Self { depth, episode, is_rule, run: None, elapsed_rows: None, unseen_rows: 0 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    pub value: Val,
    pub definition: &'a Expr,
    pub digits: Digits,
    pub lane: usize,
}

/// Where the code that is being written stands.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub lane: usize,
    /// The start of the lane.
    pub lane_depth: Depth,
    /// The start of the top-level statement.
    pub top_depth: Depth,
    pub statement: &'a str,
    pub part: Part,
    /// The `by` of each `shared` around it.
    pub sharing: Vec<&'a Expr>,
}
