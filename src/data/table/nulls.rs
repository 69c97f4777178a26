//! The cells that stand for null, besides the empty one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::notation::Notation;
use super::{Column, Type};
use crate::data::number;

pub const USUAL: [&str; 9] = ["NA", "N/A", "NaN", "null", "None", "?", "-", "---", "#N/A"];

#[inline]
pub fn is_usual(cell: &[u8]) -> bool {
    // No marker starts with a digit, and most cells do.
    matches!(cell, [b'N' | b'n' | b'?' | b'-' | b'#', ..])
        && USUAL.iter().any(|marker| cell.eq_ignore_ascii_case(marker.as_bytes()))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Nulls {
    /// Whether the usual markers count, which they do if none are listed.
    usual: bool,
    listed: Arc<[String]>,
    /// The values of the listed markers that are numbers.
    values: Box<[f64]>,
    /// Whether the format has a null of its own, so that no marker is ever written.
    pub is_own: bool,
    /// How the sample spells them, where that decides.
    sampled: Option<Arc<[u8]>>,
}

impl Nulls {
    pub fn new(listed: Option<&[String]>) -> Self {
        let nulls = Self { usual: listed.is_none(), listed: listed.unwrap_or_default().into(), ..Self::default() };
        nulls.in_notation(Notation::PLAIN)
    }

    /// A numeric marker may be written as the file writes numbers or as a scenario does.
    pub fn in_notation(&self, notation: Notation) -> Self {
        let value = |marker: &String| notation.read_float(marker.as_bytes()).or(number::parse(marker.as_bytes()));
        Self { values: self.listed.iter().filter_map(value).collect(), ..self.clone() }
    }

    /// What a null is written as.
    pub fn text(&self) -> &[u8] {
        let first_listed = self.listed.first().map(String::as_bytes);
        self.sampled.as_deref().or(first_listed).filter(|_| !self.is_own).unwrap_or_default()
    }

    #[inline]
    pub fn is_usual(&self, cell: &[u8]) -> bool {
        self.usual && is_usual(cell)
    }

    #[inline]
    pub fn is_listed(&self, cell: &[u8], notation: Notation) -> bool {
        self.has_text(cell) || (!self.values.is_empty() && notation.read_float(cell).is_some_and(|x| self.has_value(x)))
    }

    #[inline]
    pub fn has_text(&self, cell: &[u8]) -> bool {
        self.listed.iter().any(|marker| marker.as_bytes() == cell)
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    #[inline]
    pub fn has_value(&self, x: f64) -> bool {
        self.has_values() && self.values.contains(&x)
    }
}

impl Column {
    /// Has it write a null as an empty cell, whatever its markers.
    pub fn write_nulls_empty(&mut self) {
        self.nulls.sampled = Some(Arc::default());
    }

    /// Has each column write a null as its sampled ones are written, so that a new gap looks like an old one.
    pub fn learn_nulls<'a>(columns: &mut [Column], sample: &[Vec<&'a [u8]>]) {
        let nulls_of = |(column, cells): (&Column, &Vec<&'a [u8]>)| -> Vec<&'a [u8]> {
            let is_candidate = |cell: &&[u8]| column.is_null(cell) && (column.nulls.usual || !cell.is_empty());
            cells.iter().copied().filter(is_candidate).collect()
        };
        let nulls: Vec<_> = columns.iter().zip(sample).map(nulls_of).collect();
        // In text, a usual marker is a word like any other.
        let takes_usual = |column: &Column| column.nulls.usual && column.ty != Type::Text;
        let typed = columns.iter().zip(&nulls).filter(|(column, _)| takes_usual(column));
        let of_file = most_frequent(typed.flat_map(|(_, nulls)| nulls));
        // A single declared marker leaves no choice.
        for (column, own) in columns.iter_mut().zip(&nulls).filter(|(column, _)| column.nulls.listed.len() != 1) {
            column.nulls.sampled = most_frequent(own).or(of_file.filter(|_| takes_usual(column))).map(Arc::from);
        }
    }
}

fn most_frequent<'a: 'b, 'b>(cells: impl IntoIterator<Item = &'b &'a [u8]>) -> Option<&'a [u8]> {
    let mut counts = BTreeMap::<&[u8], usize>::new();
    cells.into_iter().for_each(|cell| *counts.entry(cell).or_default() += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(cell, _)| cell)
}
