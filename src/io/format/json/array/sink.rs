//! Makes an array of lines again, with a comma between any two, whichever rows have gone or come.

use super::{Frame, decode, decode_into, split_gap};
use crate::data::encoding::Encoding;
use crate::error::Fault;
use crate::io::format::{ByteSink, LineSink, Outlet, Portion};

pub struct ArraySink {
    text: Box<LineSink>,
    frame: Frame,
    has_items: bool,
    /// From the last item on, as the latest input has it.
    closing: Vec<u8>,
    buffer: Vec<u8>,
}

impl ArraySink {
    /// `mark` is a byte order mark, or nothing.
    pub fn new(outlet: Outlet, mark: &[u8], encoding: Encoding, frame: Frame) -> Result<Self, Fault> {
        let text = Box::new(LineSink::new(outlet, &[mark, &frame.opening].concat(), encoding, b"")?);
        let line_end = [&b"\r\n"[..], b"\n"].into_iter().find(|end| frame.indent.starts_with(end));
        let closing = [line_end.unwrap_or(b""), b"]", line_end.unwrap_or(b"\n")].concat();
        Ok(Self { text, frame, has_items: false, closing, buffer: Vec::new() })
    }

    fn put(&mut self, lines: &[u8]) -> Result<(), Fault> {
        self.buffer.clear();
        for (gap, item) in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(split_gap) {
            if item.is_empty() {
                self.closing = decode(gap);
                continue;
            }
            let start = self.buffer.len();
            decode_into(gap, &mut self.buffer);
            // The row may have been the first and be so no more, or the other way round.
            if !self.has_items || !self.buffer[start..].contains(&b',') {
                self.buffer.truncate(start);
                self.buffer.extend(if self.has_items { &self.frame.separator } else { &self.frame.indent });
            }
            decode_into(item, &mut self.buffer);
            self.has_items = true;
        }
        self.text.put(&self.buffer)
    }
}

impl ByteSink for ArraySink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        self.put(&portion.bytes)
    }

    fn finish(mut self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.put(trailer)?;
        self.text.finish(&self.closing)
    }
}
