//! Takes rows of values through the machine and the router. What a tuple carries on its way is up to the caller.

use super::values::Rows;
use super::{Record, Value};
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Word};
use crate::engine::pollute::{Account, Departure, Entry, Ledger, Piece, Router, Tuple, Whereabouts};
use crate::engine::{Batch, Machine, State};
use crate::error::Fault;

pub struct Driver<T> {
    pub machine: Machine,
    state: State,
    router: Router<Finished<T>>,
    batch: Batch,
    /// With `order by time`, all that has left the router.
    unsorted: Vec<Leaving<T>>,
    pub rows_in: Word,
    rows_out: u64,
    /// A fault that came half-way through a batch, after which the state is of no use.
    failure: Option<Fault>,
}

/// What has left, in the order of the output.
pub struct Left<T> {
    /// The id, the stream and the cargo of each.
    pub rows: Vec<(String, String, T)>,
    pub records: Vec<Record>,
}

impl<T> Default for Left<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), records: Vec::new() }
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Finished<T> {
    pub account: Account,
    pub cargo: T,
}

impl<T: Clone> Driver<T> {
    pub fn new(machine: Machine) -> Self {
        let router = Router::new(&machine.plan, false);
        Self {
            machine,
            state: State::default(),
            router,
            batch: Batch::default(),
            unsorted: Vec::new(),
            rows_in: 0,
            rows_out: 0,
            failure: None,
        }
    }

    /// `cargo` makes what a tuple carries, from the index of its row and what the rules did to it.
    pub fn push(
        &mut self,
        rows: &[Vec<Value>],
        cargo: impl Fn(usize, &Account, &[Column]) -> T,
    ) -> Result<Left<T>, Fault> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (plan, batch) = (&self.machine.plan, &mut self.batch);
        let input = Rows { rows, columns: &plan.columns, first_position: self.rows_in + 1 };
        input.decode(plan, batch)?;
        self.rows_in += rows.len() as Word;

        let mut ledger = Ledger::new(plan, None);
        let mut finish = |batch: &Batch, tuple: &Tuple| {
            ledger.settle(&input, batch, tuple);
            let cargo = cargo(tuple.row as usize, &ledger.account, &plan.columns);
            Finished { account: ledger.account.clone(), cargo }
        };
        let mut departures = Vec::new();
        let routed = self
            .machine
            .run(batch, &mut self.state)
            .and_then(|()| self.router.route(plan, batch, &mut departures, |tuple| finish(batch, tuple)));
        routed.map_err(|stop| self.failure.insert(input.fault(stop)).clone())?;
        let leaving = leaving(departures, batch, |tuple| finish(batch, tuple));
        if plan.sorts {
            self.unsorted.extend(leaving);
            return Ok(Left::default());
        }
        Ok(output(plan, leaving, &mut self.rows_out))
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(mut self) -> Left<T> {
        let mut departures = Vec::new();
        self.router.finish(&mut departures);
        self.unsorted.extend(leaving(departures, &Batch::default(), |_| unreachable!("no tuple is left in a batch")));
        self.unsorted.sort_by_key(|(finished, ..)| finished.account.sort_order());
        output(&self.machine.plan, self.unsorted, &mut self.rows_out)
    }
}

/// A tuple, the action that made it a copy, and its count of rows.
pub type Leaving<T> = (Finished<T>, Option<u32>, u32);

pub fn leaving<T>(
    departures: Vec<Departure<Finished<T>>>,
    batch: &Batch,
    mut finish: impl FnMut(&Tuple) -> Finished<T>,
) -> Vec<Leaving<T>> {
    let mut leaving = Vec::new();
    for departure in departures {
        match departure {
            Departure::Rows { rows, events } => {
                leaving.extend(Tuple::of_rows(batch, rows, events).map(|tuple| (finish(&tuple), None, 1)))
            }
            Departure::Tuple { whereabouts: Whereabouts::InBatch(tuple), copy, rows } => {
                leaving.push((finish(&tuple), copy, rows))
            }
            Departure::Tuple { whereabouts: Whereabouts::Packed(finished), copy, rows } => {
                leaving.push((*finished, copy, rows))
            }
            Departure::Bad(_) | Departure::Filler(_) | Departure::NotBefore(_) => {}
        }
    }
    leaving
}

pub fn output<T: Clone>(plan: &Plan, leaving: Vec<Leaving<T>>, rows_out: &mut u64) -> Left<T> {
    let mut output = Left::default();
    for (Finished { account, cargo }, copy, rows) in leaving {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let id = text(account.id_text(&mut itoa::Buffer::new()));
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        for _ in 0..rows.max(1) {
            *rows_out += u64::from(rows > 0);
            for entry in account.entries.iter().chain(&copy) {
                let action = &plan.actions[entry.action as usize];
                let [stream, rule, error, column] = plan.labels(action).unwrap_or_default().map(str::to_owned);
                let column = matches!(action.effect, crate::compiler::plan::Effect::Edit { .. }).then_some(column);
                let (row, before, after) =
                    ((rows > 0).then_some(*rows_out), text(account.get(entry.before)), text(account.get(entry.after)));
                let (id, key) = (id.clone(), plan.logs_keys.then(|| text(account.get(account.key))));
                output.records.push(Record { id, row, stream, rule, error, column, before, after, key });
            }
            let row = || (id.clone(), plan.lanes[account.lane as usize].clone(), cargo.clone());
            output.rows.extend((rows > 0).then(row));
        }
    }
    output
}
