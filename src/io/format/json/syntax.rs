//! Skipping over JSON, and checking it on the way.
//!
//! Each function takes a position and gives the one after what it skipped. None gets past a line end, and the bytes
//! go on for at least [`PADDING`](crate::io::format::row_text::PADDING)
//! after the last of those.

use std::ops::Range;

use crate::data::text::quote;

pub const DEEPEST: usize = 128;

/// Where a line stops being JSON.
#[derive(Clone, Copy, Debug)]
pub enum Flaw {
    Expected(usize, &'static str),
    TooDeep,
}

impl Flaw {
    /// As a clause.
    pub fn describe(self, bytes: &[u8], line: Range<usize>) -> String {
        match self {
            Flaw::TooDeep => format!("it is nested deeper than the limit of {DEEPEST}"),
            Flaw::Expected(at, wanted) if at >= line.end => format!("it ends where JSON needs {wanted}"),
            Flaw::Expected(at, wanted) => {
                let character = String::from_utf8_lossy(&bytes[line.start..at]).chars().count() + 1;
                let found: String = String::from_utf8_lossy(&bytes[at..line.end]).chars().take(12).collect();
                format!("it has {} at character {character}, where JSON needs {wanted}", quote(&found))
            }
        }
    }
}

const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

#[inline(always)]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(bytes[at..at + 8].try_into().expect("eight bytes"))
}

/// The first byte from `at` on whose high bit `flag` sets. Bytes after that one may be flagged wrongly.
#[inline(always)]
fn first_flagged(bytes: &[u8], mut at: usize, flag: impl Fn(u64) -> u64) -> usize {
    loop {
        let flags = flag(word_at(bytes, at)) & each(0x80);
        if flags != 0 {
            return at + flags.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

#[inline]
pub fn blanks(bytes: &[u8], mut at: usize) -> usize {
    while matches!(bytes[at], b' ' | b'\t') {
        at += 1;
    }
    at
}

#[inline(always)]
fn digits(bytes: &[u8], at: usize) -> Result<usize, Flaw> {
    let end = first_flagged(bytes, at, |word| (word ^ each(b'0')).wrapping_add(each(0x76)) | word);
    if end > at { Ok(end) } else { Err(Flaw::Expected(at, "a digit")) }
}

#[inline(always)]
fn number(bytes: &[u8], at: usize) -> Result<usize, Flaw> {
    let first = at + usize::from(bytes[at] == b'-');
    let mut end = digits(bytes, first)?;
    if (bytes[first] == b'0') & (end > first + 1) {
        return Err(Flaw::Expected(at, "a number without a leading zero"));
    }
    if bytes[end] == b'.' {
        end = digits(bytes, end + 1)?;
    }
    if bytes[end] | 0x20 == b'e' {
        end = digits(bytes, end + 1 + usize::from(matches!(bytes[end + 1], b'+' | b'-')))?;
    }
    Ok(end)
}

#[inline(always)]
fn string(bytes: &[u8], mut at: usize) -> Result<usize, Flaw> {
    let below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word;
    let is_special = |word| below(word ^ each(b'"'), 1) | below(word ^ each(b'\\'), 1) | below(word, b' ');
    at += 1;
    loop {
        at = first_flagged(bytes, at, is_special);
        match bytes[at] {
            b'"' => return Ok(at + 1),
            b'\\' => at = escape(bytes, at)?,
            b'\r' | b'\n' => return Err(Flaw::Expected(at, "a closing quote")),
            _ => return Err(Flaw::Expected(at, "an escape in place of a control character")),
        }
    }
}

fn escape(bytes: &[u8], at: usize) -> Result<usize, Flaw> {
    match bytes[at + 1] {
        b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't' => Ok(at + 2),
        b'u' if bytes[at + 2..at + 6].iter().all(u8::is_ascii_hexdigit) => Ok(at + 6),
        _ => Err(Flaw::Expected(at, "an escape such as `\\\\` or `\\u00e9`")),
    }
}

/// Skips a value that `depth` objects and arrays enclose.
#[inline(always)]
pub fn value(bytes: &[u8], at: usize, depth: usize) -> Result<usize, Flaw> {
    match bytes[at] {
        b'-' | b'0'..=b'9' if bytes[at + 1] != b'I' => number(bytes, at),
        b'"' => string(bytes, at),
        b'n' if bytes[at..].starts_with(b"null") => Ok(at + 4),
        _ => rare_value(bytes, at, depth),
    }
}

#[inline(never)]
fn rare_value(bytes: &[u8], at: usize, depth: usize) -> Result<usize, Flaw> {
    // The last three are not JSON, but Python writes them.
    const WORDS: [&[u8]; 5] = [b"true", b"false", b"NaN", b"Infinity", b"-Infinity"];
    match bytes[at] {
        b'{' => object(bytes, at, depth, |member| value(bytes, member.value, depth + 1)),
        b'[' => array(bytes, at, depth, |at| value(bytes, at, depth + 1)),
        _ => match WORDS.iter().find(|word| bytes[at..].starts_with(word)) {
            Some(word) => Ok(at + word.len()),
            None => Err(Flaw::Expected(at, "a value")),
        },
    }
}

pub struct Member {
    /// With its quotes.
    pub key: Range<usize>,
    /// Where its value starts.
    pub value: usize,
}

/// Skips an object. `visit` has to skip each member's value.
pub fn object<E: From<Flaw>>(
    bytes: &[u8],
    at: usize,
    depth: usize,
    mut visit: impl FnMut(Member) -> Result<usize, E>,
) -> Result<usize, E> {
    list(bytes, at, depth, (b'}', "`,` or `}`"), |at| {
        expect(bytes, at, b'"', "a key in double quotes")?;
        let key = at..string(bytes, at)?;
        let colon = blanks(bytes, key.end);
        expect(bytes, colon, b':', "`:`")?;
        visit(Member { key, value: blanks(bytes, colon + 1) })
    })
}

/// Skips an array. `item` has to skip each item.
pub fn array<E: From<Flaw>>(
    bytes: &[u8],
    at: usize,
    depth: usize,
    item: impl FnMut(usize) -> Result<usize, E>,
) -> Result<usize, E> {
    list(bytes, at, depth, (b']', "`,` or `]`"), item)
}

/// Skips a line that is one object.
pub fn line<E: From<Flaw>>(
    bytes: &[u8],
    line: Range<usize>,
    object: impl FnOnce(usize) -> Result<usize, E>,
) -> Result<(), E> {
    let start = blanks(bytes, line.start);
    expect(bytes, start, b'{', "the `{` of an object")?;
    let end = blanks(bytes, object(start)?);
    if end == line.end { Ok(()) } else { Err(Flaw::Expected(end, "the end of the line").into()) }
}

fn list<E: From<Flaw>>(
    bytes: &[u8],
    start: usize,
    depth: usize,
    (closer, after_item): (u8, &'static str),
    mut item: impl FnMut(usize) -> Result<usize, E>,
) -> Result<usize, E> {
    if depth >= DEEPEST {
        return Err(Flaw::TooDeep.into());
    }
    let mut at = blanks(bytes, start + 1);
    if bytes[at] == closer {
        return Ok(at + 1);
    }
    loop {
        at = blanks(bytes, item(at)?);
        if bytes[at] == closer {
            return Ok(at + 1);
        }
        expect(bytes, at, b',', after_item)?;
        at = blanks(bytes, at + 1);
    }
}

fn expect(bytes: &[u8], at: usize, byte: u8, wanted: &'static str) -> Result<(), Flaw> {
    if bytes[at] == byte { Ok(()) } else { Err(Flaw::Expected(at, wanted)) }
}
