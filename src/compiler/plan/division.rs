//! How a scenario's work can be divided among workers that know nothing of each other, as on a cluster.

use std::collections::BTreeSet;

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
    Whole(Vec<String>),
}

impl Division {
    pub fn of(program: &Program, needs: &Needs) -> Self {
        let statements = |wanted: &[Need]| {
            let needy = wanted.iter().flat_map(|&need| needs.with(need));
            let names: BTreeSet<&str> = needy.map(|(name, _)| name).collect();
            (!names.is_empty()).then(|| listing(names.into_iter().map(quote), "and"))
        };
        let ordered = statements(&[Need::State, Need::Holding]);
        let by_parts = if ordered.is_some() { Self::ByKey } else { Self::ByTuple };
        let no_id = "no `id` is declared, so a tuple is known by its place in the whole input";
        let no_key = "no `key` is declared, so the order of all tuples matters to";
        let obstacles = [
            program.id.is_none().then(|| no_id.to_owned()),
            ordered.filter(|_| program.key.is_empty()).map(|names| format!("{no_key} {names}")),
            statements(&[Need::OtherKey]).map(|names| format!("another key's state is read by {names}")),
            statements(&[Need::Position]).map(|names| format!("a tuple's place in the whole input is read by {names}")),
            statements(&[Need::FirstPass])
                .map(|names| format!("a first pass over the whole input is needed by {names}")),
            (program.order == Order::Time).then(|| "`order by time` sorts the whole output".to_owned()),
        ];
        let obstacles: Vec<_> = obstacles.into_iter().flatten().collect();
        if obstacles.is_empty() { by_parts } else { Self::Whole(obstacles) }
    }
}
