//! A text, and the way between its byte offsets and an editor's lines and UTF-16 columns.

use std::ops::Range;

use lsp_types::Position;

use crate::compiler::diagnostic::Span;

pub struct Text {
    pub source: String,
    line_starts: Vec<usize>,
    /// For each character outside ASCII, where it ends and by how much bytes outnumber UTF-16 units up to there.
    surplus: Vec<(usize, usize)>,
}

pub fn bytes(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

impl Text {
    pub fn new(source: String) -> Self {
        let (mut line_starts, mut surplus, mut total) = (vec![0], Vec::new(), 0);
        for (at, c) in source.char_indices() {
            if c == '\n' || (c == '\r' && !source[at + 1..].starts_with('\n')) {
                line_starts.push(at + 1);
            } else if !c.is_ascii() {
                total += c.len_utf8() - c.len_utf16();
                surplus.push((at + c.len_utf8(), total));
            }
        }
        Self { source, line_starts, surplus }
    }

    /// A line past the last starts at the end.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line).copied().unwrap_or(self.source.len())
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.source.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, (self.units_before(offset) - self.units_before(self.line_starts[line])) as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A column past the end of its line is that end, and one within a character is its start.
    pub fn offset(&self, position: Position) -> usize {
        let (start, mut units) = (self.line_start(position.line as usize), 0);
        let reached = |c: char| {
            units += c.len_utf16();
            units > position.character as usize || matches!(c, '\n' | '\r')
        };
        self.source[start..].find(reached).map_or(self.source.len(), |at| start + at)
    }

    fn units_before(&self, offset: usize) -> usize {
        let earlier = &self.surplus[..self.surplus.partition_point(|&(end, _)| end <= offset)];
        offset - earlier.last().map_or(0, |&(_, surplus)| surplus)
    }
}
