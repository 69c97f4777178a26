//! The cells that stand for null, besides the empty one.

use std::sync::Arc;

use super::notation::Notation;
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
    pub usual: bool,
    pub listed: Arc<[String]>,
    /// The values of the listed markers that are numbers.
    values: Box<[f64]>,
    /// Whether the format has a null of its own, so that no marker is ever written.
    pub is_own: bool,
    /// How the sample spells them, where that decides.
    pub sampled: Option<Arc<[u8]>>,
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
