//! What the cells of one column have shown so far. It takes the same room however many there are.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::numbers::Numbers;
use super::times::Times;
use crate::data::table::{Column, Type, is_evident_bool, is_usual_null};
use crate::io::format::Kind;

/// More kinds of word than this are not markers among numbers or times, but text.
const MOST_WORDS: usize = 3;
const LONGEST_WORD: usize = 24;

pub struct ColumnStats {
    /// As the reader made it out from the first rows.
    pub column: Column,
    kind: Kind,
    /// Whether it holds arrays or objects.
    pub is_nested: bool,
    /// Cells that are null for the reader or hold one of the usual markers.
    pub nulls: u64,
    /// The spellings of those, the empty one too, and how often each came.
    pub markers: Vec<(String, u64)>,
    /// All other cells.
    pub values: u64,
    pub example: String,
    /// The values that are words, until there are too many kinds.
    pub words: Option<Vec<Stray>>,
    /// Whether the last row has one of those.
    pub ends_in_word: bool,
    /// The place of the first cell that is not UTF-8.
    pub undecodable: Option<String>,
    pub bools: u64,
    /// The values as read with a decimal point and with a decimal comma, until one with a digit does not fit.
    pub numbers: [Option<Box<Numbers>>; 2],
    /// The last value that did not fit, and its place.
    pub misfit: Option<(String, String)>,
    /// The first value that is another number with each mark, such as `1,234`.
    pub ambiguous: Option<String>,
    pub times: Times,
    pub fingerprints: Vec<u32>,
    remembered_rows: usize,
}

pub struct Stray {
    pub word: String,
    pub place: String,
    pub count: u64,
}

/// A cell without a digit, or one of the spreadsheet errors that have one.
fn is_word(cell: &[u8]) -> bool {
    !cell.iter().any(u8::is_ascii_digit) || matches!(cell, [b'#', .., b'!']) || cell.starts_with(b"Err:")
}

impl ColumnStats {
    pub fn new(column: Column, kind: Kind, remembered_rows: usize) -> Self {
        let is_open = column.empty || column.stray.is_some();
        let may_be_number = is_open || column.ty.is_number();
        let numbers = |possible: bool| possible.then(Box::default);
        Self {
            times: Times::new(&column, kind),
            numbers: [numbers(may_be_number), numbers(may_be_number && kind == Kind::Csv)],
            column,
            kind,
            is_nested: false,
            nulls: 0,
            markers: Vec::new(),
            values: 0,
            example: String::new(),
            words: Some(Vec::new()),
            ends_in_word: false,
            undecodable: None,
            bools: 0,
            misfit: None,
            ambiguous: None,
            fingerprints: Vec::new(),
            remembered_rows,
        }
    }

    pub fn add(&mut self, cell: &[u8], is_null: bool, place: &dyn Fn() -> String) {
        if self.fingerprints.len() < self.remembered_rows {
            self.fingerprints.push(FixedState::default().hash_one(cell) as u32);
        }
        self.ends_in_word = false;
        if is_null || is_usual_null(cell) {
            return self.add_null(cell);
        }
        let Ok(text) = str::from_utf8(cell) else {
            self.undecodable.get_or_insert_with(place);
            return;
        };
        if self.values == 0 {
            self.example = text.chars().take(80).collect();
        }
        self.values += 1;
        if is_word(cell) {
            self.bools += u64::from(is_evident_bool(cell));
            return self.add_word(text, place);
        }
        let was_typed = self.is_typed();
        self.add_number(text);
        self.times.add(cell);
        if was_typed && !self.is_typed() {
            self.misfit = Some((text.chars().take(80).collect(), place()));
        }
    }

    fn is_typed(&self) -> bool {
        self.numbers.iter().flatten().any(|numbers| numbers.count > 0) || !self.times.best().is_empty()
    }

    fn add_null(&mut self, cell: &[u8]) {
        self.nulls += 1;
        // Other formats have a null of their own.
        if self.kind == Kind::Csv || (self.kind == Kind::Jsonl && !matches!(cell, b"" | b"null")) {
            match self.markers.iter_mut().find(|(marker, _)| marker.as_bytes() == cell) {
                Some((_, count)) => *count += 1,
                None if cell.is_empty() || is_usual_null(cell) => {
                    self.markers.push((String::from_utf8_lossy(cell).into_owned(), 1))
                }
                None => {}
            }
        }
    }

    fn add_word(&mut self, word: &str, place: &dyn Fn() -> String) {
        self.ends_in_word = true;
        let Some(words) = &mut self.words else { return };
        if let Some(stray) = words.iter_mut().find(|stray| stray.word == word) {
            stray.count += 1;
        } else if words.len() < MOST_WORDS && word.len() <= LONGEST_WORD {
            words.push(Stray { word: word.to_owned(), place: place(), count: 1 });
        } else {
            self.words = None;
        }
    }

    fn add_number(&mut self, cell: &str) {
        let mut values = [None; 2];
        for ((reading, mark), value) in self.numbers.iter_mut().zip(*b".,").zip(&mut values) {
            *value = reading.as_mut().and_then(|numbers| numbers.add(cell.as_bytes(), mark));
            reading.take_if(|_| value.is_none());
        }
        if let ([Some(with_point), Some(with_comma)], None) = (values, &self.ambiguous) {
            self.ambiguous = (with_point != with_comma).then(|| cell.chars().take(80).collect());
        }
    }

    /// Whether its words are few enough to stand for missing values of another type.
    pub fn has_few_words(&self) -> bool {
        let count = |words: &Vec<Stray>| words.iter().map(|stray| stray.count).sum::<u64>();
        self.words.as_ref().is_some_and(|words| 2 * count(words) <= self.values) && self.undecodable.is_none()
    }

    /// The decimal mark, if its numbers fit only one.
    pub fn proven_mark(&self) -> Option<u8> {
        match &self.numbers {
            _ if self.kind != Kind::Csv || !self.has_few_words() => None,
            [Some(numbers), None] if !numbers.has_codes => Some(b'.'),
            [None, Some(numbers)] if !numbers.has_codes => Some(b','),
            _ => None,
        }
    }

    pub fn is_bool(&self) -> bool {
        self.bools == self.values && (self.column.ty == Type::Bool || self.column.empty)
    }
}
