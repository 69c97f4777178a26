//! How a scenario's work can be divided among workers that know nothing of each other, as on a cluster.

use std::fmt;

use super::Need;
use super::needs::Needs;
use crate::compiler::program::Program;
use crate::compiler::syntax::ast::Order;
use crate::data::text::{listing, quote};

/// Divided so, every tuple gets the values that it would get on one machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Division {
    /// Any worker can take any tuple.
    ByTuple,
    /// One worker must take all the tuples of a key, in order.
    ByKey,
    /// One worker must take everything, for all these reasons.
    Whole(Vec<Obstacle>),
}

/// Those that hold names hold the statements that are to blame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    NoId,
    NoKey(Vec<String>),
    OtherKey(Vec<String>),
    FirstPass(Vec<String>),
    Sorted,
}

impl Division {
    pub fn of(program: &Program, needs: &Needs) -> Self {
        let statements = |wanted: &[Need]| {
            let needy = wanted.iter().flat_map(|&need| needs.with(need));
            let mut names: Vec<String> = needy.map(|(name, _)| name.to_owned()).collect();
            names.sort_unstable();
            names.dedup();
            Some(names).filter(|names| !names.is_empty())
        };
        let ordered = statements(&[Need::State, Need::Holding]);
        let by_parts = if ordered.is_some() { Self::ByKey } else { Self::ByTuple };
        let obstacles = [
            program.id.is_none().then_some(Obstacle::NoId),
            ordered.filter(|_| program.key.is_empty()).map(Obstacle::NoKey),
            statements(&[Need::OtherKey]).map(Obstacle::OtherKey),
            statements(&[Need::FirstPass]).map(Obstacle::FirstPass),
            (program.order == Order::Time).then_some(Obstacle::Sorted),
        ];
        let obstacles: Vec<_> = obstacles.into_iter().flatten().collect();
        if obstacles.is_empty() { by_parts } else { Self::Whole(obstacles) }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (reason, statements) = match self {
            Self::NoId => {
                return f.write_str("no `id` is declared, so a tuple is known by its place in the whole input");
            }
            Self::Sorted => return f.write_str("`order by time` sorts the whole output"),
            Self::NoKey(statements) => ("no `key` is declared, so the order of all tuples matters to", statements),
            Self::OtherKey(statements) => ("another key's state is read by", statements),
            Self::FirstPass(statements) => ("a first pass over the whole input is needed by", statements),
        };
        write!(f, "{reason} {}", listing(statements.iter().map(|name| quote(name)), "and"))
    }
}
