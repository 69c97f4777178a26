//! What a built-in is made of.

use std::fmt;

use super::{Args, Cell, Change, Parameter};
use crate::check::Call;
use crate::ir::Val;
use crate::plan::Lower;
use crate::table::{Type, float};

pub struct Builtin {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub doc: &'static str,
    /// A scenario that shows it at work on the manual's sample table.
    pub example: &'static str,
    pub traits: Traits,
    /// Checks what the parameters alone cannot say, and gives the traits that depend on the arguments.
    pub review: fn(&Call) -> Result<Traits, Complaint>,
    pub kind: Kind,
}

/// How a built-in is lowered. Unless its traits say otherwise, neither its cell nor any of its values is null there.
#[derive(Clone, Copy)]
pub enum Kind {
    Function(Gives, LowerFunction),
    /// An error that computes a cell's new value.
    Value(Accepts, LowerValue),
    /// An error that also decides how the cell is spelled, or whether it changes.
    Cell(Accepts, LowerCell),
    /// An error that takes all its cells at once, nulls too, each with whether it is picked.
    Joint(Accepts, LowerJoint),
    Tuple(LowerTuple),
}

type LowerFunction = for<'a> fn(&mut Lower<'a>, &Args<'a>) -> Val;
type LowerValue = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Val;
type LowerCell = for<'a> fn(&mut Lower<'a>, &Args<'a>, Cell) -> Change;
type LowerJoint = for<'a> fn(&mut Lower<'a>, &Args<'a>, &[(Cell, Val)]) -> Vec<Change>;
type LowerTuple = for<'a> fn(&mut Lower<'a>, &Args<'a>, usize);

#[derive(Clone, Copy, Debug)]
pub enum Gives {
    Type(Type),
    /// The type on which its `Takes::Same` or `Takes::ListOfSame` arguments agree, or that of its column.
    Same,
}

/// The columns that an error can hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accepts {
    Any,
    Only(&'static [Type]),
    /// Two or more of one type, where ints and floats mix.
    Alike,
    /// Two or more of any type, the first of them text.
    TextFirst,
}

impl Accepts {
    pub const NUMBERS: Accepts = Accepts::Only(&[Type::Int, Type::Float]);
    pub const NUMBERS_AND_TIMES: Accepts = Accepts::Only(&[Type::Int, Type::Float, Type::Time]);
    pub const TEXT: Accepts = Accepts::Only(&[Type::Text]);
    pub const TIMES: Accepts = Accepts::Only(&[Type::Time]);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u32);

impl Traits {
    pub const NONE: Traits = Traits(0);
    pub const DRAWS: Traits = Traits(1);
    /// Needs the event time.
    pub const TIME: Traits = Traits(1 << 1);
    /// Keeps state that advances with every input tuple.
    pub const HISTORY: Traits = Traits(1 << 2);
    /// Depends on what statements have done, so it cannot be computed ahead of them.
    pub const FLOW: Traits = Traits(1 << 3);
    pub const FIRST_PASS: Traits = Traits(1 << 4);
    /// Reads the state of another key.
    pub const OTHER_KEY: Traits = Traits(1 << 5);
    /// Can change the order of the output.
    pub const REORDERS: Traits = Traits(1 << 6);
    /// An error that also acts on a null cell.
    pub const ON_NULL_CELL: Traits = Traits(1 << 7);
    /// Sees null arguments itself.
    pub const ON_NULL_ARGUMENT: Traits = Traits(1 << 8);
    /// Writes text whatever the column's type.
    pub const RESPELLS: Traits = Traits(1 << 9);
    /// Changes the keys of a JSON object.
    pub const JSON_ONLY: Traits = Traits(1 << 10);
    /// Changes a line as it is written.
    pub const LINES_ONLY: Traits = Traits(1 << 11);
    /// Needs `@start` or `@end`: the event time, and a first pass unless `span` is declared.
    pub const SPAN: Traits = Traits(1 << 12);
    /// Like `SPAN`, but goes by position if there is no event time.
    pub const PROGRESS: Traits = Traits(1 << 13);
    /// An error whose result has digits of its own even if its arguments are constants, and so is rounded.
    pub const COMPUTES: Traits = Traits(1 << 14);
    /// A function that gives one of its arguments or a column's cell, but for the sign.
    pub const SELECTS: Traits = Traits(1 << 15);
    /// A function whose result counts as a constant does, and so is not rounded.
    pub const EXACT: Traits = Traits(1 << 16);

    /// Those of a value that does not follow from its tuple's cells alone.
    pub const BEYOND_TUPLE: Traits = Self::DRAWS
        .and(Self::TIME)
        .and(Self::HISTORY)
        .and(Self::FLOW)
        .and(Self::FIRST_PASS)
        .and(Self::OTHER_KEY)
        .and(Self::SPAN)
        .and(Self::PROGRESS);

    pub const fn and(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }

    /// Whether it has any of `other`.
    pub const fn has(self, other: Traits) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn when(self, condition: bool) -> Traits {
        if condition { self } else { Traits::NONE }
    }
}

/// What a review found wrong, with one argument or with the call.
pub struct Complaint {
    pub argument: Option<usize>,
    pub message: String,
}

impl Complaint {
    pub fn about(argument: usize, message: impl Into<String>) -> Self {
        Self { argument: Some(argument), message: message.into() }
    }

    pub fn about_call(message: impl Into<String>) -> Self {
        Self { argument: None, message: message.into() }
    }

    /// Reviews a call whose arguments at `low` and the next place are bounds.
    pub fn unless_ordered(call: &Call, low: usize) -> Result<Traits, Complaint> {
        let size = |index| {
            let word = call.constant_word(index)?;
            Some(if call.argument(index)?.ty == Type::Float { float(word) } else { word as f64 })
        };
        let name = |index: usize| call.builtin.parameters[index].name;
        match (size(low), size(low + 1)) {
            (Some(a), Some(b)) if a > b => {
                Err(Self::about(low, format!("`{}` is above `{}`", name(low), name(low + 1))))
            }
            _ => Ok(Traits::NONE),
        }
    }
}

impl Builtin {
    const fn new(name: &'static str, kind: Kind) -> Self {
        Self { name, parameters: &[], doc: "", example: "", traits: Traits::NONE, review: |_| Ok(Traits::NONE), kind }
    }

    pub const fn function(name: &'static str, gives: Gives, lower: LowerFunction) -> Self {
        Self::new(name, Kind::Function(gives, lower))
    }

    pub const fn error(name: &'static str, accepts: Accepts, lower: LowerValue) -> Self {
        Self::new(name, Kind::Value(accepts, lower))
    }

    pub const fn cell_error(name: &'static str, accepts: Accepts, lower: LowerCell) -> Self {
        Self::new(name, Kind::Cell(accepts, lower))
    }

    pub const fn joint_error(name: &'static str, accepts: Accepts, lower: LowerJoint) -> Self {
        Self::new(name, Kind::Joint(accepts, lower))
    }

    /// `lower` gets the index of the rule.
    pub const fn tuple_error(name: &'static str, lower: LowerTuple) -> Self {
        Self::new(name, Kind::Tuple(lower))
    }

    pub const fn takes(self, parameters: &'static [Parameter]) -> Self {
        Self { parameters, ..self }
    }

    pub const fn doc(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.and(traits), ..self }
    }

    pub const fn review(self, review: fn(&Call) -> Result<Traits, Complaint>) -> Self {
        Self { review, ..self }
    }

    pub fn is_error(&self) -> bool {
        !matches!(self.kind, Kind::Function(..))
    }

    /// The parameter that takes the argument at `index`.
    pub fn parameter(&self, index: usize) -> Option<&'static Parameter> {
        self.parameters.get(index).or(self.parameters.last().filter(|last| last.repeats))
    }

    /// As the manual shows it: `noise(sigma, mean: 0)`.
    pub fn signature(&self) -> String {
        super::call_source(self.name, self.parameters)
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
