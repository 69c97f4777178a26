//! The syntax of delimited text, a byte at a time: RFC 4180, with padding around fields, any line end, and
//! quotes inside a bare field as plain characters.

use super::{BLANKS, Scan, State, is_blank, is_break};

impl Scan {
    pub(super) fn scalar(&mut self, text: &[u8], delimiter: u8) {
        for at in self.scanned..text.len() {
            self.state = self.step(&text[..at], text[at], delimiter);
        }
        self.scanned = text.len();
    }

    #[inline]
    fn step(&mut self, before: &[u8], byte: u8, delimiter: u8) -> State {
        let at = before.len();
        match (self.state, byte) {
            (State::Quoted, b'"') => State::Closed,
            (State::Quoted, _) => {
                self.multiline |= is_break(byte);
                State::Quoted
            }
            (State::Closed, b'"') => State::Quoted,
            (_, b'\n') if before.last() == Some(&b'\r') => State::Bare,
            (_, b'\n' | b'\r') => {
                self.end_record(at);
                State::Bare
            }
            _ if byte == delimiter && delimiter != BLANKS => {
                self.separators.push(at as u32);
                State::Bare
            }
            (State::Bare, b' ' | b'\t') => State::Bare,
            (_, b' ' | b'\t') => State::Padded,
            _ if delimiter == BLANKS && before.last().is_some_and(|&last| is_blank(last)) => {
                // A run of blanks separates only if there is a field on either side of it.
                let last = before.iter().rposition(|&byte| !is_blank(byte));
                self.separators.extend(last.filter(|&last| !is_break(before[last])).map(|last| last as u32 + 1));
                if byte == b'"' { State::Quoted } else { State::Bare }
            }
            (State::Bare, b'"') if starts_field(before, delimiter) => State::Quoted,
            (State::Bare, _) => State::Bare,
            (State::Closed | State::Padded, _) => {
                self.strays.push(at as u32);
                State::Bare
            }
        }
    }
}

/// Whether only padding has come since the last separator. Looking back spares the blocks from tracking padding.
fn starts_field(before: &[u8], delimiter: u8) -> bool {
    let last = before.iter().rfind(|&&byte| byte == delimiter || !is_blank(byte));
    last.is_none_or(|&last| last == delimiter || is_break(last))
}
