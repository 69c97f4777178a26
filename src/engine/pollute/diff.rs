//! All that became of one tuple. A diff points into no batch, so it can be kept, sorted and saved.

use serde::{Deserialize, Serialize};

use crate::data::table::{NULL, Word};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diff {
    /// The bytes that every [`Piece`] points into.
    pub text: Vec<u8>,
    pub position: Word,
    /// The cell of the declared id; without one the position is the id.
    pub id: Option<Piece>,
    pub lane: u32,
    /// The records of the log, in the order of the rules.
    pub entries: Vec<Entry>,
    /// The cells that differ from the clean ones, in the order of the columns.
    pub cells: Vec<Touched>,
    /// The draw of a `cut_line` that the writer has yet to carry out, and the index of its entry.
    pub cut: Option<(Word, usize)>,
    /// The first column that a cut has damaged.
    pub cut_from: Option<usize>,
    /// The episodes that it is in, each with the position at which it began.
    pub episodes: Vec<(usize, Word)>,
    /// Its key and event time, if it is in an episode. The key is given where one begins, and if ids count within keys.
    pub key: Piece,
    pub time: Word,
    pub sort_key: Word,
}

/// A stretch of a diff's text.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Piece {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// An index into the plan's actions.
    pub action: u32,
    pub before: Piece,
    pub after: Piece,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Touched {
    pub column: usize,
    pub shape: Shape,
    /// Unless the column is text, the value that `text` spells.
    pub value: Word,
    pub text: Piece,
    pub clean_text: Piece,
    /// The new name of its field, with the shape and text that the cell had then.
    pub renamed: Option<(Piece, Shape, Piece)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// As in the input.
    Clean,
    /// A value of the column's type.
    Value,
    Null,
    /// Text, whatever the column's type.
    Verbatim,
    /// Its field is gone.
    Absent,
    /// JSON as it stands. Only a writer gives a cell this shape.
    Literal,
}

impl Piece {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Diff {
    #[inline]
    pub fn get(&self, piece: Piece) -> &[u8] {
        &self.text[piece.range()]
    }

    /// Adds what `write` appends to the text.
    #[inline]
    pub fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Piece {
        let start = self.text.len() as u32;
        write(&mut self.text);
        Piece { start, end: self.text.len() as u32 }
    }

    /// Where `order by time` puts it: nulls go last.
    pub fn sort_order(&self) -> Word {
        if self.sort_key == NULL { Word::MAX } else { self.sort_key }
    }

    /// The id as the log and `--ids` write it.
    pub fn id_text<'a>(&'a self, digits: &'a mut itoa::Buffer) -> &'a [u8] {
        self.id.map_or_else(|| digits.format(self.position).as_bytes(), |id| self.get(id))
    }

    pub fn retain_entries(&mut self, stays: impl Fn(&Entry) -> bool) {
        if let Some((_, entry)) = &mut self.cut {
            *entry = self.entries[..*entry].iter().filter(|entry| stays(entry)).count();
        }
        self.entries.retain(stays);
    }

    /// For the writer, once it has tried the cut: the characters that are left and the first column that is damaged,
    /// or nothing if the line has no place to break.
    pub fn settle_cut(&mut self, outcome: Option<(usize, usize)>) {
        let Some((_, entry)) = self.cut.take() else { return };
        let Some((characters, column)) = outcome else {
            self.entries.remove(entry);
            return;
        };
        self.entries[entry].after = self.add(|text| text.extend(itoa::Buffer::new().format(characters).bytes()));
        self.cut_from = Some(column);
    }
}
