//! A compiled scenario at work on a stream.

use super::values::Rows;
use super::{Diagnostic, Error, Value};
use crate::engine::{Account, Batch, Departure, Entry, Ledger, Machine, Piece, Router, State, Tuple, Whereabouts};
use crate::fault::Fault;
use crate::plan::Plan;
use crate::table::Word;

/// Takes a stream's rows in order. How they are divided among calls makes no difference to the result.
pub struct Engine {
    machine: Machine,
    warnings: Vec<Diagnostic>,
    state: State,
    router: Router<Finished>,
    batch: Batch,
    /// With `order by time`, all that has left the router.
    unsorted: Vec<Leaving>,
    rows_in: Word,
    rows_out: u64,
    /// A fault that came half-way through a batch, after which the state is of no use.
    failure: Option<Fault>,
}

/// What has left the engine, in the order of the output.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Output {
    pub rows: Vec<Row>,
    pub records: Vec<Record>,
}

/// A row of the polluted stream.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The declared id, or else the place in the input, from 1.
    pub id: String,
    /// Empty if no stream took it.
    pub stream: String,
    pub values: Vec<Value>,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    pub id: String,
    /// Counts all rows that the engine has given, from 1; none for a dropped tuple.
    pub row: Option<u64>,
    pub stream: String,
    pub rule: String,
    pub error: String,
    /// None for an error on the whole tuple.
    pub column: Option<String>,
    pub before: String,
    pub after: String,
}

struct Finished {
    account: Account,
    values: Vec<Value>,
}

impl Engine {
    pub(super) fn new(machine: Machine, warnings: Vec<Diagnostic>) -> Self {
        let router = Router::new(&machine.plan, false);
        Self {
            machine,
            warnings,
            state: State::default(),
            router,
            batch: Batch::default(),
            unsorted: Vec::new(),
            rows_in: 0,
            rows_out: 0,
            failure: None,
        }
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Pollutes the next rows. Delayed and held ones come from a later call, and with `order by time` all come from
    /// [`Engine::finish`]. If a value does not fit its column, none of the rows is taken.
    pub fn push(&mut self, rows: &[Vec<Value>]) -> Result<Output, Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (plan, batch) = (&self.machine.plan, &mut self.batch);
        let input = Rows { rows, columns: &plan.columns, first_position: self.rows_in + 1 };
        input.decode(plan, batch)?;
        self.rows_in += rows.len() as Word;

        let mut ledger = Ledger::new(plan, None);
        let mut finish = |batch: &Batch, tuple: &Tuple| {
            ledger.settle(&input, batch, tuple);
            let values = Value::polluted(&rows[tuple.row as usize], &ledger.account, &plan.columns);
            Finished { account: ledger.account.clone(), values }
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
            return Ok(Output::default());
        }
        Ok(output(plan, leaving, &mut self.rows_out))
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(mut self) -> Output {
        let mut departures = Vec::new();
        self.router.finish(&mut departures);
        self.unsorted.extend(leaving(departures, &Batch::default(), |_| unreachable!("no tuple is left in a batch")));
        self.unsorted.sort_by_key(|(finished, ..)| finished.account.sort_order());
        output(&self.machine.plan, self.unsorted, &mut self.rows_out)
    }
}

/// A tuple, the action that made it a copy, and its count of rows.
type Leaving = (Finished, Option<u32>, u32);

fn leaving(
    departures: Vec<Departure<Finished>>,
    batch: &Batch,
    mut finish: impl FnMut(&Tuple) -> Finished,
) -> Vec<Leaving> {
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

fn output(plan: &Plan, leaving: Vec<Leaving>, rows_out: &mut u64) -> Output {
    let mut output = Output::default();
    for (Finished { account, values }, copy, rows) in leaving {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let id = text(account.id_text(&mut itoa::Buffer::new()));
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        for _ in 0..rows.max(1) {
            *rows_out += u64::from(rows > 0);
            for entry in account.entries.iter().chain(&copy) {
                let action = &plan.actions[entry.action as usize];
                let [stream, rule, error, column] = plan.labels(action).unwrap_or_default().map(str::to_owned);
                let column = matches!(action.effect, crate::plan::Effect::Edit { .. }).then_some(column);
                let (row, before, after) =
                    ((rows > 0).then_some(*rows_out), text(account.get(entry.before)), text(account.get(entry.after)));
                output.records.push(Record { id: id.clone(), row, stream, rule, error, column, before, after });
            }
            let row =
                || Row { id: id.clone(), stream: plan.lanes[account.lane as usize].clone(), values: values.clone() };
            output.rows.extend((rows > 0).then(row));
        }
    }
    output
}
