//! A file that is one array of objects.
//!
//! It is turned into JSON Lines on the way in, and back on the way out. The line ends and tabs of an item, the comma
//! before it and the closing bracket are each written as some tabs and a space. So a row carries its layout wherever
//! it goes, and is still valid JSON to all the code in between.

mod items;
mod sink;

pub use items::open;
pub use sink::ArraySink;

/// Each is written as one more tab than the one before it.
const CODED: [u8; 5] = *b"\n\r\t,]";

/// What stands around the items.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Up to and with the bracket.
    opening: Vec<u8>,
    /// Before the first item.
    indent: Vec<u8>,
    /// Between the first two, with its comma.
    separator: Vec<u8>,
}

impl Frame {
    /// `rows` are the first lines that were made of the array.
    pub fn new<'a>(opening: Vec<u8>, mut rows: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut gap = || rows.next().map(|row| decode(split_gap(row).0));
        let indent = gap().unwrap_or_default();
        let separator = gap().unwrap_or_else(|| [b",", indent.as_slice()].concat());
        Self { opening, indent, separator }
    }
}

/// A line as what stands before its item, and that item.
pub fn split_gap(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_at(line.len() - line.trim_ascii_start().len())
}

fn push_coded(byte: u8, out: &mut Vec<u8>) {
    match CODED.iter().position(|&coded| coded == byte) {
        Some(index) => out.extend_from_slice(&b"\t\t\t\t\t "[CODED.len() - 1 - index..]),
        None => out.push(byte),
    }
}

/// Appends an item, or a part of one.
pub fn encode_item(mut item: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr3(b'\n', b'\r', b'\t', item) {
        out.extend_from_slice(&item[..at]);
        push_coded(item[at], out);
        item = &item[at + 1..];
    }
    out.extend_from_slice(item);
}

/// As the file has it.
pub fn decode(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    decode_into(text, &mut out);
    out
}

fn decode_into(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(b'\t', text) {
        let tabs = text[at..].iter().take_while(|&&byte| byte == b'\t').count();
        let coded = CODED.get(tabs - 1).filter(|_| text.get(at + tabs) == Some(&b' '));
        out.extend_from_slice(&text[..at]);
        out.push(coded.copied().unwrap_or(b'\t'));
        text = &text[at + tabs + usize::from(coded.is_some())..];
    }
    out.extend_from_slice(text);
}

/// How many of the file's lines end in a text.
pub fn line_ends(text: &[u8]) -> u32 {
    let is_line_feed = |&at: &usize| text.get(at + 1) == Some(&b' ') && (at == 0 || text[at - 1] != b'\t');
    memchr::memchr_iter(b'\t', text).filter(is_line_feed).count() as u32
}

/// Removes the layout from `out[start..]`, for a place where the text has to stand on one line.
pub fn flatten(out: &mut Vec<u8>, start: usize) {
    let text = out.split_off(start);
    let mut rest = text.trim_ascii_start();
    while let Some(at) = memchr::memchr(b'\t', rest) {
        out.extend_from_slice(rest[..at].trim_ascii_end());
        rest = rest[at..].trim_ascii_start();
    }
    out.extend_from_slice(rest);
}
