//! What the statements need beyond the tuple in hand. It is noted as they are lowered, so it cannot be out of date.

use std::collections::BTreeSet;

use super::{Figure, Figures, Lower, Options, Plan};
use crate::check::Program;
use crate::ir::{Builder, Memo};
use crate::table::{Type, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Each key remembers something from one tuple to the next.
    State,
    /// Tuples wait for their turn.
    Holding,
    OtherKey,
    FirstPass,
}

/// The part of a statement that has a need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Episode,
    /// The branch that a `one of` keeps to for an episode.
    Choice,
    /// When it fired, for `fired` to ask.
    Firings,
    /// A built-in, or context such as `@progress`.
    Named(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Needs {
    noted: BTreeSet<(Need, String, Part)>,
    /// How often the input is read before the run: more than once if a figure depends on another.
    pub first_passes: usize,
}

impl Needs {
    /// Reads no input. No need depends on the value of a figure, since both arms of a branch are always lowered.
    pub fn of(program: &Program) -> Self {
        let (mut figures, mut first_passes) = (Figures::new(), 0);
        loop {
            let plan = Plan::new(program, &Options::default(), &figures);
            if plan.probes.is_empty() {
                return Self { first_passes, ..plan.needs };
            }
            figures.extend(plan.probes.into_iter().map(|probe| (probe.name, Figure::Word(0))));
            first_passes += 1;
        }
    }

    /// The statements that have a need, by name, each with the parts that have it.
    pub fn with(&self, wanted: Need) -> Vec<(&str, Vec<Part>)> {
        let noted: Vec<_> = self.noted.iter().filter(|(need, ..)| *need == wanted).collect();
        let statements = noted.chunk_by(|a, b| a.1 == b.1);
        statements.map(|notes| (notes[0].1.as_str(), notes.iter().map(|note| note.2).collect())).collect()
    }

    pub fn has(&self, wanted: Need) -> bool {
        self.noted.iter().any(|(need, ..)| *need == wanted)
    }
}

impl Lower<'_> {
    /// What `write` needs is put down to `part`.
    pub(super) fn as_part<T>(&mut self, part: Part, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place.part, part);
        let result = write(self);
        self.place.part = outer;
        result
    }

    pub(super) fn need(&mut self, need: Need) {
        self.plan.needs.noted.insert((need, self.place.statement.to_owned(), self.place.part));
    }

    /// A memo that starts as null.
    pub fn memo(&mut self, ty: Type) -> Memo {
        self.memo_from(ty, ty.null())
    }

    pub fn memo_from(&mut self, ty: Type, initial: Word) -> Memo {
        self.need(Need::State);
        Builder::memo_from(self, ty, initial)
    }
}
