//! What the statements need beyond the tuple in hand.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// Each key remembers something from one tuple to the next.
    State,
    /// Tuples wait for their turn.
    Holding,
    OtherKey,
    FirstPass,
    /// The tuple's place in the whole input.
    Position,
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
    pub fn note(&mut self, need: Need, statement: &str, part: Part) {
        self.noted.insert((need, statement.to_owned(), part));
    }

    /// The statements that have a need, by name, each with the parts that have it.
    pub fn with(&self, wanted: Need) -> Vec<(&str, Vec<Part>)> {
        let mut by_statement = BTreeMap::<&str, Vec<Part>>::new();
        for (_, statement, part) in self.noted.iter().filter(|(need, ..)| *need == wanted) {
            by_statement.entry(statement).or_default().push(*part);
        }
        by_statement.into_iter().collect()
    }

    pub fn has(&self, wanted: Need) -> bool {
        self.noted.iter().any(|(need, ..)| *need == wanted)
    }
}
