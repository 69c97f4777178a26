//! From a chunk of the input to rows that the steps can work on.

use std::collections::BTreeSet;

use super::RowError;
use crate::compiler::plan::Plan;
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::data::table::{NULL, Type, Word};
use crate::data::time::Folds;
use crate::engine::repair::{Cell, Row, RowStatus, Unfold};
use crate::engine::{BadRow, Batch, Executor, Machine, State, Stop};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::runtime::Keys;

/// Takes the chunks of one stream in order.
pub struct Loader {
    /// It finds the event time.
    pub machine: Machine,
    columns: Vec<usize>,
    keys: Keys,
    unfold: Option<Unfold>,
    folds: Folds,
    /// The cells of the last chunk that did not fit their column, and were read as null.
    pub misfits: Vec<BadRow>,
}

impl Loader {
    /// The cells of other columns than these are null.
    pub fn new(program: &Program, columns: BTreeSet<usize>, executor: Executor) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let machine = Machine::new(planner::columns(program, &columns), executor);
        let unfold = Unfold::of(program);
        Self { machine, columns, keys: Keys::default(), unfold, folds: Folds::default(), misfits: Vec::new() }
    }

    /// Leaves `batch` decoded, with only the malformed rows as its bad ones.
    pub fn load(&mut self, chunk: &mut dyn Chunk, batch: &mut Batch, first_position: Word) -> Result<Vec<Row>, Fault> {
        let decoded = self.decode(chunk, batch, first_position, Vec::new());
        let (mut rows, misfits) = decoded.map_err(|stop| RowError::Stop(stop).into_fault(chunk, &self.machine.plan))?;
        self.misfits = misfits;
        number_keys(&self.machine.plan, batch, &mut self.keys, &mut rows);
        self.unfold.iter().for_each(|unfold| unfold.resolve(&mut self.folds, &mut rows));
        Ok(rows)
    }

    /// The part of loading that can take chunks in any order: the rows without their keys, and the misfits. Rows that
    /// have left can be given back as `spare`.
    pub fn decode(
        &self,
        chunk: &mut dyn Chunk,
        batch: &mut Batch,
        first_position: Word,
        spare: Vec<Row>,
    ) -> Result<(Vec<Row>, Vec<BadRow>), Stop> {
        let plan = &self.machine.plan;
        batch.begin(plan, first_position, chunk.rows());
        chunk.decode(plan, batch);
        let mut misfits: Vec<_> = batch.bad.extract_if(.., |bad| bad.column.is_some()).collect();
        batch.bad.sort_unstable();
        batch.bad.dedup();
        misfits.retain(|misfit| batch.bad.binary_search_by_key(&misfit.row, |bad| bad.row).is_err());
        // A key is told by its cell, so one that does not fit loses nothing.
        let is_key =
            |column| plan.key.iter().zip(&plan.key_spellings).any(|(&part, read)| part == column && read.is_some());
        misfits.retain(|misfit| !misfit.column.is_some_and(is_key));
        misfits.sort_unstable();
        // The event time comes from the row alone, so there is no state to keep.
        self.machine.run(batch, &mut State::default())?;

        Ok((self.rows(chunk, batch, spare), misfits))
    }

    /// Refills `rows`, whose buffers save each row two allocations.
    fn rows(&self, chunk: &dyn Chunk, batch: &Batch, mut rows: Vec<Row>) -> Vec<Row> {
        let plan = &self.machine.plan;
        let blank: Vec<_> = plan.columns.iter().map(|column| Cell::bare(column.ty.null())).collect();
        let (texts, others): (Vec<usize>, Vec<usize>) =
            self.columns.iter().partition(|&&column| plan.columns[column].ty == Type::Text);
        let values: Vec<_> = others.iter().map(|&column| words(plan, batch, column)).collect();
        let mut ends = vec![0; others.len()];
        let mut malformed = batch.bad.iter().map(|bad| bad.row as usize).peekable();
        rows.resize_with(batch.rows(), || Row::malformed(0));
        for (at, row) in rows.iter_mut().enumerate() {
            if malformed.next_if_eq(&at).is_some() {
                *row = Row::malformed(batch.positions[at]);
                continue;
            }
            (row.position, row.key, row.time, row.status) = (batch.positions[at], 0, batch.times[at], RowStatus::Kept);
            let Row { notes, cells, text, .. } = row;
            notes.clear();
            text.clear();
            cells.clone_from(&blank);
            chunk.cells_of_row(at, &others, text, &mut ends);
            let mut start = 0;
            for ((&column, values), &end) in others.iter().zip(&values).zip(&ends) {
                cells[column] = Cell { word: values[at], start: std::mem::replace(&mut start, end), end };
            }
            for &column in &texts {
                let (start, word) = (text.len() as u32, words(plan, batch, column)[at]);
                if word == NULL {
                    chunk.cell(at, column, text);
                } else {
                    text.extend_from_slice(&batch.texts.bytes(word));
                }
                cells[column] = Cell { word: if word == NULL { NULL } else { 0 }, start, end: text.len() as u32 };
            }
            // It follows the cells of the columns, for a `dedupe` of whole rows.
            if self.columns.len() == blank.len()
                && let rest @ [_, ..] = chunk.beyond_cells(at)
            {
                cells.push(Cell { word: 0, start: text.len() as u32, end: (text.len() + rest.len()) as u32 });
                text.extend_from_slice(rest);
            }
        }
        rows
    }
}

fn words<'a>(plan: &Plan, batch: &'a Batch, column: usize) -> &'a [Word] {
    &batch.inputs[plan.value_input[column].expect("the plan reads it")]
}

/// The part of loading that must take a stream's batches in order. `plan` is the loader's.
pub fn number_keys(plan: &Plan, batch: &Batch, keys: &mut Keys, rows: &mut [Row]) {
    let (mut key, mut scratch) = (Vec::new(), Vec::new());
    let mut previous = None;
    for (at, row) in rows.iter_mut().enumerate().filter(|(_, row)| row.is_kept()) {
        let repeated = previous.filter(|&(before, _)| before + 1 == at && batch.repeats_key(plan, at));
        row.key = repeated.map(|(_, number)| number).unwrap_or_else(|| {
            key.clear();
            key.extend(batch.key(plan, at));
            keys.find_or_add(&key, &batch.texts, &mut scratch)
        });
        previous = Some((at, row.key));
    }
}
