//! Takes rows of values through the steps of a preparation. What a row carries on its way is up to the caller.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::driver::{self, Finished, Leaving, Left};
use super::values::Rows;
use super::{Flag, Options, Value};
use crate::compiler::plan::Plan;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{Column, Word};
use crate::data::text::quote;
use crate::engine::pollute::{Account, CleanCells, Ledger};
use crate::engine::repair::{Row, Standalone, expect_judged};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::jobs::clean::{Journal, Setup, flagged};
use crate::jobs::pollute::{Failure, Job};
use crate::pipeline::{Loader, number_keys};
use crate::runtime::Keys;

pub struct Cleaning<T> {
    steps: Standalone,
    loader: Loader,
    journal: Journal,
    /// Those that the steps, the key, the time and the id use.
    pub used: BTreeSet<usize>,
    pub columns: Arc<[Column]>,
    keys: Keys,
    batch: Batch,
    /// The rows that are with the steps, as they came, by position.
    waiting: HashMap<Word, (Vec<Value>, T)>,
    /// The columns that have had their warning.
    misfits: BTreeSet<usize>,
    pub rows_in: Word,
    rows_out: u64,
}

/// What has been through every step.
pub struct Settled<U> {
    pub left: Left<U>,
    pub found: Vec<Flag>,
    pub warnings: Vec<String>,
}

/// Rows that own their values, as the loader takes them.
#[derive(Default)]
struct Values {
    rows: Vec<Vec<Value>>,
    columns: Arc<[Column]>,
    first_position: Word,
}

impl<T> Cleaning<T> {
    /// With the compiler's warnings.
    pub fn new(scenario: &Parsed, columns: &[Column], options: &Options) -> Result<(Self, Findings), Failure> {
        let Options { seed, overrides, executor, preparation } = options.clone();
        let job = Job { seed, overrides, executor, ..Job::on(Vec::new()) };
        let (setup, findings) = Setup::with_warnings(scenario, &job, preparation.as_deref(), columns)?;
        let (loader, journal) = setup.ends(&setup.routine());
        let plan = &loader.machine.plan;
        let cleaning = Self {
            used: plan.inputs.iter().map(|input| input.column).chain(plan.id).collect(),
            columns: plan.columns.as_slice().into(),
            steps: Standalone::new(setup, Setup::routine),
            loader,
            journal,
            keys: Keys::default(),
            batch: Batch::default(),
            waiting: HashMap::new(),
            misfits: BTreeSet::new(),
            rows_in: 0,
            rows_out: 0,
        };
        Ok((cleaning, findings))
    }

    pub fn has_declared_id(&self) -> bool {
        self.journal.plan.id.is_some()
    }

    /// After a fault, none of the rows has been taken. `finish` makes a row of the output from one as it came, and
    /// from what the steps did to it.
    pub fn push<U: Clone>(
        &mut self,
        rows: impl Iterator<Item = (Vec<Value>, T)>,
        finish: impl Fn(Vec<Value>, T, &Account, &[Column]) -> U,
    ) -> Result<Settled<U>, Fault> {
        let ((rows, cargo), first_position): ((_, Vec<_>), _) = (rows.unzip(), self.rows_in + 1);
        let mut values = Values { rows, columns: self.columns.clone(), first_position };
        values.view().check_widths()?;
        let (mut loaded, misfits) = self.loader.decode(&mut values, &mut self.batch, first_position)?;
        number_keys(&self.loader.machine.plan, &self.batch, &mut self.keys, &mut loaded);
        let warnings: Vec<_> = misfits.iter().filter_map(|&misfit| self.warning(&values, misfit)).collect();
        self.rows_in += loaded.len() as Word;
        self.waiting.extend((first_position..).zip(values.rows.into_iter().zip(cargo)));
        let done = self.steps.take(loaded);
        let mut settled = self.settle(&done, finish);
        settled.warnings.splice(..0, warnings);
        Ok(settled)
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish<U: Clone>(mut self, finish: impl Fn(Vec<Value>, T, &Account, &[Column]) -> U) -> Settled<U> {
        let done = self.steps.finish();
        self.settle(&done, finish)
    }

    /// For the first cell of its column that does not fit.
    fn warning(&mut self, values: &Values, BadRow { row, column }: BadRow) -> Option<String> {
        let (index, mut cell) = (column.filter(|&column| self.misfits.insert(column))?, Vec::new());
        values.cell(row as usize, index, &mut cell);
        let (place, cell) = (values.place(row as usize), quote(&String::from_utf8_lossy(&cell)));
        let (ty, name) = (self.columns[index].ty, quote(&self.columns[index].name));
        Some(format!("{place}: {cell} does not fit the {ty} column {name}, so it is read as null, like any later one"))
    }

    fn settle<U: Clone>(
        &mut self,
        done: &[Row],
        finish: impl Fn(Vec<Value>, T, &Account, &[Column]) -> U,
    ) -> Settled<U> {
        let (plan, batch, columns) = (&self.journal.plan, &mut self.batch, &*self.columns);
        let (mut ledger, mut found) = (Ledger::new(plan, None), Vec::new());
        let leave = |row: &Row| -> Leaving<U> {
            let flag = |cell: Option<usize>| Flag {
                row: row.position as u64,
                column: cell.map(|column| columns[column].name.clone()),
            };
            found.extend(flagged(row).into_iter().map(flag));
            let (values, cargo) = self.waiting.remove(&row.position).expect("a row leaves once");
            let input = Rows { rows: std::slice::from_ref(&values), columns, first_position: row.position };
            batch.begin(plan, row.position, 1);
            input.read(plan, batch);
            let tuple = self.journal.enter(row, batch);
            ledger.settle(&input, batch, &tuple);
            let cargo = finish(values, cargo, &ledger.account, columns);
            (Finished { account: ledger.account.clone(), cargo }, None, row.is_kept().into())
        };
        let leaving = done.iter().map(leave).collect();
        // A warning, as the rows have been taken.
        let unjudged =
            expect_judged(done).err().map(|fault| format!("{}, so some rows are kept unjudged", fault.message));
        Settled { left: driver::output(plan, leaving, &mut self.rows_out), found, warnings: Vec::from_iter(unjudged) }
    }
}

impl Values {
    fn view(&self) -> Rows<'_> {
        Rows { rows: &self.rows, columns: &self.columns, first_position: self.first_position }
    }
}

impl CleanCells for Values {
    const HAS_NULL: bool = Rows::HAS_NULL;
    const HAS_SPELLINGS: bool = Rows::HAS_SPELLINGS;

    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        self.view().cell(row, column, out);
    }

    fn is_spelled(&self, row: usize, column: usize) -> bool {
        self.view().is_spelled(row, column)
    }
}

impl Chunk for Values {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        self.view().read(plan, batch);
    }

    fn place(&self, row: usize) -> String {
        self.view().place(row)
    }

    fn malformation(&self, _: BadRow) -> String {
        unreachable!("a row of another width is refused before it is read")
    }
}
