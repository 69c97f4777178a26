//! What the formats that are lines of text have in common on the way out.

use super::{ByteSink, Outlet, Portion};
use crate::data::encoding::Encoding;
use crate::data::table::Word;
use crate::data::text::quote;
use crate::error::Fault;
use crate::runtime::random::SplitMix;

/// How many bytes of blank lines are looked through for the first row.
pub const MOST_BLANKS: usize = 4 << 20;

pub fn only_blanks(name: &str) -> Fault {
    Fault::new(format!("{name}:1: blank lines start here, and pass the limit of 4 MiB above the first row"))
        .help("remove them")
}

/// Ends the last line if it lacks its end, as the input's last line may.
#[inline]
pub fn end_line(out: &mut Vec<u8>, line_end: &[u8]) {
    if !matches!(out.last(), None | Some(b'\n' | b'\r')) {
        out.extend_from_slice(line_end);
    }
}

/// Where `cut_line` breaks a line off: between two characters, outside quotes. Also gives the count of characters
/// before it. With `backslashes`, a backslash escapes the next character inside quotes.
pub fn cut_point(line: &[u8], draw: Word, backslashes: bool) -> Option<(usize, usize)> {
    let (mut points, mut quoted, mut escaped) = (Vec::new(), false, false);
    let starts = line.iter().enumerate().filter(|(_, byte)| !matches!(byte, 0x80..0xc0));
    for (characters, (at, &byte)) in starts.enumerate() {
        let splits_a_doubled_quote = byte == b'"' && at > 0 && line[at - 1] == b'"';
        if !quoted && !splits_a_doubled_quote && !line[..at].trim_ascii_start().is_empty() {
            points.push((at, characters));
        }
        quoted ^= byte == b'"' && !escaped;
        escaped = backslashes && quoted && !escaped && byte == b'\\';
    }
    SplitMix::new(draw).pick(&points).copied()
}

/// Takes portions of whole lines in UTF-8.
pub struct LineSink {
    outlet: Outlet,
    encoding: Encoding,
    line_end: &'static [u8],
    lacks_line_end: bool,
    encoded: Vec<u8>,
}

impl LineSink {
    pub fn new(outlet: Outlet, head: &[u8], encoding: Encoding, line_end: &'static [u8]) -> Result<Self, Fault> {
        let mut sink = Self { outlet, encoding, line_end, lacks_line_end: false, encoded: Vec::new() };
        sink.put(head)?;
        sink.lacks_line_end &= head != "\u{feff}".as_bytes();
        Ok(sink)
    }

    /// In UTF-8 with `\n` line ends.
    pub fn plain(outlet: Outlet, head: &[u8]) -> Result<Self, Fault> {
        Self::new(outlet, head, Encoding::default(), b"\n")
    }

    pub fn put(&mut self, lines: &[u8]) -> Result<(), Fault> {
        let Some(last) = lines.last() else { return Ok(()) };
        if std::mem::take(&mut self.lacks_line_end) {
            self.put(self.line_end)?;
        }
        self.lacks_line_end = !matches!(last, b'\n' | b'\r');
        if self.encoding.is_utf8() {
            return self.outlet.put(lines);
        }
        self.encoded.clear();
        // Changed cells have been adapted already, so this loss would have no record.
        if let Some(lost) = self.encoding.encode(lines, &mut self.encoded) {
            let (name, encoding, lost) = (&self.outlet.name, self.encoding.name(), quote(&lost.to_string()));
            return Err(Fault::new(format!(
                "cannot write {name}: it is in {encoding}, like the first input, and cannot hold {lost}"
            ))
            .help("convert the inputs to UTF-8, or run them one by one"));
        }
        self.outlet.put(&self.encoded)
    }
}

impl ByteSink for LineSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        self.put(&portion.bytes)
    }

    fn finish(mut self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.put(trailer)?;
        self.outlet.finish()
    }
}

/// Appends a stretch of `bytes`. One of up to `WIDTH` is copied at that width, which takes a few instructions and no call.
#[inline(always)]
pub fn copy<const WIDTH: usize>(bytes: &[u8], stretch: std::ops::Range<usize>, out: &mut Vec<u8>) {
    let (length, end) = (stretch.end - stretch.start, out.len() + stretch.end - stretch.start);
    match bytes[stretch.start..].first_chunk::<WIDTH>() {
        Some(fixed) if length <= fixed.len() => out.extend_from_slice(fixed),
        _ => out.extend_from_slice(&bytes[stretch]),
    }
    out.truncate(end);
}
