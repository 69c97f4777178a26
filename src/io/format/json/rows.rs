//! A run of lines, with the position of every cell.

use std::ops::Range;
use std::sync::Arc;

use super::keys::Keys;
use super::parse::{Malformed, Parser};
use super::syntax::Flaw;
use super::templates::{Span, Templates};
use super::{array, inside};
use crate::io::format::Envelopes;
use crate::io::format::row_text::RowText;

#[derive(Default)]
pub struct Rows {
    pub(super) lines: RowText,
    /// Whether they were made of the items of an [array].
    pub(super) are_items: bool,
    pub(super) name: Arc<str>,
    pub(super) keys: Arc<Keys>,
    pub(super) envelopes: Envelopes,
    /// Each with its cause, in ascending order.
    pub(super) malformed: Vec<(usize, String)>,
    /// The rows with a value that is in no column, in ascending order.
    pub(super) strays: Vec<usize>,
    /// Row after row.
    cells: Vec<Span>,
    width: usize,
    parser: Parser,
    templates: Templates,
}

/// Counts and quotes characters as the file has them.
fn describe_item(cause: &Malformed, bytes: &[u8], line: Range<usize>) -> String {
    let Malformed::Syntax(Flaw::Expected(at, wanted)) = *cause else { return cause.describe(bytes, line) };
    let start = line.start + array::split_gap(&bytes[line.clone()]).0.len();
    let (before, item) =
        (array::decode(&bytes[start..at.clamp(start, line.end)]), array::decode(&bytes[start..line.end]));
    Flaw::Expected(before.len(), wanted).describe(&item, 0..item.len())
}

impl Rows {
    pub(super) fn belong_to(&mut self, name: &Arc<str>, keys: &Arc<Keys>) {
        if !Arc::ptr_eq(keys, &self.keys) {
            (self.keys, self.width, self.templates) = (keys.clone(), keys.columns.len(), Templates::default());
        }
        self.name = name.clone();
    }

    pub(super) fn shrink_buffers(&mut self) {
        self.lines.shrink();
        self.cells = self.cells.clone();
        (self.parser, self.templates) = Default::default();
    }

    /// Finds the cells. A malformed row has none.
    #[inline(never)]
    pub(super) fn scan(&mut self) {
        let bytes = self.lines.padded();
        self.malformed.clear();
        self.strays.clear();
        self.cells.clear();
        self.cells.resize(self.lines.rows() * self.width, Span::default());
        for row in 0..self.lines.rows() {
            let (line, cells) = (self.lines.row(row), &mut self.cells[row * self.width..][..self.width]);
            let has_stray = self.templates.follow(bytes, line.clone(), cells).unwrap_or_else(|| {
                cells.fill(Span::default());
                if let Err(cause) = self.parser.parse(&self.keys, bytes, line.clone()) {
                    let describe = if self.are_items { describe_item } else { Malformed::describe };
                    self.malformed.push((row, describe(&cause, bytes, line)));
                    return false;
                }
                for (value, role) in &self.parser.values {
                    role.column.iter().for_each(|&column| cells[column as usize] = value.clone().into());
                }
                self.templates.learn(bytes, line, &self.parser.values);
                self.parser.stray.is_some()
            });
            if has_stray {
                self.strays.push(row);
            }
        }
        if !self.keys.arrays.is_empty() {
            self.scan_items();
        }
    }

    #[inline(never)]
    fn scan_items(&mut self) {
        let bytes = self.lines.padded();
        for (row, cells) in self.cells.chunks_exact_mut(self.width).enumerate() {
            if let Err(cause) = inside::scan(&self.keys, bytes, cells) {
                cells.fill(Span::default());
                self.malformed.push((row, cause.describe(bytes, self.lines.row(row))));
            }
        }
        self.malformed.sort_by_key(|(row, _)| *row);
    }

    #[inline(always)]
    pub(super) fn span(&self, row: usize, column: usize) -> Range<usize> {
        let Span(start, end) = self.cells[row * self.width + column];
        start as usize..end as usize
    }

    #[inline(always)]
    pub(super) fn token(&self, row: usize, column: usize) -> &[u8] {
        &self.lines.padded()[self.span(row, column)]
    }

    #[inline]
    pub(super) fn has_key(&self, row: usize, column: usize) -> bool {
        !self.span(row, column).is_empty()
    }

    pub(super) fn can_add(&self, row: usize, column: usize) -> bool {
        inside::has_room(&self.keys, self.lines.padded(), &self.cells[row * self.width..][..self.width], column)
    }

    pub(super) fn cause(&self, row: usize) -> Option<&str> {
        let index = self.malformed.binary_search_by_key(&row, |(row, _)| *row).ok()?;
        Some(&self.malformed[index].1)
    }

    pub(super) fn has_stray(&self, row: usize) -> bool {
        self.strays.binary_search(&row).is_ok()
    }

    /// The path of a value in this row that is in no column.
    pub(super) fn stray(&self, row: usize) -> Option<String> {
        self.has_stray(row).then_some(())?;
        let mut parser = Parser::default();
        parser.parse(&self.keys, self.lines.padded(), self.lines.row(row)).ok()?;
        Some(String::from_utf8_lossy(&parser.stray?).into_owned())
    }
}
