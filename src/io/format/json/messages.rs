//! JSON objects that come as messages.

use super::rows::Rows;
use super::{Table, lines, syntax};
use crate::compiler::check::Declarations;
use crate::error::Fault;
use crate::io::format::row_text::PADDING;
use crate::io::format::{Envelopes, Kind, MessageReader, sample_file};

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// A tab is to JSON what a line break is: a blank between values, and a fault inside a string.
fn on_one_line(message: &[u8]) -> impl Iterator<Item = u8> {
    message.iter().map(|byte| if is_break(byte) { b'\t' } else { *byte })
}

/// By the reader's own syntax, which has `NaN` too.
fn is_object(message: &[u8]) -> bool {
    let line: Vec<u8> = on_one_line(message).chain([b'\n'; PADDING]).collect();
    syntax::line(&line, 0..message.len(), |start| syntax::value(&line, start, 0)).is_ok()
}

impl Table {
    pub fn from_sample(name: &str, sample: &[&[u8]], declarations: &Declarations) -> Result<Self, Fault> {
        // One broken message at the start must not pass for the start of a document.
        let objects = sample.iter().filter(|message| is_object(message));
        let text: Vec<u8> = objects.flat_map(|message| on_one_line(message).chain([b'\n'])).collect();
        if text.is_empty() {
            let fault = Fault::new(format!("{name}: none of the first messages is a JSON object"));
            return Err(fault.help("pol reads messages that are JSON objects or, with --from csv, CSV lines"));
        }
        let (input, declarations) = sample_file(name, Kind::Jsonl, text, declarations)?;
        Self::open(input, &declarations)
    }
}

impl MessageReader for Table {
    fn frame(&self, message: &[u8], text: &mut Vec<u8>, blanks: &mut Vec<u8>) -> Result<(), &'static str> {
        if memchr::memchr2(b'\r', b'\n', message).is_none() {
            text.extend_from_slice(message);
        } else {
            text.extend(on_one_line(message));
            blanks.extend(message.iter().filter(|byte| is_break(byte) || **byte == b'\t'));
        }
        Ok(())
    }

    fn load(&self, rows: &mut dyn crate::io::format::Chunk, text: &[u8], envelopes: &mut Envelopes) {
        let rows: &mut Rows = rows.expect_mut();
        rows.belong_to(&envelopes.name, &self.keys);
        lines::load(&mut rows.lines, text);
        std::mem::swap(&mut rows.envelopes, envelopes);
    }
}
