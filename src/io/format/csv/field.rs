//! From a raw field to its content.

use std::ops::Range;

use super::scan::is_blank;

/// Where a raw field's content lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Content {
    /// Inside the quotes, where a quote is still doubled.
    pub inner: Range<usize>,
    /// With quotes, without padding.
    pub outer: Range<usize>,
    pub quoted: bool,
}

/// Removes a field's padding (spaces and tabs outside quotes) and its quotes.
#[inline(always)]
pub fn content(bytes: &[u8], field: Range<usize>) -> Content {
    // Tab, space and quote all sort below the digits, signs and letters.
    if field.is_empty() || (bytes[field.start] > b'"' && bytes[field.end - 1] > b'"') {
        return Content { inner: field.clone(), outer: field, quoted: false };
    }
    let Range { mut start, mut end } = field;
    while start < end && is_blank(bytes[start]) {
        start += 1;
    }
    while start < end && is_blank(bytes[end - 1]) {
        end -= 1;
    }
    let quoted = end - start >= 2 && bytes[start] == b'"' && bytes[end - 1] == b'"';
    Content { inner: start + usize::from(quoted)..end - usize::from(quoted), outer: start..end, quoted }
}

/// Appends the inside of a quoted field, with each `""` as `"`.
pub fn unescape(mut inner: &[u8], out: &mut Vec<u8>) {
    while let Some(quote) = memchr::memchr(b'"', inner) {
        out.extend_from_slice(&inner[..=quote]);
        inner = &inner[quote + 1..];
        inner = inner.strip_prefix(b"\"").unwrap_or(inner);
    }
    out.extend_from_slice(inner);
}

/// A copy of the field's text.
pub(super) fn cell(bytes: &[u8], field: Range<usize>) -> Vec<u8> {
    let Content { inner, quoted, .. } = content(bytes, field);
    if !quoted {
        return bytes[inner].to_vec();
    }
    let mut cell = Vec::with_capacity(inner.len());
    unescape(&bytes[inner], &mut cell);
    cell
}
