//! From a chunk of the input to rows that the steps can work on.

use std::collections::BTreeSet;

use super::{Cell, Fate, Row};
use crate::check::Program;
use crate::engine::{BadRow, Batch, Executor, Machine, State};
use crate::fault::Fault;
use crate::io::Chunk;
use crate::plan::Plan;
use crate::run::stopped;
use crate::runtime::Keys;
use crate::table::{Column, NULL, Type, Word};

/// Takes the chunks of one stream in order.
pub struct Loader {
    /// It finds the event time.
    pub machine: Machine,
    columns: Vec<usize>,
    state: State,
    keys: Keys,
    /// The cells of the last chunk that did not fit their column, and were read as null.
    pub misfits: Vec<BadRow>,
}

/// The columns to check a scenario against. A few words among numbers are dirt to repair, and do not make them text.
pub fn lenient(columns: &[Column]) -> Vec<Column> {
    columns.iter().map(Column::despite_strays).collect()
}

impl Loader {
    /// The cells of other columns than these are null.
    pub fn new(program: &Program, columns: BTreeSet<usize>, executor: Executor) -> Self {
        let columns: Vec<_> = columns.into_iter().collect();
        let machine = Machine::new(Plan::of_columns(program, &columns), executor);
        Self { machine, columns, state: State::default(), keys: Keys::default(), misfits: Vec::new() }
    }

    /// Leaves `batch` decoded, with only the malformed rows as its bad ones.
    pub fn load(&mut self, chunk: &mut impl Chunk, batch: &mut Batch, first_position: Word) -> Result<Vec<Row>, Fault> {
        let plan = &self.machine.plan;
        batch.begin(plan, first_position, chunk.rows());
        chunk.decode(plan, batch);
        self.misfits = batch.bad.extract_if(.., |bad| bad.column.is_some()).collect();
        batch.bad.sort_unstable();
        batch.bad.dedup();
        self.misfits.retain(|misfit| batch.bad.binary_search_by_key(&misfit.row, |bad| bad.row).is_err());
        self.misfits.sort_unstable();
        self.machine.run(batch, &mut self.state).map_err(|stop| stopped(chunk, stop))?;

        let words = |column: usize| &batch.inputs[plan.value_input[column].expect("the plan reads it")];
        let blank: Vec<_> = plan.columns.iter().map(|column| Cell::bare(column.ty.null())).collect();
        let mut malformed = batch.bad.iter().map(|bad| bad.row as usize).peekable();
        let (mut key, mut scratch, mut text) = (Vec::new(), Vec::new(), Vec::new());
        let row = |at: usize| {
            let (position, notes) = (batch.positions[at], Vec::new());
            if malformed.next_if_eq(&at).is_some() {
                let (cells, text) = (Vec::new(), Vec::new());
                return Row { position, key: 0, time: NULL, fate: Fate::Malformed, notes, cells, text };
            }
            let mut cells = blank.clone();
            text.clear();
            for &column in &self.columns {
                let (start, word) = (text.len() as u32, words(column)[at]);
                let is_text = plan.columns[column].ty == Type::Text && word != NULL;
                if is_text {
                    text.extend_from_slice(&batch.texts.bytes(word));
                } else {
                    chunk.cell(at, column, &mut text);
                }
                cells[column] = Cell { word: if is_text { 0 } else { word }, start, end: text.len() as u32 };
            }
            key.clear();
            key.extend(plan.key.iter().map(|&column| (plan.columns[column].ty, words(column)[at])));
            let key = self.keys.find_or_add(&key, &batch.texts, &mut scratch);
            Row { position, key, time: batch.times[at], fate: Fate::Kept, notes, cells, text: text.clone() }
        };
        Ok((0..batch.rows()).map(row).collect())
    }
}
