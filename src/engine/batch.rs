//! Some consecutive rows of the input, decoded, and what happened to them.

use std::ops::Range;

use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Type, Word};
use crate::runtime::{Counts, Event, Keys, Scratch, Texts};

/// Its buffers are reused from one batch to the next.
#[derive(Default)]
pub struct Batch {
    /// Each row's place in the input, from 1.
    pub positions: Vec<Word>,
    /// A word for each row and each of the plan's inputs.
    pub inputs: Vec<Vec<Word>>,
    pub texts: Texts,
    /// The rules do not see these rows, and their words mean nothing.
    pub bad: Vec<BadRow>,
    /// What stands before a row but is no row, such as blank lines. The last may stand after all rows.
    pub fillers: Vec<(u32, Vec<u8>)>,
    /// In the order of the rows, then of the steps.
    pub events: Vec<Event>,
    /// Each row's event time, if the plan computes it.
    pub times: Vec<Word>,
    /// For each column of the key, those of its cells; none if its words serve.
    key_identities: Vec<Vec<Word>>,
    pub(super) slots: Vec<u32>,
    pub(super) draws: Vec<Word>,
    pub(super) scratch: Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BadRow {
    pub row: u32,
    /// The column whose cell does not fit; none if the row as a whole is malformed.
    pub column: Option<usize>,
}

impl Batch {
    /// Makes room for rows that a reader is about to decode.
    pub fn begin(&mut self, plan: &Plan, first_position: Word, rows: usize) {
        self.positions.clear();
        self.positions.extend(first_position..first_position + rows as Word);
        self.inputs.resize_with(plan.inputs.len(), Vec::new);
        self.inputs.iter_mut().chain([&mut self.times]).for_each(|words| words.resize(rows, NULL));
        self.texts.reset(&plan.constants);
        self.key_identities.iter_mut().for_each(Vec::clear);
        self.bad.clear();
        self.fillers.clear();
        self.events.clear();
    }

    /// Once the rows are decoded: adds those that lack their id to the bad ones, and puts them in order.
    pub fn settle(&mut self, plan: &Plan) {
        if let Some((column, input)) = plan.id.and_then(|id| Some((id, plan.value_input[id]?))) {
            let nulls = self.inputs[input].iter().zip(0..).filter(|(id, _)| plan.columns[column].ty.is_null(**id));
            self.bad.extend(nulls.map(|(_, row)| BadRow { row, column: Some(column) }));
        }
        self.bad.sort_unstable();
        self.bad.dedup_by_key(|bad| bad.row);
    }

    /// What the differ needs of it, in no more room than that takes.
    pub fn shrunk(&self) -> Self {
        let (positions, inputs, texts) = (self.positions.clone(), self.inputs.clone(), self.texts.clone());
        Self { positions, inputs, texts, fillers: self.fillers.clone(), ..Self::default() }
    }

    /// Finds the identities of the key's cells, once the rows are decoded.
    pub(super) fn identify_keys(&mut self, plan: &Plan) {
        self.key_identities.resize_with(plan.key.len(), Vec::new);
        for ((&column, spellings), identities) in plan.key.iter().zip(&plan.key_spellings).zip(&mut self.key_identities)
        {
            let Some((values, spellings)) = plan.value_input[column].zip(*spellings) else { continue };
            let good_rows = stretches_between(self.bad.iter().map(|bad| bad.row as usize), self.positions.len());
            for row in good_rows.into_iter().flatten() {
                let cell = self.texts.bytes(self.inputs[spellings][row]);
                if let Some(identity) = plan.columns[column].identity(self.inputs[values][row], &cell) {
                    identities.resize(self.positions.len(), NULL);
                    identities[row] = self.texts.add_identity(&identity);
                }
            }
        }
    }

    /// The parts of a row's key that the plan reads, once the machine has run.
    #[inline]
    pub fn key<'a>(&'a self, plan: &'a Plan, row: usize) -> impl Iterator<Item = (Type, Word)> {
        plan.key.iter().enumerate().filter_map(move |(part, &column)| {
            let identity = self.key_identities.get(part).and_then(|identities| identities.get(row));
            let value = self.inputs[plan.value_input[column]?][row];
            Some(Keys::part(plan.columns[column].ty, value, identity.copied().unwrap_or(NULL)))
        })
    }

    /// Whether a row has the key of the one before it, as far as their words show. Keys come in runs.
    #[inline]
    pub fn repeats_key(&self, plan: &Plan, row: usize) -> bool {
        let repeats = |words: &Vec<Word>| words.is_empty() || words[row] == words[row - 1];
        let mut values = plan.key.iter().filter_map(|&column| plan.value_input[column]);
        values.all(|input| repeats(&self.inputs[input])) && self.key_identities.iter().all(repeats)
    }

    /// For each action, the changes that rounding has undone since this was last asked.
    pub fn take_undone(&mut self) -> Counts {
        std::mem::take(&mut self.scratch.undone)
    }

    pub fn rows(&self) -> usize {
        self.positions.len()
    }

    /// The stretches of rows between the bad ones.
    pub fn good_rows(&self) -> Vec<Range<usize>> {
        stretches_between(self.bad.iter().map(|bad| bad.row as usize), self.rows())
    }
}

/// The stretches of `0..count` that are left by `holes`, which ascend.
pub fn stretches_between(holes: impl Iterator<Item = usize>, count: usize) -> Vec<Range<usize>> {
    let mut start = 0;
    let stretches = holes.chain([count]).map(|hole| std::mem::replace(&mut start, hole + 1)..hole);
    stretches.filter(|stretch| !stretch.is_empty()).collect()
}
