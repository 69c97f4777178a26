//! Takes rows of values through the steps of a preparation. What a row carries on its way is up to the caller.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::chunk::Values;
use super::emit::{Emitted, emit};
use super::{Flag, Options};
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{Column, Value, Word};
use crate::data::text::quote;
use crate::engine::pollute::{CleanCells, Diff, Differ, Packed};
use crate::engine::repair::expect_judged;
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::jobs::clean::{Clean, CleanState, CleanWork, Setup, flagged};
use crate::pipeline::{Failure, Halt, Job, Operator, Pusher, Sink, Turn};

pub struct Cleaning<T> {
    operator: Clean,
    state: CleanState,
    pusher: Pusher<CleanWork>,
    held: Held<T>,
    /// Those that the steps, the key, the time and the id use.
    pub used: BTreeSet<usize>,
    pub columns: Arc<[Column]>,
    pub rows_in: Word,
}

/// What the sink keeps from call to call.
struct Held<T> {
    /// The rows that are with the steps, as they came, by position.
    rows: HashMap<Word, (Vec<Value>, T)>,
    /// The columns that have had their warning.
    misfits: BTreeSet<usize>,
    batch: Batch,
}

/// What has been through every step.
pub struct Settled<U> {
    pub left: Emitted<U>,
    pub found: Vec<Flag>,
    pub warnings: Vec<String>,
}

/// Makes a row of the output from one as it came, and from what the steps did to it.
type Repair<'a, T, U> = &'a dyn Fn(Vec<Value>, T, &Diff, &[Column]) -> U;

struct Collect<'a, T, U> {
    operator: &'a Clean,
    held: &'a mut Held<T>,
    /// For each row of the chunk.
    payload: Vec<T>,
    repair: Repair<'a, T, U>,
    settled: Settled<U>,
}

impl<T: Clone> Cleaning<T> {
    /// With the compiler's warnings.
    pub fn new(scenario: &Parsed, columns: &[Column], options: &Options) -> Result<(Self, Findings), Failure> {
        let Options { seed, overrides, executor, preparation } = options.clone();
        let job = Job { seed, overrides, executor, ..Job::on(Vec::new()) };
        let (setup, findings) = Setup::new(scenario, &job, preparation.as_deref(), columns)?;
        let operator = Clean::new(&setup, false);
        let plan = operator.plan();
        let cleaning = Self {
            used: plan.inputs.iter().map(|input| input.column).chain(plan.id).collect(),
            columns: plan.columns.as_slice().into(),
            operator,
            state: CleanState::default(),
            pusher: Pusher::default(),
            held: Held { rows: HashMap::new(), misfits: BTreeSet::new(), batch: Batch::default() },
            rows_in: 0,
        };
        Ok((cleaning, findings))
    }

    pub fn has_declared_id(&self) -> bool {
        self.operator.plan().id.is_some()
    }

    /// After a fault, none of the rows has been taken.
    pub fn push<U: Clone>(
        &mut self,
        rows: impl Iterator<Item = (Vec<Value>, T)>,
        repair: impl Fn(Vec<Value>, T, &Diff, &[Column]) -> U,
    ) -> Result<Settled<U>, Fault> {
        let Self { operator, state, pusher, held, columns, rows_in, .. } = self;
        let (rows, payload): (_, Vec<_>) = rows.unzip();
        let (mut chunk, count) = (Values::chunk(rows, columns, *rows_in + 1)?, payload.len() as Word);
        let mut sink = Collect::new(operator, held, payload, &repair);
        let decoded = pusher.decode(operator, &mut *chunk, *rows_in + 1);
        let pushed = decoded.and_then(|()| pusher.push((operator, state), &mut chunk, &mut sink));
        pushed.map_err(|error| error.into_fault(&*chunk, operator.plan()))?;
        *rows_in += count;
        Ok(sink.settled)
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish<U: Clone>(mut self, repair: impl Fn(Vec<Value>, T, &Diff, &[Column]) -> U) -> Settled<U> {
        let mut sink = Collect::new(&self.operator, &mut self.held, Vec::new(), &repair);
        let empty = Box::new(Values { columns: self.columns, ..Values::default() });
        self.pusher.finish((&self.operator, &mut self.state), empty, &mut sink).expect("nothing is read or written");
        sink.settled
    }
}

impl<'a, T, U> Collect<'a, T, U> {
    fn new(operator: &'a Clean, held: &'a mut Held<T>, payload: Vec<T>, repair: Repair<'a, T, U>) -> Self {
        let settled = Settled { left: Emitted::default(), found: Vec::new(), warnings: Vec::new() };
        Self { operator, held, payload, repair, settled }
    }

    /// For the first cell of its column that does not fit.
    fn warning(&mut self, values: &Values, BadRow { row, column }: BadRow) -> Option<String> {
        let (index, mut cell) = (column.filter(|&column| self.held.misfits.insert(column))?, Vec::new());
        values.cell(row as usize, index, &mut cell);
        let (place, cell) = (values.place(row as usize), quote(&String::from_utf8_lossy(&cell)));
        let (ty, name) = (values.columns[index].ty, quote(&values.columns[index].name));
        Some(format!("{place}: {cell} does not fit the {ty} column {name}, so it is read as null, like any later one"))
    }
}

impl<T: Clone, U: Clone> Sink<Clean> for Collect<'_, T, U> {
    fn write(&mut self, turn: Turn, chunk: &mut Box<dyn Chunk>, work: &mut CleanWork) -> Result<(), Halt> {
        let (values, done): (&mut Values, _) = (chunk.expect_mut(), std::mem::take(&mut work.done));
        self.settled.warnings = work.misfits.drain(..).filter_map(|misfit| self.warning(values, misfit)).collect();
        // A warning, as the rows have been taken.
        let unjudged = expect_judged(&done).err();
        self.settled
            .warnings
            .extend(unjudged.map(|fault| format!("{}, so some rows are kept unjudged", fault.message)));
        let Held { rows: waiting, batch, .. } = &mut *self.held;
        waiting.extend((values.first_position..).zip(values.rows.drain(..).zip(self.payload.drain(..))));

        let event_plan = &self.operator.event_plan;
        let (mut differ, mut leaving) = (Differ::new(&event_plan.plan, None), Vec::new());
        for row in &done {
            let name = |column: usize| values.columns[column].name.clone();
            let flag = |cell: Option<usize>| Flag { row: row.position as u64, column: cell.map(name) };
            self.settled.found.extend(flagged(row).into_iter().map(flag));
            // The emptied chunk serves each row in turn.
            let own = if row.is_added() { waiting.get(&row.position).cloned() } else { waiting.remove(&row.position) };
            let (clean, payload) = own.expect("a row leaves once, and after those that were added before it");
            values.rows.push(clean);
            batch.begin(&event_plan.plan, row.position, 1);
            values.decode(&event_plan.plan, batch);
            let tuple = event_plan.enter(row, batch);
            differ.settle(values, batch, &tuple);
            let repaired = (self.repair)(values.rows.remove(0), payload, &differ.diff, &values.columns);
            if row.is_added() {
                event_plan.settle_added(row, &mut differ.diff);
            }
            leaving.push((Packed { diff: differ.diff.clone(), row: repaired }, None, row.is_kept().into()));
        }
        self.settled.left = emit(&event_plan.plan, leaving, &mut (turn.rows.start - 1));
        Ok(())
    }
}
