//! A row on its way through the steps. It points into no batch, so it can wait for as long as a step needs.

use serde::{Deserialize, Serialize};

use crate::data::role::Role;
use crate::data::table::{NULL, Type, Word, float};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// Its place in the input, from 1. An added row has that of its key's next one.
    pub position: Word,
    /// Keys are numbered as they first appear.
    pub key: u32,
    /// The event time, or null.
    pub time: Word,
    pub status: RowStatus,
    /// In the order of the steps.
    pub notes: Vec<Note>,
    pub cells: Vec<Cell>,
    pub text: Vec<u8>,
}

/// The steps hand on a row that is not kept, and do not look at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RowStatus {
    Kept,
    Dropped,
    /// It has no cells, like the next.
    Malformed,
    /// A message that deletes its key. It is no bad row, and always written.
    Tombstone,
    /// No row of the input: it tells each step that its key will have no more rows.
    EndOfKey,
}

/// A value, and where its row has its spelling.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cell {
    /// Of a text, only whether it is null. A cell that does not fit its column is null too.
    pub word: Word,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Note {
    /// An index into the preparation's steps.
    pub step: usize,
    pub operation: Operation,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Operation {
    /// A step without `on` found these columns to have this role.
    Sorted {
        role: Role,
        columns: ColumnSet,
    },
    /// A cell, or else the row as a whole, was found at fault.
    Flagged(Option<usize>),
    /// How far out a detector found the row, or its worst cell. It is noted only on request, and is no fault.
    Scored(f64),
    /// A value that was computed has no spelling.
    Changed {
        column: usize,
        to: Cell,
    },
    /// There was nothing to take a value from, so a cell is null.
    Unmended,
    Dropped,
    /// It went ahead of rows that came before it.
    Moved,
    /// It came after the watermark had passed it.
    Late,
    /// The step's condition made a text over the limit, at this row or one near it.
    Unjudged,
    /// It is no row of the input. This is its first note.
    Added,
    /// The gap before it stays, as the step has added more rows than memory should hold.
    TooManyAdded,
    /// The gap before it stays, as its stamp could not show the times in between.
    StepTooFine,
}

/// What a step without `on` is to do with its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Detect,
    Fill,
}

impl Purpose {
    pub fn takes(self, role: Role) -> bool {
        match self {
            Self::Detect => role.has_outliers(),
            Self::Fill => role.can_be_filled(),
        }
    }
}

/// Some of 64 columns that lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ColumnSet {
    block: u32,
    bits: u64,
}

impl ColumnSet {
    pub(super) fn of(column: usize) -> Self {
        Self { block: (column / 64) as u32, bits: 1 << (column % 64) }
    }

    /// Whether the column is one of its 64.
    pub(super) fn try_add(&mut self, column: usize) -> bool {
        let other = Self::of(column);
        self.bits |= if other.block == self.block { other.bits } else { 0 };
        other.block == self.block
    }

    fn has(self, column: usize) -> bool {
        let other = Self::of(column);
        other.block == self.block && other.bits & self.bits != 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (64 * self.block as usize..).take(64).filter(move |&column| self.has(column))
    }
}

/// A value apart from its row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Value {
    pub word: Word,
    pub spelling: Vec<u8>,
}

impl Cell {
    pub fn bare(word: Word) -> Self {
        Self { word, start: 0, end: 0 }
    }
}

impl Value {
    pub fn bare(word: Word) -> Self {
        Self { word, spelling: Vec::new() }
    }

    pub fn copy(&mut self, row: &Row, column: usize) {
        self.word = row.word(column);
        self.spelling.clear();
        self.spelling.extend_from_slice(row.spelling(row.cell(column)));
    }
}

impl Row {
    pub fn malformed(position: Word) -> Self {
        let (notes, cells, text) = Default::default();
        Self { position, key: 0, time: NULL, status: RowStatus::Malformed, notes, cells, text }
    }

    pub fn is_kept(&self) -> bool {
        self.status == RowStatus::Kept
    }

    #[inline]
    pub fn is_added(&self) -> bool {
        matches!(self.notes.first(), Some(Note { operation: Operation::Added, .. }))
    }

    #[inline]
    pub fn cell(&self, column: usize) -> Cell {
        self.cells[column]
    }

    #[inline]
    pub fn word(&self, column: usize) -> Word {
        self.cells[column].word
    }

    /// The value of an int or float cell; NaN if it is null.
    #[inline]
    pub fn number(&self, column: usize, ty: Type) -> f64 {
        match self.word(column) {
            word if ty == Type::Float => float(word),
            NULL => f64::NAN,
            word => word as f64,
        }
    }

    /// The infinity that a cell spells. It fits no column, so its word is null.
    pub(super) fn infinity(&self, column: usize) -> Option<f64> {
        fast_float2::parse(self.spelling(self.cell(column))).ok().filter(|x: &f64| x.is_infinite())
    }

    /// How one of its cells is written, now or earlier. That of a text is its value.
    #[inline]
    pub fn spelling(&self, cell: Cell) -> &[u8] {
        &self.text[cell.start as usize..cell.end as usize]
    }

    pub(super) fn note(&mut self, step: usize, operation: Operation) {
        self.notes.push(Note { step, operation });
    }

    pub(super) fn discard(&mut self, step: usize) {
        self.note(step, Operation::Dropped);
        self.status = RowStatus::Dropped;
    }

    pub(super) fn change(&mut self, step: usize, column: usize, value: &Value) {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(&value.spelling);
        self.cells[column] = Cell { word: value.word, start, end: self.text.len() as u32 };
        self.note(step, Operation::Changed { column, to: self.cells[column] });
    }

    /// Whether the step has no `on`, and leaves this cell alone.
    #[inline]
    pub(super) fn is_spared(&self, step: usize, purpose: Purpose, column: usize) -> bool {
        let spares = |operation| matches!(operation, Operation::Sorted { role, columns } if !purpose.takes(role) && columns.has(column));
        self.notes.iter().rev().take_while(|note| note.step == step).any(|note| spares(note.operation))
    }

    /// Whether the step has flagged any cell, or the whole row.
    #[inline]
    pub(super) fn has_flags(&self, step: usize) -> bool {
        self.notes.iter().any(|note| note.step == step && matches!(note.operation, Operation::Flagged(_)))
    }

    /// Whether the step has flagged the cell, or the whole row and does not spare the cell.
    pub(super) fn is_flagged(&self, step: usize, column: usize) -> bool {
        let covers = |operation| match operation {
            Operation::Flagged(Some(cell)) => cell == column,
            Operation::Flagged(None) => !self.is_spared(step, Purpose::Detect, column),
            _ => false,
        };
        self.notes.iter().any(|note| note.step == step && covers(note.operation))
    }
}
