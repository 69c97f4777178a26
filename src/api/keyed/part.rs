//! All that one part of the input carries from row to row.
//!
//! It is [saved](crate::engine::save) like any state, so the fields here, in their order, belong to that format.
//! `python/tests/flink/` keeps a state of each format, which must go on giving the same output.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::api::driver::{Finished, Leaving, Left, leaving, output};
use crate::compiler::plan::Plan;
use crate::data::table::Word;
use crate::engine::pollute::{Backlog, Router};
use crate::engine::{Batch, Identity, State, restore, save};
use crate::io::format::arrow::Cell;

pub struct Part {
    identity: Arc<Identity>,
    pub(super) state: State,
    pub(super) router: Router<Finished<Cargo>>,
    /// With `order by time`, all that has left the router.
    unsorted: Vec<Leaving<Cargo>>,
    pub(super) rows_in: Word,
    pub rows_out: u64,
}

/// What a tuple carries on its way.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cargo {
    /// The clean row as it was wrapped; none for the one in hand.
    pub parcel: Option<Vec<u8>>,
    pub changes: Vec<(usize, Cell)>,
}

impl Part {
    pub(super) fn new(plan: &Plan, identity: &Arc<Identity>) -> Self {
        let (state, router) = (State::default(), Router::new(plan, false));
        Self { identity: identity.clone(), state, router, unsorted: Vec::new(), rows_in: 0, rows_out: 0 }
    }

    pub fn save(&self) -> Vec<u8> {
        save(&self.identity, &(&self.state, &self.router, &self.unsorted, self.rows_in, self.rows_out))
    }

    /// An error is a clause.
    pub(super) fn resume(plan: &Plan, identity: &Arc<Identity>, bytes: &[u8]) -> Result<Self, String> {
        let (saved, (state, backlog, unsorted, rows_in, rows_out)) = restore::<(_, Backlog<_>, _, _, _)>(bytes)?;
        identity.objection(&saved).map_or(Ok(()), Err)?;
        let router = Router::new(plan, false).resume(backlog);
        Ok(Self { identity: identity.clone(), state, router, unsorted, rows_in, rows_out })
    }

    /// Gives those that need not wait to be sorted.
    pub(super) fn let_go(&mut self, plan: &Plan, leaving: Vec<Leaving<Cargo>>) -> Left<Cargo> {
        if !plan.sorts {
            return output(plan, leaving, &mut self.rows_out);
        }
        self.unsorted.extend(leaving);
        Left::default()
    }

    pub(super) fn finish(&mut self, plan: &Plan) -> Left<Cargo> {
        let (mut departures, mut all) = (Vec::new(), std::mem::take(&mut self.unsorted));
        self.router.finish(&mut departures);
        all.extend(leaving(departures, &Batch::default(), |_| unreachable!("no tuple is left in a batch")));
        all.sort_by_key(|(finished, ..)| finished.account.sort_order());
        output(plan, all, &mut self.rows_out)
    }
}
