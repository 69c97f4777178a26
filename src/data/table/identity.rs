//! What tells cells apart where their words do not.
//!
//! A float stands for the shortest decimal that reads as it, and a time for a whole microsecond. A cell that is
//! anything else has an identity of its own, which keys, ids, comparisons and counts go by in place of its word.

use hashbrown::{HashMap, HashSet};

use super::notation::Numeral;
use super::{Column, NULL, Narrow, Type, Word, bits, float};
use crate::data::number::{Exact, FLOAT_DIGITS, LARGEST_EXACT};

impl Column {
    /// Whether a cell that fits may say more than its word.
    pub fn may_round(&self) -> bool {
        matches!(self.ty, Type::Float | Type::Time) && !self.fidelity.is_lossless
    }

    /// Whether its type is one of decimals that a float cannot hold. Each of their digits is meant.
    #[inline]
    pub fn has_wide_decimals(&self) -> bool {
        matches!(self.narrow, Some(Narrow::Decimal { digits, .. }) if u32::from(digits) > FLOAT_DIGITS)
    }

    /// Whether it has strings that only their sample made numbers of.
    pub fn has_numbers_in_strings(&self) -> bool {
        self.ty == Type::Float && self.fidelity.string_width.is_some()
    }

    pub(super) fn learn_fidelity(&mut self, cells: &[&[u8]]) {
        let typed = self.despite_strays();
        let is_long = |cell: &&[u8]| typed.read(cell).is_some_and(|word| typed.is_rounded(word, cell));
        self.fidelity.has_long_cells = cells.iter().any(is_long);
        self.fidelity.may_be_labels = typed.ty == Type::Float
            && !self.declared
            && (self.stray.is_some() || has_versions(cells, self.decimal_mark()));
    }

    /// In a key, numbers that may well be labels go by their text.
    pub fn use_as_key(&mut self) {
        if self.fidelity.may_be_labels {
            self.fidelity.string_width.get_or_insert(1);
        }
    }

    /// For a column whose sampled cells are strings. Two strings are two values, even if they read as one number.
    pub fn learn_strings(&mut self, cells: &[Vec<u8>]) {
        if self.despite_strays().ty != Type::Float || self.declared {
            return;
        }
        let numerals = cells.iter().filter_map(|cell| Numeral::split(cell, self.decimal_mark()));
        self.fidelity.string_width = Some(numerals.filter_map(|numeral| numeral.padded_width()).min().unwrap_or(1));
        let mut first_spellings = HashMap::new();
        let mut numbers = cells.iter().filter_map(|cell| Some((self.read_float(cell)?, cell)));
        self.fidelity.has_twins = numbers
            .any(|(word, cell)| !Type::Float.is_null(word) && *first_spellings.entry(word).or_insert(cell) != cell);
    }

    /// Bytes that are equal just for equal cells, unless the word serves as that. An empty `cell` is one not known.
    #[inline]
    pub fn identity(&self, word: Word, cell: &[u8]) -> Option<Vec<u8>> {
        if cell.is_empty() || self.is_plain_number(word, cell) { None } else { self.any_identity(word, cell) }
    }

    /// As most are, which is quick to see.
    #[inline]
    fn is_plain_number(&self, word: Word, cell: &[u8]) -> bool {
        let is_short = cell.len() <= FLOAT_DIGITS as usize && !matches!(cell, [b'0', b'0'..=b'9', ..]);
        self.ty == Type::Float && is_short && self.fidelity.string_width.is_none() && !float(word).is_nan()
    }

    fn any_identity(&self, word: Word, cell: &[u8]) -> Option<Vec<u8>> {
        match self.ty {
            Type::Text => None,
            ty if ty.is_null(word) => (!self.is_null(cell)).then(|| cell.to_vec()),
            Type::Time => Some(self.nanos(cell)).filter(|&nanos| nanos != 0).map(|n| format!("{word}+{n}").into()),
            Type::Float => {
                let numeral = Numeral::split(cell, self.decimal_mark())?;
                let is_unusual_string = |width| !numeral.is_filled_to(width, self.padding().into());
                if self.fidelity.string_width.is_some_and(is_unusual_string) || (!self.declared && numeral.is_padded())
                {
                    return Some(cell.to_vec());
                }
                let digits = || numeral.to_exact().map_or_else(|| cell.to_vec(), |exact| exact.to_string().into());
                self.is_rounded(word, cell).then(digits)
            }
            _ => None,
        }
    }

    /// Whether a cell has digits that its word lacks.
    pub fn is_rounded(&self, word: Word, cell: &[u8]) -> bool {
        match self.ty {
            ty if ty.is_null(word) => false,
            Type::Time => self.nanos(cell) != 0,
            Type::Float => cell.len() > FLOAT_DIGITS as usize && self.exact(word, cell) != Exact::of_float(float(word)),
            _ => false,
        }
    }

    /// Whether a cell is unlike the sample's numbers, and a float would lose its zeros in front or its last digits.
    #[inline]
    pub fn is_spoiled_by_float(&self, word: Word, cell: &[u8]) -> bool {
        if self.ty != Type::Float || self.declared || self.is_plain_number(word, cell) {
            return false;
        }
        let Some(numeral) = Numeral::split(cell, self.decimal_mark()) else { return false };
        // Many programs write more digits of a float than identify it.
        let shows_the_float = |exact: Exact| {
            let printed = format!("{:.*e}", exact.significant_digits().saturating_sub(1) as usize, float(word));
            Numeral::split(printed.as_bytes(), b'.').and_then(|printed| printed.to_exact()) == Some(exact)
        };
        match numeral.decimals() {
            _ if numeral.is_padded() => true,
            Some(0) if float(word).abs() >= LARGEST_EXACT as f64 => {
                !numeral.whole_digits().eq(format!("{:.0}", float(word).abs()).bytes())
            }
            _ if self.fidelity.has_long_cells || !self.is_rounded(word, cell) => false,
            _ => !numeral.to_exact().is_some_and(shows_the_float),
        }
    }

    /// Whether two cells that are not text are one value in every digit.
    pub fn same_cells(&self, (a, a_cell): (Word, &[u8]), (b, b_cell): (Word, &[u8])) -> bool {
        match self.ty {
            ty if ty.is_null(a) || ty.is_null(b) => ty.is_null(a) && ty.is_null(b),
            Type::Float if float(a) != float(b) => false,
            Type::Float | Type::Time if a == b => self.identity(a, a_cell) == self.identity(b, b_cell),
            ty => a == b || ty == Type::Float,
        }
    }

    /// The nanoseconds that a stamp has beyond its word.
    pub fn nanos(&self, cell: &[u8]) -> u16 {
        let has_seven_digits = cell.split(|byte| !byte.is_ascii_digit()).any(|digits| digits.len() > 6);
        if has_seven_digits || self.format.is_numeric() { self.format.nanos(cell) } else { 0 }
    }

    /// A number with all its digits; nothing if it is null or has too many.
    pub fn exact(&self, word: Word, cell: &[u8]) -> Option<Exact> {
        match self.ty {
            ty if ty.is_null(word) => None,
            Type::Int => Some(word.into()),
            _ => {
                Numeral::split(cell, self.decimal_mark()).map_or_else(|| Exact::of_float(float(word)), |n| n.to_exact())
            }
        }
    }

    /// Like [`Column::exact`], for just the numbers whose last digits count and would be lost in a sum of floats.
    #[inline]
    pub fn long_number(&self, word: Word, cell: &[u8]) -> Option<Exact> {
        let size = if self.ty == Type::Int { word as f64 } else { float(word) }.abs();
        let is_long = match self.ty {
            Type::Int => size >= Exact::LONG,
            _ if self.has_wide_decimals() => cell.len() > FLOAT_DIGITS as usize,
            _ => self.is_long_whole(size, cell),
        };
        let needs_more = |exact: &Exact| size >= Exact::LONG || exact.significant_digits() > FLOAT_DIGITS;
        is_long.then(|| self.exact(word, cell)).flatten().filter(needs_more)
    }

    /// Whether a cell that reads as `x` is a whole number among those that floats skip.
    #[inline]
    pub fn is_long_whole(&self, x: f64, cell: &[u8]) -> bool {
        let is_whole =
            || Numeral::split(cell, self.decimal_mark()).is_some_and(|numeral| numeral.decimals() == Some(0));
        x.abs() >= LARGEST_EXACT as f64 && self.may_round() && is_whole()
    }

    /// The word and the spelling of a number, rounded to the column's decimals. An int needs no spelling.
    pub fn spell(&self, number: Exact) -> Option<(Word, Vec<u8>)> {
        if self.ty == Type::Int {
            return number.divided(1, 0)?.to_int().filter(|&int| int != NULL).map(|int| (int, Vec::new()));
        }
        let number = self.decimals.map_or(Some(number), |decimals| number.divided(1, decimals.into()))?;
        let mut text = number.to_string().into_bytes();
        super::style::pad(&mut text, 0, self.padding());
        self.notation.restyle(&mut text, 0);
        Some((bits(number.to_float()), text))
    }

    /// Whether a cell that does not fit is a value all the same: a number or a time unlike those of the sample.
    pub fn is_unread_value(&self, cell: &[u8]) -> bool {
        let is_number = |mark| Numeral::split(cell, mark).is_some_and(|numeral| numeral.is_finite());
        let is_value = match self.ty {
            Type::Int | Type::Float => is_number(b'.') || is_number(b','),
            Type::Time => super::looks_typed(cell),
            _ => false,
        };
        is_value && !self.declared && !self.is_null(cell)
    }

    /// Makes a column of unsigned 64-bit integers one of decimals, which holds those beyond an `int` too.
    pub fn hold_all_unsigned(&mut self) {
        if self.narrow == Some(Narrow::Within(0, Word::MAX)) && !self.declared {
            (self.ty, self.narrow) = (Type::Float, Some(Narrow::decimal(20, 0)));
            self.fidelity.has_long_cells = true;
            self.set_scale(0);
        }
    }
}

/// Whether there are two cells like `2.1` and `2.10`, which no program writes for one number.
fn has_versions(cells: &[&[u8]], mark: u8) -> bool {
    let with_zeros = cells.iter().filter(|cell| cell.ends_with(b"0") && cell.contains(&mark));
    let trimmed = with_zeros.filter_map(|cell| Some(&cell[..=cell.iter().rposition(|&byte| byte != b'0')?]));
    let trimmed: HashSet<_> = trimmed.collect();
    !trimmed.is_empty() && cells.iter().any(|cell| trimmed.contains(cell))
}
