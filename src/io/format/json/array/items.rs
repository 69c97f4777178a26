//! Makes a line of each item of an array.

use std::io::{self, ErrorKind, Read};

use super::{encode_item, push_coded};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::bytes::{Source, Stop};
use crate::io::format::LONGEST_RECORD;
use crate::io::format::lines::MOST_BLANKS;

/// If `source` starts with an array of objects, replaces it with one that gives their lines, and returns the text up
/// to and with the bracket.
pub fn open(source: &mut Source) -> Result<Option<Vec<u8>>, Fault> {
    let mut signs = Vec::new();
    let mut at = 0;
    while signs.len() < 2 && at < MOST_BLANKS && signs.first().is_none_or(|&(_, sign)| sign == b'[') {
        match source.ahead().get(at).copied() {
            Some(byte) => {
                signs.extend((!is_space(byte)).then_some((at, byte)));
                at += 1;
            }
            None if source.look_further(true).map_err(|stop| source.fault(stop, 1))? => {}
            None => break,
        }
    }
    let [(bracket, b'['), (_, b'{' | b']')] = signs[..] else { return Ok(None) };
    let (opening, name) = (source.ahead()[..=bracket].to_vec(), source.name().to_owned());
    source.skip(opening.len());
    let items = Items {
        source: std::mem::replace(source, Source::new(Box::new(io::empty()), &name)),
        lines: Vec::new(),
        taken: 0,
        gap: Vec::new(),
        item: Vec::new(),
        place: Place::BeforeFirst,
        line: 1 + memchr::memchr_iter(b'\n', &opening).count() as u64,
        nesting: Nesting::default(),
        has_paused: false,
        end: None,
    };
    *source = Source::new(Box::new(items), &name);
    Ok(Some(opening))
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    BeforeFirst,
    InItem,
    AfterItem,
    AfterComma,
    AfterArray,
}

/// Follows brackets and strings, just enough to find an item's end. The parser checks the rest.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Where in the next piece of an item it ends.
    fn end(&mut self, piece: &[u8]) -> Option<usize> {
        for (at, &byte) in piece.iter().enumerate() {
            if self.in_string {
                self.in_string = byte != b'"' || self.is_escaped;
                self.is_escaped = byte == b'\\' && !self.is_escaped;
                continue;
            }
            match byte {
                b'"' => self.in_string = true,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth > 0 => {
                    self.depth -= 1;
                    if self.depth == 0 {
                        return Some(at + 1);
                    }
                }
                _ if self.depth == 0 && (matches!(byte, b',' | b']') || is_space(byte)) => return Some(at),
                _ => {}
            }
        }
        None
    }
}

struct Items {
    source: Source,
    /// Whole lines, of which `taken` bytes have been read.
    lines: Vec<u8>,
    taken: usize,
    /// What has come of the next line, as the file has it.
    gap: Vec<u8>,
    item: Vec<u8>,
    place: Place,
    /// Where that gap starts.
    line: u64,
    nesting: Nesting,
    has_paused: bool,
    /// What follows the lines, once no more can come.
    end: Option<Result<(), Fault>>,
}

impl Items {
    fn take(&mut self, mut text: &[u8]) -> Result<(), Fault> {
        while let Some(&byte) = text.first() {
            if self.place == Place::InItem {
                let end = self.nesting.end(text);
                let (piece, rest) = text.split_at(end.unwrap_or(text.len()));
                self.item.extend_from_slice(piece);
                if self.item.len() > LONGEST_RECORD {
                    return Err(self.fault("this item is longer than the limit of 64 MiB", "check that it closes"));
                }
                if end.is_some() {
                    self.end_line();
                }
                text = rest;
                continue;
            }
            self.place = match (self.place, byte) {
                _ if self.gap.len() > MOST_BLANKS => {
                    return Err(self.fault("the blanks up to here pass the limit of 4 MiB", "remove them"));
                }
                (place, _) if is_space(byte) => place,
                (Place::AfterItem, b',') => Place::AfterComma,
                (Place::BeforeFirst | Place::AfterItem, b']') => Place::AfterArray,
                (Place::BeforeFirst | Place::AfterComma, _) if !matches!(byte, b',' | b']') => Place::InItem,
                (place, _) => return Err(self.unexpected(place, byte)),
            };
            if self.place != Place::InItem {
                self.gap.push(byte);
                text = &text[1..];
            }
        }
        Ok(())
    }

    fn end_line(&mut self) {
        self.gap.iter().for_each(|&byte| push_coded(byte, &mut self.lines));
        encode_item(&self.item, &mut self.lines);
        self.lines.push(b'\n');
        self.line = self.item_line() + memchr::memchr_iter(b'\n', &self.item).count() as u64;
        self.gap.clear();
        self.item.clear();
        self.place = Place::AfterItem;
    }

    /// The end of the array becomes a blank line.
    fn finish(&mut self) -> Result<(), Fault> {
        match self.place {
            Place::AfterArray => self.end_line(),
            Place::InItem if self.source.broke_off() => self.source.leave_out(self.item_line()),
            _ if self.source.broke_off() => {}
            Place::InItem => return Err(self.fault("this item never closes", "check its quotes and brackets")),
            _ => return Err(self.fault("the array never closes", "if no rows are missing, end the file with `]`")),
        }
        Ok(())
    }

    fn item_line(&self) -> u64 {
        self.line + memchr::memchr_iter(b'\n', &self.gap).count() as u64
    }

    fn unexpected(&self, place: Place, byte: u8) -> Fault {
        let found = quote(&byte.escape_ascii().to_string());
        match place {
            Place::AfterArray => {
                self.fault(&format!("{found} follows the end of the array"), "give each array a file of its own")
            }
            Place::AfterItem => {
                self.fault(&format!("the array has {found} where it needs `,` or `]`"), "add the comma")
            }
            _ => self.fault(&format!("the array has {found} where it needs an item"), "remove the comma"),
        }
    }

    fn fault(&self, problem: &str, help: &str) -> Fault {
        Fault::new(format!("{}:{}: {problem}", self.source.name(), self.item_line())).help(help)
    }
}

impl Read for Items {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.taken == self.lines.len() {
            if let Some(end) = self.end.clone() {
                return end.map(|()| 0).map_err(io::Error::other);
            }
            self.lines.clear();
            self.taken = 0;
            // Whoever reads on after a pause is willing to wait.
            let is_patient = std::mem::take(&mut self.has_paused);
            self.end = match self.source.read(out, is_patient) {
                Ok(0) => Some(self.finish()),
                Ok(size) => self.take(&out[..size]).err().map(Err),
                Err(Stop::Paused) => {
                    self.has_paused = true;
                    return Err(ErrorKind::TimedOut.into());
                }
                Err(stop) => Some(Err(self.source.fault(stop, self.item_line()))),
            };
        }
        let size = (&self.lines[self.taken..]).read(out)?;
        self.taken += size;
        Ok(size)
    }
}
