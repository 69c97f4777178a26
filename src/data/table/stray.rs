//! Words among numbers or times, and what to do about them.

use super::Type;

/// How spreadsheets label a last row that sums up the others.
const TOTALS: [&str; 22] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "somme",
    "suma",
    "summa",
    "totalt",
    "razem",
    "gesamtsumme",
    "gesamtergebnis",
    "insgesamt",
    "total général",
    "total general",
    "итого",
    "合计",
    "合計",
];

/// One of the few cells that made text of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Stray {
    pub word: String,
    /// That of the other cells.
    pub ty: Type,
    /// Such as `in.csv:12`, if the reader knows it.
    pub place: Option<String>,
}

impl Stray {
    pub(super) fn new(cell: &[u8], ty: Type) -> Self {
        Self { word: String::from_utf8_lossy(cell).into_owned(), ty, place: None }
    }
}

pub fn labels_totals(word: &str) -> bool {
    TOTALS.contains(&word.trim_end_matches([':', ' ']).to_lowercase().as_str())
}
