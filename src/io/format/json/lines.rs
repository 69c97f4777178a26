//! Cuts the input into runs of whole lines. This is all that has to happen in order.

use std::ops::Range;

use memchr::{memchr2_iter, memrchr2};

use super::array;
use super::syntax::{PADDING, blanks};
use crate::error::Fault;
use crate::io::bytes::{Source, Stop};
use crate::io::format::LONGEST_RECORD;

/// A line that is not blank.
#[derive(Clone, Copy)]
struct Row {
    start: u32,
    end: u32,
    /// After its line end.
    after: u32,
    /// Among the lines of its run, from 0.
    line: u32,
}

/// Its buffers are reused from one run to the next.
#[derive(Default)]
pub struct Lines {
    /// Only ever grows, so that no byte is zeroed twice. The first `len` bytes count.
    buffer: Vec<u8>,
    pub len: usize,
    rows: Vec<Row>,
    first_line: u64,
    /// Whether they were made of the items of an [array].
    pub are_items: bool,
}

impl Lines {
    /// The text, in which each line has its end, and then some arbitrary bytes.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.buffer
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// Without its line end.
    #[inline]
    pub fn row(&self, row: usize) -> Range<usize> {
        self.rows[row].start as usize..self.rows[row].end as usize
    }

    /// After its line end, if the input gave it one.
    #[inline]
    pub fn row_end(&self, row: usize) -> usize {
        self.rows[row].after as usize
    }

    /// In the file, from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.first_line + u64::from(self.rows[row].line)
    }

    pub fn shrink(&mut self) {
        self.buffer = self.buffer[..self.buffer.len().min(self.len + PADDING)].to_vec();
        self.rows = self.rows.clone();
    }

    /// Takes whole lines that come from no file.
    pub fn load(&mut self, text: &[u8]) {
        self.buffer.clear();
        self.buffer.extend_from_slice(text);
        self.buffer.extend([b'\n'; PADDING]);
        self.index(text.len(), usize::MAX);
    }

    /// Numbers the rows by the lines of the array that they were, and gives the count of those.
    fn number_items(&mut self) -> u32 {
        let mut line = 0;
        for row in &mut self.rows {
            let (gap, item) = array::split_gap(&self.buffer[row.start as usize..row.end as usize]);
            row.line = line + array::line_ends(gap);
            line = row.line + array::line_ends(item);
        }
        line
    }

    /// Finds up to `most_rows` rows in the first `len` bytes, and gives the count of lines taken.
    fn index(&mut self, len: usize, most_rows: usize) -> u32 {
        let (bytes, mut start, mut line) = (&self.buffer[..], 0, 0);
        self.rows.clear();
        for end in memchr2_iter(b'\n', b'\r', &bytes[..len]).chain([len]) {
            if start == len || self.rows.len() == most_rows {
                break;
            }
            if end < start {
                continue;
            }
            let after = len.min(end + 1 + usize::from(bytes[end..].starts_with(b"\r\n")));
            if blanks(bytes, start) < end {
                self.rows.push(Row { start: start as u32, end: end as u32, after: after as u32, line });
            }
            (start, line) = (after, line + 1);
        }
        self.len = start;
        line
    }
}

pub struct Cutter {
    pub source: Source,
    /// The line on which the next run starts.
    pub line: u64,
    /// Whether the source gives the items of an [array].
    pub is_array: bool,
}

impl Cutter {
    /// Refills `lines` with about `target` bytes, or with the lines at hand after a short read. Returns false at the
    /// end of the input, and at a pause unless `patient`. A line that broke off stays in the source.
    pub fn fill(&mut self, lines: &mut Lines, target: usize, most_rows: usize, patient: bool) -> Result<bool, Fault> {
        let mut len = 0;
        let whole = loop {
            // Past the target, steps grow with the line, so that a long one needs few of them.
            let size = if len < target { target - len } else { target.max(len / 4).max(1) };
            if lines.buffer.len() < len + size + PADDING {
                lines.buffer.resize(len + size + PADDING, 0);
            }
            let searched = len.saturating_sub(1);
            match self.source.read(&mut lines.buffer[len..len + size], patient) {
                Ok(0) if len == 0 => return Ok(false),
                Ok(0) if !self.source.broke_off() || lines.buffer[len - 1] == b'\r' => break len,
                Ok(size @ 1..) => len += size,
                Ok(0) | Err(Stop::Paused) => {
                    self.source.unread(&lines.buffer[..len]);
                    return Ok(false);
                }
                Err(stop) => return Err(self.source.fault(stop, self.line)),
            }
            // A carriage return at the very end may be half of a line end.
            let decided = len - usize::from(lines.buffer[len - 1] == b'\r');
            match memrchr2(b'\n', b'\r', &lines.buffer[searched..decided]) {
                Some(last) => break searched + last + 1,
                None if decided > LONGEST_RECORD => return Err(self.too_long()),
                None => {}
            }
        };
        lines.buffer[len] = b'\n';
        lines.are_items = self.is_array;
        let count = lines.index(whole, most_rows);
        let count = if self.is_array { lines.number_items() } else { count };
        if lines.rows() > 0 && lines.row(0).len() > LONGEST_RECORD {
            return Err(self.too_long());
        }
        self.source.unread(&lines.buffer[lines.len..len]);
        lines.first_line = self.line;
        self.line += u64::from(count);
        Ok(true)
    }

    fn too_long(&self) -> Fault {
        let (name, number) = (self.source.name(), self.line);
        Fault::new(format!("{name}:{number}: this record is longer than the limit of 64 MiB"))
            .help("JSON Lines has a line for each row")
    }
}
