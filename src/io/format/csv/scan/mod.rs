//! Finds the separators that lie outside quotes.
//!
//! `scalar` defines the syntax. `blocks` gives the same answer 64 bytes at a time, and hands back any block whose
//! quoting is irregular. The `csv` and `simd-csv` crates do not serve here: they give cells rather than positions,
//! and lose the blank lines, padding and carriage returns that we must write back.

mod blocks;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(test)]
mod tests;
#[cfg(target_arch = "x86_64")]
mod x86;

use self::blocks::BLOCK;

/// The delimiter that stands for runs of spaces and tabs.
pub const BLANKS: u8 = b' ';
/// The delimiter of a one-column file: nothing but the line's end ends a field.
pub const UNSPLIT: u8 = b'\n';

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    /// Before a field, or in one without quotes.
    #[default]
    Bare,
    Quoted,
    /// Right after a quote that closes the field, unless a second one follows.
    Closed,
    /// In the padding after a closing quote.
    Padded,
}

/// The positions found so far in a growing text that starts with a record.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    /// Where each field ends: at a delimiter, or at the first byte of a line end.
    pub separators: Vec<u32>,
    /// For each record, the index of its last separator.
    pub record_ends: Vec<u32>,
    /// Where text follows a closing quote.
    pub strays: Vec<u32>,
    /// Whether some field holds a line end, so that records and lines are counted differently.
    pub multiline: bool,
    state: State,
    scanned: usize,
}

/// Scans whole blocks up to the first irregular one.
type Kernel = fn(&mut Scan, &[u8], u8);

impl Scan {
    pub fn clear(&mut self) {
        self.separators.clear();
        self.record_ends.clear();
        self.strays.clear();
        (self.multiline, self.state, self.scanned) = (false, State::Bare, 0);
    }

    /// Scans what was added to `text` since the last call.
    pub fn extend(&mut self, text: &[u8], delimiter: u8) {
        self.extend_with(kernels().next().unwrap_or(blocks::portable), text, delimiter);
    }

    fn extend_with(&mut self, kernel: Kernel, text: &[u8], delimiter: u8) {
        assert!(u32::try_from(text.len()).is_ok(), "the record limit keeps positions within 32 bits");
        if delimiter == BLANKS {
            return self.scalar(text, delimiter);
        }
        while self.scanned < text.len() {
            kernel(self, text, delimiter);
            self.scalar(&text[..text.len().min(self.scanned + BLOCK)], delimiter);
        }
    }

    pub fn in_quotes(&self) -> bool {
        self.state == State::Quoted
    }

    /// Ends the last record of `text` if no line end did.
    pub fn finish(&mut self, text: &[u8]) {
        if self.in_quotes() || text.last().is_some_and(|&last| !is_break(last)) {
            self.end_record(text.len());
        }
    }

    /// Where a record's line end starts.
    #[inline]
    pub fn record_end(&self, record: usize) -> usize {
        self.separators[self.record_ends[record] as usize] as usize
    }

    fn end_record(&mut self, at: usize) {
        self.record_ends.push(self.separators.len() as u32);
        self.separators.push(at as u32);
    }
}

/// The vector kernels that this processor can run, fastest first.
fn kernels() -> impl Iterator<Item = Kernel> {
    #[cfg(target_arch = "x86_64")]
    let kernels = [x86::avx512(), x86::avx2()];
    #[cfg(target_arch = "aarch64")]
    let kernels = [neon::kernel()];
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let kernels = [None];
    kernels.into_iter().flatten()
}

#[inline]
pub fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

#[inline]
pub fn is_break(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Whether a record starts or ends with a zero byte, as where a logger lost power before its write was through.
#[inline]
pub fn has_zeros(record: &[u8], delimiter: u8) -> bool {
    matches!(record, [0, ..] | [.., 0]) && delimiter != 0
}

/// The position after the line end that starts at `end`, which may also be the end of the text.
#[inline]
pub fn after_break(text: &[u8], end: usize) -> usize {
    if text.get(end..end + 2) == Some(b"\r\n") { end + 2 } else { text.len().min(end + 1) }
}

/// Counts line ends, whether quoted or not.
pub fn count_breaks(text: &[u8]) -> u64 {
    let ends_pair = |at: usize| at > 0 && text[at - 1..=at] == *b"\r\n";
    memchr::memchr2_iter(b'\r', b'\n', text).filter(|&at| !ends_pair(at)).count() as u64
}
