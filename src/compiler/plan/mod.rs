//! A plan: the steps for each row, and all that the engine must know to run them.
//!
//! Lowering fills in a [`Plan`] under some [`Options`], and the engine and the formats read it. A plan that lacks
//! figures about the whole input holds the probes that a first pass answers.

mod division;
mod figure;
mod listing;
mod needs;

use std::collections::BTreeSet;
use std::ops::Range;

pub use division::Division;
pub use figure::{Amount, Figure, Figures, Probe, Summary};
pub use needs::{Need, Needs, Part};

use super::ir::Kernel;
use super::program::Rule;
use crate::data::table::{Column, Location, Type};
use crate::runtime::Texts;
use crate::runtime::random::Site;

pub const MOST_COPIES: i64 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub seed: u64,
    /// The top-level statements to run, if not all.
    pub only: Option<Vec<String>>,
    /// Whether to report which episodes each tuple is in.
    pub label_episodes: bool,
    /// Whether the rows are to leave by their event time.
    pub paced: bool,
    /// Whether to read each tuple's event time and key, even if no rule needs them.
    pub locate_tuples: bool,
    /// Whether no one state sees the rows in order, so that a repeated hour cannot be told apart.
    pub is_unordered: bool,
    /// Whether it goes on from state whose keys and history are words alone, and whose log has no `key`.
    pub continues_older_state: bool,
}

#[derive(Default)]
pub struct Plan {
    pub kernel: Kernel,
    pub constants: Texts,
    pub columns: Vec<Column>,
    /// The arrays that a reader fills for each batch.
    pub inputs: Vec<Input>,
    /// For each column, the input with its values if the plan uses it.
    pub value_input: Vec<Option<usize>>,
    /// The streams of draws that the engine fills for each frame; `None` for one that turned out unused.
    pub draws: Vec<Option<Site>>,
    /// That of all draws. It can be changed after compiling, unless the plan has figures.
    pub seed: u64,
    /// Whether a first pass has put figures about the input into the code.
    pub has_figures: bool,
    /// What each event's `action` stands for.
    pub actions: Vec<Action>,
    pub rules: Vec<Rule>,
    /// The name of each lane. The first, which has none, is that of the statements before the split.
    pub lanes: Vec<String>,
    /// The statement of each [`Effect::Episode`].
    pub episodes: Vec<String>,
    /// For each of them, the actions that happen within it.
    pub episode_actions: Vec<Range<usize>>,
    pub key: Vec<usize>,
    /// For each column of the key, the input with its spellings if they can tell keys apart.
    pub key_spellings: Vec<Option<usize>>,
    pub id: Option<usize>,
    /// Whether records name their key, as an id tells a tuple only within one.
    pub logs_keys: bool,
    pub time_order: TimeOrder,
    /// Whether the event time depends on the rows before, in an hour that comes twice.
    pub resolves_folds: bool,
    /// The columns from which the event time is put together. A row that has them all must have an event time.
    pub time_parts: Vec<usize>,
    pub sorts: bool,
    pub paced: bool,
    /// The columns in which a rule writes text, whatever their type.
    pub respelled: Vec<usize>,
    /// The columns that get nothing but nulls, and so keep their type whatever it is.
    pub emptied: Vec<usize>,
    /// The field of each [`Effect::Add`].
    pub added: Vec<Column>,
    pub quotas: Vec<Quota>,
    pub needs: Needs,
    /// If there are any, this is the plan of a first pass, which does nothing but feed them.
    pub probes: Vec<Probe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Input {
    pub column: usize,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The cell's value. One that does not fit the column's type makes a bad row.
    Value,
    /// The cell's value, or null if it does not fit.
    ValueOrNull,
    /// The cell's text as written; a typed source may give null.
    Spelling,
    Unused,
}

#[derive(Clone, Copy, Debug)]
pub struct Action {
    pub effect: Effect,
    /// An index into the plan's rules, or for the last four effects into its lanes, episodes or probes.
    pub subject: usize,
    pub lane: usize,
}

/// What an event says, and so what its `value` and `extra` are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The new value and its spelling.
    Edit {
        column: usize,
        edit: Edit,
    },
    /// The value of a new field.
    Add {
        field: usize,
    },
    Drop,
    /// The count of copies, and how much later they come.
    Duplicate,
    /// By how much.
    Delay,
    /// The position at which the run began.
    Hold,
    /// A draw.
    CutLine,
    /// The event time of the finished tuple.
    SortKey,
    /// The row's further events, up to the next of these, belong to its tuple in this lane.
    Enter,
    /// The position at which the episode began.
    Episode,
    Probe,
}

impl Effect {
    /// The column that it edits.
    pub fn column(self) -> Option<usize> {
        if let Effect::Edit { column, .. } = self { Some(column) } else { None }
    }

    /// Whether it bears on when and how often its tuple leaves.
    pub fn moves(self) -> bool {
        matches!(self, Effect::Drop | Effect::Duplicate | Effect::Delay | Effect::Hold | Effect::Enter)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Value,
    Omit,
    /// The spelling is the key's new name.
    Rename,
    /// The value stays, and is written as this type.
    Retype(Type),
}

/// How much it matters that the event time moves forward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TimeOrder {
    #[default]
    Free,
    /// State is kept without a key, so a repeat or a step back suggests that one is missing.
    Expected,
    /// Keys read each other's state.
    Required,
}

/// `exactly` chose `count` tuples for a statement, whose rules should change as many.
#[derive(Clone, Debug)]
pub struct Quota {
    pub statement: String,
    pub rules: Range<usize>,
    pub count: u64,
}

impl Plan {
    /// The `stream`, `rule`, `error` and `column` of an action's records; nothing if it leaves none.
    pub fn labels(&self, action: &Action) -> Option<[&str; 4]> {
        let column = match action.effect {
            Effect::Edit { column, .. } => self.columns[column].name.as_str(),
            Effect::Add { field } => self.added[field].name.as_str(),
            Effect::Drop | Effect::Duplicate | Effect::Delay | Effect::Hold | Effect::CutLine => "",
            Effect::SortKey | Effect::Enter | Effect::Episode | Effect::Probe => return None,
        };
        let rule = &self.rules[action.subject];
        Some([&self.lanes[action.lane], &rule.name, rule.error, column])
    }

    /// The columns that rules may change, in order.
    pub fn edited(&self) -> Vec<usize> {
        let columns: BTreeSet<_> = self.actions.iter().filter_map(|action| action.effect.column()).collect();
        columns.into_iter().collect()
    }

    /// Whether every tuple leaves once, at once and in the order in which it came.
    pub fn keeps_rows(&self) -> bool {
        !self.sorts && !self.paced && !self.has(Effect::moves)
    }

    /// Whether rules may change which fields a row has, or their names or types.
    pub fn drifts(&self) -> bool {
        self.has(|effect| match effect {
            Effect::Edit { edit, column } => edit != Edit::Value && self.columns[column].location != Location::Message,
            other => matches!(other, Effect::Add { .. }),
        })
    }

    pub fn has_state(&self) -> bool {
        !self.kernel.blank_state.is_empty() || self.resolves_folds
    }

    pub fn has(&self, wanted: impl Fn(Effect) -> bool) -> bool {
        self.actions.iter().any(|action| wanted(action.effect))
    }
}
