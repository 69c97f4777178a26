//! What the columns hold, going by the lines that are most surely rows.

use super::grid::Line;
use crate::io::format::csv::kind::{Kind, is_address, number};

/// If more lines of words than this stand above the first number, they are likely rows themselves.
const MOST_LINES_OF_WORDS: usize = 8;

#[derive(Clone, Default)]
pub struct Column {
    numbers: usize,
    times: usize,
    texts: usize,
    wholes: usize,
    addresses: usize,
    pub empties: usize,
    /// Of its numbers.
    range: Option<(f64, f64)>,
}

impl Column {
    /// Takes the lower half of these lines, as titles, names and units are in the upper one.
    pub fn all(width: usize, lines: &[&Line]) -> Vec<Self> {
        let first_typed = lines.iter().take(MOST_LINES_OF_WORDS).position(|line| line.has_typed()).unwrap_or(0);
        let below = &lines[first_typed..];
        let half = (below.len() / 2).min(below.len().saturating_sub(3));
        // Even that half may start among the names, if the table is short or its settings are many.
        let is_short = below.len() <= MOST_LINES_OF_WORDS && below.last().is_some_and(|last| last.has_typed());
        let are_readings = |rows: &[&Line]| rows.len() >= 3 && rows.iter().all(|row| row.has(Kind::Time));
        let names = below.iter().rposition(|line| !line.has_typed());
        let names = names.filter(|&names| is_short || are_readings(&below[names + 1..]));
        let mut columns = vec![Self::default(); width];
        for line in &below[names.map_or(half, |names| half.max(names + 1))..] {
            for (index, (column, &kind)) in columns.iter_mut().zip(line.kinds()).enumerate() {
                column.add(kind, line.cell(index));
            }
        }
        columns
    }

    fn add(&mut self, kind: Kind, cell: &[u8]) {
        match kind {
            Kind::Empty => self.empties += 1,
            Kind::Null => {}
            Kind::Time => self.times += 1,
            Kind::Odd | Kind::Word => {
                self.texts += 1;
                self.addresses += usize::from(is_address(cell));
            }
            Kind::Number => {
                self.numbers += 1;
                let Some(value) = number(cell) else { return };
                let (low, high) = self.range.unwrap_or((value, value));
                self.range = Some((low.min(value), high.max(value)));
                self.wholes += usize::from(value.fract() == 0.0);
            }
        }
    }

    /// `Number` or `Time`, if most of its values are.
    pub fn kind(&self) -> Option<Kind> {
        let kind = if self.times > self.numbers { Kind::Time } else { Kind::Number };
        (self.numbers + self.times >= self.texts.max(1)).then_some(kind)
    }

    pub fn holds_addresses(&self) -> bool {
        2 * self.addresses > self.texts
    }

    pub fn is_empty(&self) -> bool {
        self.numbers + self.times + self.texts == 0 && self.empties > 0
    }

    /// Whether a number is far from all of the column's, or whole or not where none of many is.
    pub fn is_unlike(&self, value: f64) -> bool {
        let Some((low, high)) = self.range.filter(|_| self.numbers >= 3) else { return false };
        let reach = 10.0 * (high - low).max(low.abs().max(high.abs()) / 10.0).max(1.0);
        let like_it = if value.fract() == 0.0 { self.wholes } else { self.numbers - self.wholes };
        value < low - reach || value > high + reach || (like_it == 0 && self.numbers >= 8)
    }
}
