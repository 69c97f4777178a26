//! The code that runs on each row: straight-line steps on words, branches, and no loops.
//!
//! Both executors implement exactly this. Types and nulls are spelled out in it by the [`Builder`].

mod arithmetic;
mod builder;
mod logic;
mod primitive;
mod prune;
mod state;

use std::fmt;
use std::sync::Arc;

pub use builder::{Builder, Depth, Val, Variable};
pub use primitive::Primitive;
pub use prune::prune;
pub use state::Memo;

use crate::data::table::Word;
use crate::runtime::Runtime;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Constant(Word),
    /// Assigned once, by a step that every path to its uses goes through.
    Temp(u32),
}

/// A function of two words and nothing else, which compiled code calls directly. It must not panic.
pub type Pure = extern "C" fn(Word, Word) -> Word;

type NativeFn = dyn Fn(&mut Runtime<'_>, &[Word]) -> Word + Send + Sync;

/// Text and rare work, written in plain Rust.
#[derive(Clone)]
pub struct Native {
    pub name: &'static str,
    /// Whether it changes the heap, and so runs even if its result is unused.
    pub mutates: bool,
    pub function: Arc<NativeFn>,
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[derive(Clone, Debug)]
pub enum Source {
    /// One that takes a single operand ignores the second.
    Primitive(Primitive, [Operand; 2]),
    /// The second operand if the first is not zero, else the third.
    Select([Operand; 3]),
    Variable(u32),
    /// This row of one of the batch's arrays.
    Input(u32),
    /// This row's word from a stream of draws that is filled in bulk.
    Draw(u32),
    /// The row's place in the input, from 1.
    Position,
    /// A word of the state of this row's key.
    State(u32),
    /// A word of the state of the key in the given slot.
    StateOf(u32, Operand),
    Pure(Pure, [Operand; 2]),
    /// A pure function of one word that often gets the same few, so compiled code remembers its results.
    Recurring(Pure, Operand),
    Native(Native, Vec<Operand>),
}

#[derive(Clone, Debug)]
pub enum Step {
    /// `float` only tells the compiler which kind of register suits the word.
    Let {
        temp: u32,
        float: bool,
        source: Source,
    },
    Assign(u32, Operand),
    Store(u32, Operand),
    /// Appends an event for the engine.
    Emit {
        action: u32,
        operands: [Operand; 2],
    },
    /// Tells the engine the row's event time.
    Time(Operand),
    If(Operand, Vec<Step>, Vec<Step>),
    /// The steps of one tuple, which [`Step::Leave`] cuts short.
    Tuple(Vec<Step>),
    Leave,
}

impl Source {
    fn operands(&self) -> &[Operand] {
        match self {
            Source::Primitive(_, operands) | Source::Pure(_, operands) => operands,
            Source::Select(operands) => operands,
            Source::Native(_, operands) => operands,
            Source::StateOf(_, operand) | Source::Recurring(_, operand) => std::slice::from_ref(operand),
            Source::Variable(_) | Source::Input(_) | Source::Draw(_) | Source::Position | Source::State(_) => &[],
        }
    }
}

impl Step {
    /// Without those of the steps inside it.
    pub fn operands(&self) -> &[Operand] {
        match self {
            Step::Let { source, .. } => source.operands(),
            Step::Assign(_, value) | Step::Store(_, value) | Step::Time(value) | Step::If(value, ..) => {
                std::slice::from_ref(value)
            }
            Step::Emit { operands, .. } => operands,
            Step::Tuple(_) | Step::Leave => &[],
        }
    }
}

/// What an executor is made from.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub steps: Vec<Step>,
    pub temps: u32,
    /// For each variable, whether it holds floats.
    pub variables: Vec<bool>,
    /// The state of a key that has not been seen.
    pub blank_state: Vec<Word>,
}

impl Kernel {
    /// Visits every step, outer ones first.
    pub fn walk(&self, mut visit: impl FnMut(&Step)) {
        fn walk(steps: &[Step], visit: &mut impl FnMut(&Step)) {
            for step in steps {
                visit(step);
                match step {
                    Step::If(_, then, otherwise) => [then, otherwise].into_iter().for_each(|arm| walk(arm, visit)),
                    Step::Tuple(body) => walk(body, visit),
                    _ => {}
                }
            }
        }
        walk(&self.steps, &mut visit);
    }

    pub fn count(&self, wanted: impl Fn(&Step) -> bool) -> usize {
        let mut count = 0;
        self.walk(|step| count += usize::from(wanted(step)));
        count
    }
}
