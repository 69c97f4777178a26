//! Cuts the input into runs of whole lines. This is all that has to happen in order.

use memchr::{memchr2_iter, memrchr2};

use super::array;
use super::syntax::blanks;
use crate::error::Fault;
use crate::io::bytes::{Source, Stop};
use crate::io::format::LONGEST_RECORD;
use crate::io::format::row_text::{PADDING, RowSpan, RowText, read_size};

/// That of a row in the file, from 1.
pub fn line_of(lines: &RowText, row: usize) -> u64 {
    lines.first_line + u64::from(lines.spans[row].preceding)
}

/// Takes whole lines that come from no file.
pub fn load(lines: &mut RowText, text: &[u8]) {
    lines.buffer.clear();
    lines.buffer.extend_from_slice(text);
    lines.buffer.extend([b'\n'; PADDING]);
    index(lines, text.len(), usize::MAX);
}

/// Numbers the rows by the lines of the array that they were, and gives the count of those.
fn number_items(lines: &mut RowText) -> u32 {
    let mut line = 0;
    for row in &mut lines.spans {
        let (gap, item) = array::split_gap(&lines.buffer[row.start as usize..row.end as usize]);
        row.preceding = line + array::line_ends(gap);
        line = row.preceding + array::line_ends(item);
    }
    line
}

/// Finds up to `most_rows` rows in the first `len` bytes, and gives the count of lines taken.
fn index(lines: &mut RowText, len: usize, most_rows: usize) -> u32 {
    let (bytes, mut start, mut line) = (&lines.buffer[..], 0, 0);
    lines.spans.clear();
    for end in memchr2_iter(b'\n', b'\r', &bytes[..len]).chain([len]) {
        if start == len || lines.spans.len() == most_rows {
            break;
        }
        if end < start {
            continue;
        }
        let after = len.min(end + 1 + usize::from(bytes[end..].starts_with(b"\r\n")));
        if blanks(bytes, start) < end {
            lines.spans.push(RowSpan { start: start as u32, end: end as u32, after: after as u32, preceding: line });
        }
        (start, line) = (after, line + 1);
    }
    lines.len = start;
    line
}

pub struct LineReader {
    pub source: Source,
    /// The line on which the next run starts.
    pub line: u64,
    /// Whether the source gives the items of an [array].
    pub is_array: bool,
}

impl LineReader {
    /// Refills `lines` with about `target` bytes, or with the lines at hand after a short read. Returns false at the
    /// end of the input, and at a pause unless `patient`. A line that broke off stays in the source.
    pub fn fill(&mut self, lines: &mut RowText, target: usize, most_rows: usize, patient: bool) -> Result<bool, Fault> {
        let mut len: usize = 0;
        let whole = loop {
            let searched = len.saturating_sub(1);
            match self.source.read(lines.spare(len, read_size(len, target)), patient) {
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
        // The scanner needs an end to each line.
        lines.buffer[len] = b'\n';
        let count = index(lines, whole, most_rows);
        let count = if self.is_array { number_items(lines) } else { count };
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
