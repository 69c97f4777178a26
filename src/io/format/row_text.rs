//! The text of a chunk in a format of lines, and where its rows are.

use std::ops::Range;

/// How many readable bytes follow the text, for loads and copies of a fixed width.
pub const PADDING: usize = 64;

#[derive(Clone, Copy)]
pub struct RowSpan {
    pub start: u32,
    pub end: u32,
    /// After its line end, if it has one.
    pub after: u32,
    /// What the chunk has before it: so many separators in delimited text, and so many lines in JSON.
    pub preceding: u32,
}

/// Its buffers are reused from one chunk to the next.
pub struct RowText {
    /// Does not shrink when it is refilled, so that no byte is zeroed twice. The first `len` bytes count.
    pub buffer: Vec<u8>,
    pub len: usize,
    pub spans: Vec<RowSpan>,
    /// In the file, from 1.
    pub first_line: u64,
}

impl Default for RowText {
    fn default() -> Self {
        Self { buffer: vec![0; PADDING], len: 0, spans: Vec::new(), first_line: 0 }
    }
}

impl RowText {
    /// The rows and whatever lies between them, in UTF-8 that has not been validated.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    /// The bytes, followed by at least [`PADDING`] arbitrary ones.
    #[inline(always)]
    pub fn padded(&self) -> &[u8] {
        &self.buffer
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.spans.len()
    }

    /// Without its line end.
    #[inline]
    pub fn row(&self, row: usize) -> Range<usize> {
        self.spans[row].start as usize..self.spans[row].end as usize
    }

    /// After its line end, if it has one.
    #[inline]
    pub fn row_end(&self, row: usize) -> usize {
        self.spans[row].after as usize
    }

    /// The text that belongs to no row, each part with the index of the row after it.
    pub fn gaps(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let starts = [0].into_iter().chain(self.spans.iter().map(|row| row.after as usize));
        let ends = self.spans.iter().map(|row| row.start as usize).chain([self.len]);
        let gaps = (0..).zip(starts.zip(ends)).filter(|(_, (start, end))| start < end);
        gaps.map(|(row, (start, end))| (row, &self.buffer[start..end]))
    }

    /// Room for `size` bytes from `start` on.
    pub fn spare(&mut self, start: usize, size: usize) -> &mut [u8] {
        if self.buffer.len() < start + size + PADDING {
            self.buffer.resize(start + size + PADDING, 0);
        }
        &mut self.buffer[start..start + size]
    }

    pub fn shrink(&mut self) {
        self.buffer = self.buffer[..self.len + PADDING].to_vec();
        self.spans = self.spans.clone();
    }
}

/// How much to read when `len` bytes hold no whole row yet. Past the target, steps grow with the row, so that a long
/// one needs few of them.
pub fn read_size(len: usize, target: usize) -> usize {
    if len < target { target - len } else { target.max(len / 4).max(1) }
}
