//! Appending many small pieces, with the end kept in a register and no call for any of them.

use std::ops::Range;

use crate::data::number::eight_digits;

/// Room for the widest copy beyond the last byte that counts.
const SLACK: usize = 96;

pub struct Cursor<'a> {
    buffer: &'a mut [u8],
    end: usize,
}

impl<'a> Cursor<'a> {
    /// For at most `size` more bytes. The caller cuts `out` to [`Cursor::end`] afterwards.
    #[inline(always)]
    pub fn new(out: &'a mut Vec<u8>, size: usize) -> Self {
        let end = out.len();
        out.resize(end + size + SLACK, 0);
        Self { buffer: out, end }
    }

    pub fn end(self) -> usize {
        self.end
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.buffer[self.end] = byte;
        self.end += 1;
    }

    /// A stretch of up to `WIDTH` bytes is copied at that width.
    #[inline(always)]
    pub fn copy<const WIDTH: usize>(&mut self, bytes: &[u8], stretch: Range<usize>) {
        let length = stretch.end - stretch.start;
        match bytes[stretch.start..].first_chunk::<WIDTH>() {
            Some(fixed) if length <= WIDTH => self.buffer[self.end..self.end + WIDTH].copy_from_slice(fixed),
            _ => copy_slowly(&bytes[stretch], &mut self.buffer[self.end..]),
        }
        self.end += length;
    }

    /// A cell of CSV that holds no quote or line end, and no padding.
    #[inline(always)]
    pub fn cell(&mut self, bytes: &[u8], cell: Range<usize>, may_hold_comma: bool) {
        if may_hold_comma && bytes[cell.clone()].contains(&b',') {
            self.push(b'"');
            self.copy::<16>(bytes, cell);
            self.push(b'"');
        } else {
            self.copy::<16>(bytes, cell);
        }
    }

    #[inline(always)]
    pub fn end_line(&mut self, line_end: &[u8]) {
        if !matches!(self.buffer[..self.end].last(), None | Some(b'\n' | b'\r')) {
            line_end.iter().for_each(|&byte| self.push(byte));
        }
    }
}

/// Kept apart, or the compiler merges it with the fixed copy into one call of `memcpy`.
#[inline(never)]
fn copy_slowly(from: &[u8], to: &mut [u8]) {
    to[..from.len()].copy_from_slice(from);
}

/// Writes counts that mostly have as many digits as the one before, so that their length need not be waited for.
#[derive(Default)]
pub struct Counter {
    digits: usize,
    /// The counts with that many digits.
    same_length: Range<u64>,
}

impl Counter {
    /// With a comma.
    pub const MOST_DIGITS: usize = 21;

    #[inline(always)]
    pub fn write(&mut self, count: u64, out: &mut Cursor<'_>) {
        if !self.same_length.contains(&count) {
            self.digits = count.max(1).ilog10() as usize + 1;
            self.same_length = 10_u64.pow(self.digits as u32 - 1)..10_u64.saturating_pow(self.digits as u32);
        }
        match eight_digits(count) {
            Some(digits) => out.copy::<8>(&(digits >> (64 - 8 * self.digits)).to_le_bytes(), 0..self.digits),
            None => out.copy::<32>(itoa::Buffer::new().format(count).as_bytes(), 0..self.digits),
        }
    }
}
