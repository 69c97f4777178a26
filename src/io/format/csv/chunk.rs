//! A run of whole records, with the position of every field.

use std::fmt;
use std::ops::Range;

use super::content;
use super::scan::{Scan, after_break, count_breaks, has_zeros, is_blank};
use crate::io::format::row_text::{RowSpan, RowText};

/// Why a row's fields cannot be matched with the columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    Width {
        found: usize,
        expected: usize,
        has_header: bool,
    },
    /// `field` counts from 1.
    TextAfterQuote {
        field: usize,
    },
    Zeros,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Width { found, expected, has_header } => {
                let plural = if found == 1 { "" } else { "s" };
                let others = if has_header { "the header has" } else { "the other rows have" };
                write!(f, "it has {found} field{plural}, and {others} {expected}")
            }
            Self::TextAfterQuote { field } => write!(f, "its field {field} has text after the closing quote"),
            Self::Zeros => f.write_str("it has zero bytes, as a write that was cut off leaves them"),
        }
    }
}

/// What every row should look like.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// As the scanner takes it.
    pub delimiter: u8,
    pub width: usize,
    pub has_header: bool,
}

/// Its buffers are reused from one [`Reader::read`](super::Reader::read) to the next.
#[derive(Default)]
pub struct Chunk {
    pub text: RowText,
    pub(super) scan: Scan,
    /// In ascending order of rows.
    pub malformed: Vec<(u32, Malformed)>,
    /// Whether some bytes belong to no row: blank lines, or the footer.
    pub has_gaps: bool,
}

impl Chunk {
    /// With its quotes and padding. The row must be well formed.
    #[inline(always)]
    pub fn field(&self, row: usize, column: usize) -> Range<usize> {
        let row = &self.text.spans[row];
        let separator = row.preceding as usize + column;
        let start = if column == 0 { row.start } else { self.scan.separators[separator - 1] + 1 };
        start as usize..self.scan.separators[separator] as usize
    }

    /// Like [`Chunk::field`], for one column of consecutive rows.
    #[inline]
    pub fn fields(&self, rows: Range<usize>, column: usize) -> impl Iterator<Item = Range<usize>> {
        let separators = &self.scan.separators[..];
        self.text.spans[rows].iter().map(move |row| {
            let separator = row.preceding as usize + column;
            let start = if column == 0 { row.start } else { separators[separator - 1] + 1 };
            start as usize..separators[separator] as usize
        })
    }

    #[inline]
    pub fn malformation(&self, row: usize) -> Option<Malformed> {
        let index = self.malformed.binary_search_by_key(&(row as u32), |(row, _)| *row).ok()?;
        Some(self.malformed[index].1)
    }

    /// The line of the file on which a row starts, from 1. It is counted anew on each call.
    pub fn line(&self, row: usize) -> u64 {
        self.line_at(self.text.row(row).start)
    }

    pub(super) fn line_at(&self, position: usize) -> u64 {
        self.text.first_line + count_breaks(&self.text.buffer[..position])
    }

    pub(super) fn reset(&mut self, first_line: u64) {
        self.scan.clear();
        self.text.spans.clear();
        self.malformed.clear();
        (self.text.len, self.has_gaps, self.text.first_line) = (0, false, first_line);
    }

    pub(super) fn shrink(&mut self) {
        self.text.shrink();
        self.scan = self.scan.clone();
    }

    /// Takes in the `size` bytes that were put after the text.
    pub(super) fn advance(&mut self, size: usize, delimiter: u8) {
        self.text.len += size;
        self.scan.extend(self.text.bytes(), delimiter);
    }

    pub(super) fn finish(&mut self) {
        self.scan.finish(self.text.bytes());
    }

    pub(super) fn record_start(&self, record: usize) -> usize {
        record.checked_sub(1).map_or(0, |previous| after_break(self.text.bytes(), self.scan.record_end(previous)))
    }

    /// Without its line end.
    pub(super) fn record(&self, record: usize) -> &[u8] {
        &self.text.bytes()[self.record_start(record)..self.scan.record_end(record)]
    }

    /// The unquoted, unpadded cells of a record, whatever its width.
    pub(super) fn cells(&self, record: usize) -> Vec<&[u8]> {
        let first = record.checked_sub(1).map_or(0, |previous| self.scan.record_ends[previous] as usize + 1);
        let (bytes, mut start) = (self.text.bytes(), self.record_start(record));
        let cell = |&end: &u32| {
            let field = std::mem::replace(&mut start, end as usize + 1)..end as usize;
            bytes[content(bytes, field).inner].trim_ascii()
        };
        self.scan.separators[first..=self.scan.record_ends[record] as usize].iter().map(cell).collect()
    }

    /// Drops all but the first `records`, and makes rows of those before `trailer` that are not blank.
    pub(super) fn index(&mut self, records: usize, trailer: usize, shape: Shape) {
        self.text.len = self.record_start(records);
        self.has_gaps = trailer < records;
        let (bytes, separators) = (&self.text.buffer[..self.text.len], &self.scan.separators[..]);
        let mut strays = &self.scan.strays[..];
        let (mut start, mut first_separator) = (0, 0);
        self.text.spans.reserve(trailer);
        for &last_separator in &self.scan.record_ends[..trailer] {
            let end = separators[last_separator as usize];
            let after = after_break(bytes, end as usize) as u32;
            let row = RowSpan { start, end, after, preceding: first_separator };
            let found = (last_separator - first_separator) as usize + 1;
            (start, first_separator) = (row.after, last_separator + 1);
            if found == 1 && bytes[row.start as usize..end as usize].iter().all(|&byte| is_blank(byte)) {
                self.has_gaps = true;
                continue;
            }
            if let Some(&stray) = strays.first().filter(|&&stray| stray < end) {
                let field = separators[row.preceding as usize..].partition_point(|&at| at < stray) + 1;
                self.malformed.push((self.text.spans.len() as u32, Malformed::TextAfterQuote { field }));
                strays = &strays[strays.partition_point(|&stray| stray < end)..];
            } else if has_zeros(&bytes[row.start as usize..end as usize], shape.delimiter) {
                self.malformed.push((self.text.spans.len() as u32, Malformed::Zeros));
            } else if found != shape.width {
                let cause = Malformed::Width { found, expected: shape.width, has_header: shape.has_header };
                self.malformed.push((self.text.spans.len() as u32, cause));
            }
            self.text.spans.push(row);
        }
    }
}
