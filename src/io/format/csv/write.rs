//! Writing cells and lines of delimited text.

use super::Dialect;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::{ByteSink, LineSink, Outlet, Portion, cut_point};

/// Carries out the diff's cut on the line from `start` on, which has no line end yet.
pub fn cut(diff: &mut Diff, delimiter: u8, out: &mut Vec<u8>, start: usize) {
    let line = &out[start..];
    let Some((end, characters)) = diff.cut.and_then(|(draw, _)| cut_point(line, draw, false)) else {
        return diff.settle_cut(None);
    };
    // A cell that ends exactly at the cut is whole, so the delimiter after it counts.
    let (mut whole_cells, mut quoted, mut previous) = (0, false, b' ');
    for &byte in &line[..=end] {
        quoted ^= byte == b'"';
        whole_cells += usize::from(byte == delimiter && !quoted && (delimiter != b' ' || previous != b' '));
        previous = byte;
    }
    out.truncate(start + end);
    diff.settle_cut(Some((characters, whole_cells)));
}

/// Lines of bare delimiters at the end of a file are no rows, so if the last row is all nulls, it gets `""`.
pub struct DelimitedSink {
    lines: Box<LineSink>,
    delimiter: u8,
    /// Such a row, until it is known whether another follows.
    bare_row: Vec<u8>,
}

impl DelimitedSink {
    pub fn new(outlet: Outlet, head: &[u8], dialect: &Dialect) -> Result<Self, Fault> {
        let lines = Box::new(LineSink::new(outlet, head, dialect.encoding, dialect.line_end)?);
        Ok(Self { lines, delimiter: dialect.delimiter, bare_row: Vec::new() })
    }
}

impl ByteSink for DelimitedSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let bytes = portion.bytes.as_slice();
        if bytes.is_empty() {
            return Ok(());
        }
        self.lines.put(&std::mem::take(&mut self.bare_row))?;
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        let end = bytes.iter().rposition(|byte| !is_break(byte)).map_or(0, |last| last + 1);
        let start =
            bytes[..end].iter().rposition(|&byte| byte != self.delimiter && byte != b' ').map_or(0, |last| last + 1);
        let is_bare = bytes[start..end].contains(&self.delimiter)
            && self.delimiter != b' '
            && bytes[..start].last().is_none_or(is_break);
        let (rows, bare_row) = bytes.split_at(if is_bare { start } else { bytes.len() });
        self.bare_row = bare_row.to_vec();
        self.lines.put(rows)
    }

    fn settle(&mut self) -> Result<(), Fault> {
        let bare_row = std::mem::take(&mut self.bare_row);
        if bare_row.is_empty() { Ok(()) } else { self.lines.put(&[b"\"\"", bare_row.as_slice()].concat()) }
    }

    fn finish(mut self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.settle()?;
        self.lines.finish(trailer)
    }
}
