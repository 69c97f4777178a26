//! The records of some output rows come in, with their numbers still as words. A log or a mask goes out, if one is asked
//! for.
//!
//! Spelling the numbers is most of the work of a log, and a table in memory often goes without one.

mod spell;
mod table;

pub use spell::{Side, Speller};
pub use table::{Labels, LogTable};

use crate::data::table::Word;
use crate::engine::pollute::{Diff, Piece};

/// A record names its row in 16 bits.
pub const MOST_CHUNK_ROWS: usize = 1 << 16;

#[derive(Default)]
pub struct Records {
    pub all: Vec<Record>,
    pub stretches: Vec<Stretch>,
    /// The bytes that every [`Piece`] points into.
    pub text: Vec<u8>,
    /// The output row and the column of each changed cell, where its records are texts.
    cells: Vec<(u64, usize)>,
    /// The number of the output row after these.
    pub end_row: u64,
}

#[derive(Clone, Copy)]
pub struct Record {
    /// An index into the plan's actions.
    pub action: u32,
    /// It counts on from those of its stretch.
    pub row: u16,
    /// Before and after.
    pub forms: [Form; 2],
    pub values: [Word; 2],
}

/// How a record's word turns into text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A number with all its digits and no others, as a typed input shows it.
    Read,
    /// A number or a null, as its column writes it.
    Written,
    /// The word is a [`Piece`].
    Text,
}

/// Records of rows that follow each other both in the input and in the output.
#[derive(Clone, Copy)]
pub struct Stretch {
    /// After its last record.
    pub end: usize,
    /// Those of a record whose `row` is 0, which may lie before the first. A dropped tuple has no row.
    pub position: Word,
    pub row: Option<i64>,
    /// If an id is declared, a stretch is of one tuple.
    pub id: Piece,
    pub key: Piece,
}

impl Records {
    /// Each stretch from this one on, with the places of its records.
    pub fn stretches_from(&self, first: usize) -> impl Iterator<Item = (&Stretch, std::ops::Range<usize>)> {
        let mut start = self.start_of(first);
        self.stretches[first..]
            .iter()
            .map(move |stretch| (stretch, std::mem::replace(&mut start, stretch.end)..stretch.end))
    }

    /// The place of a stretch's first record.
    pub fn start_of(&self, stretch: usize) -> usize {
        stretch.checked_sub(1).map_or(0, |before| self.stretches[before].end)
    }

    /// Adds a tuple's records under its output row, and after them that of the action that made it a copy.
    pub fn add(&mut self, diff: &Diff, row: Option<u64>, copy: Option<u32>) {
        for entry in &diff.entries {
            let values = [entry.before, entry.after].map(|piece| word_of(self.add_text(diff.get(piece))));
            self.all.push(Record { action: entry.action, row: 0, forms: [Form::Text; 2], values });
        }
        self.all.extend(copy.map(|action| Record { action, row: 0, forms: [Form::Text; 2], values: [0; 2] }));
        self.cells.extend(row.iter().flat_map(|&row| diff.cells.iter().map(move |cell| (row, cell.column))));
        let [id, key] =
            diff.id.map_or_else(Default::default, |id| [id, diff.key].map(|piece| self.add_text(diff.get(piece))));
        self.stretches.push(Stretch {
            end: self.all.len(),
            position: diff.position,
            row: row.map(u64::cast_signed),
            id,
            key,
        });
    }

    pub fn add_text(&mut self, text: &[u8]) -> Piece {
        let start = self.text.len() as u32;
        if text.is_ascii() {
            self.text.extend_from_slice(text);
        } else {
            self.text.extend_from_slice(String::from_utf8_lossy(text).as_bytes());
        }
        Piece { start, end: self.text.len() as u32 }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        size_of_val(&self.all[..]) + self.text.len()
    }

    /// Takes all, with little room to spare, as they may be kept for long.
    pub fn take(&mut self) -> Self {
        let mut taken = std::mem::take(self);
        if taken.all.len() < taken.all.capacity() / 8 * 7 {
            // The buffer serves the next portion.
            let exact = taken.all.clone();
            self.all = std::mem::replace(&mut taken.all, exact);
            self.all.clear();
        }
        taken
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.stretches.clear();
        self.text.clear();
        self.cells.clear();
    }
}

fn word_of(Piece { start, end }: Piece) -> Word {
    Word::from(end) << 32 | Word::from(start)
}

fn piece_of(word: Word) -> Piece {
    Piece { start: word as u32, end: (word >> 32) as u32 }
}
