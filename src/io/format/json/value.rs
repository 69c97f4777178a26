//! From a JSON value to a cell's text, and back.

use serde::de::IgnoredAny;

use crate::data::table::{Column, Type};

/// The JSON type of a value that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    String,
    Number,
    Bool,
    /// An array or an object.
    Nested,
}

impl Sort {
    /// Nothing for `null`, and for the empty token of an absent key.
    #[inline]
    pub fn of(token: &[u8]) -> Option<Self> {
        match token.first()? {
            b'n' => None,
            b'"' => Some(Sort::String),
            b't' | b'f' => Some(Sort::Bool),
            b'[' | b'{' => Some(Sort::Nested),
            _ => Some(Sort::Number),
        }
    }

    /// For a column with no value to go by.
    pub fn for_column(column: &Column) -> Self {
        match column.ty {
            Type::Int | Type::Float => Sort::Number,
            Type::Time if column.time_pattern().is_some_and(|pattern| pattern.starts_with("unix")) => Sort::Number,
            Type::Bool => Sort::Bool,
            _ => Sort::String,
        }
    }
}

/// A well-formed token's text: a string without its quotes and escapes, nothing for null, and all else as it stands.
#[inline]
pub fn text<'a>(token: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
    match token {
        [b'n', ..] => b"",
        [b'"', inner @ .., _] if inner.contains(&b'\\') => {
            scratch.clear();
            unescape(inner, scratch);
            scratch
        }
        [b'"', inner @ .., _] => inner,
        _ => token,
    }
}

/// Half a surrogate pair stays as bytes that are not UTF-8, and is refused wherever those are.
pub fn unescape(mut inner: &[u8], out: &mut Vec<u8>) {
    let unit = |hex: &[u8]| hex[..4].iter().fold(0, |n, &digit| n << 4 | char::from(digit).to_digit(16).unwrap_or(0));
    while let Some(at) = memchr::memchr(b'\\', inner) {
        out.extend_from_slice(&inner[..at]);
        let letter = inner[at + 1];
        inner = &inner[at + 2..];
        if letter != b'u' {
            out.push(b"bfnrt".iter().position(|&known| known == letter).map_or(letter, |at| b"\x08\x0c\n\r\t"[at]));
            continue;
        }
        let mut code = unit(inner);
        inner = &inner[4..];
        if let (0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) = (code, inner.strip_prefix(b"\\u").map(unit)) {
            (code, inner) = (0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00), &inner[6..]);
        }
        match char::from_u32(code) {
            Some(character) => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            None => out.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]),
        }
    }
    out.extend_from_slice(inner);
}

/// Whether a text is a number as JSON spells them.
#[inline]
pub fn is_number(text: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    match rest.and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), after_digits)) {
        Some([]) => true,
        Some([b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..]) => after_digits(power) == Some(b""),
        _ => false,
    }
}

#[inline]
pub fn write_string(text: &[u8], out: &mut Vec<u8>) {
    if text.iter().all(|&byte| matches!(byte, b' '..0x80) && byte != b'"' && byte != b'\\') {
        out.push(b'"');
        out.extend_from_slice(text);
        out.push(b'"');
    } else {
        serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("writing to memory cannot fail");
    }
}

/// Writes a text as a value of that sort if it spells one, and else as a string.
pub fn write_value(text: &[u8], sort: Sort, out: &mut Vec<u8>) {
    let stands_bare = match sort {
        Sort::String => false,
        Sort::Number => is_number(text),
        Sort::Bool => matches!(text, b"true" | b"false"),
        Sort::Nested => {
            Sort::of(text) == Some(Sort::Nested)
                && memchr::memchr2(b'\r', b'\n', text).is_none()
                && serde_json::from_slice::<IgnoredAny>(text).is_ok()
        }
    };
    if stands_bare { out.extend_from_slice(text) } else { write_string(text, out) }
}
