//! The cells of a message's key, timestamp and headers, and the envelope that changed ones make.

use crate::data::table::MessagePart;
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Piece, Shape, Touched};
use crate::io::format::{Envelope, hex};

/// What a message without a timestamp is sent with.
const NO_TIMESTAMP: i64 = -1;

/// The bytes of a key or a header: nothing if it is absent, and nothing inside that if it is null.
fn bytes_of<'a>(envelope: &Envelope<'a>, part: &MessagePart) -> Option<Option<&'a [u8]>> {
    match part {
        MessagePart::Key => envelope.key.map(Some),
        // Of several with one name, Kafka's clients give the last.
        MessagePart::Header(name) => envelope.headers.iter().rfind(|(key, _)| key == name).map(|&(_, value)| value),
        MessagePart::Timestamp => envelope.timestamp.map(|_| Some(&[][..])),
    }
}

pub fn is_there(envelope: &Envelope<'_>, part: &MessagePart) -> bool {
    bytes_of(envelope, part).is_some()
}

/// Appends a part's cell, and tells whether it is not null. Bytes that are not UTF-8 are spelled as in `0x00ff`.
pub fn write_cell(envelope: &Envelope<'_>, part: &MessagePart, out: &mut Vec<u8>) -> bool {
    let Some(bytes) = bytes_of(envelope, part).flatten() else { return false };
    match envelope.timestamp {
        Some(millis) if *part == MessagePart::Timestamp => out.extend(itoa::Buffer::new().format(millis).bytes()),
        _ if str::from_utf8(bytes).is_ok() => out.extend_from_slice(bytes),
        _ => {
            out.extend_from_slice(b"0x");
            hex::write(bytes, out);
        }
    }
    true
}

/// The bytes for a cell that takes the place of `clean`.
fn encoded(text: &[u8], clean: Option<&[u8]>) -> Vec<u8> {
    let (mut bytes, was_binary) = (Vec::new(), clean.is_some_and(|clean| str::from_utf8(clean).is_err()));
    let is_binary = was_binary && text.strip_prefix(b"0x").and_then(|digits| hex::read(digits, &mut bytes)).is_some();
    if is_binary { bytes } else { text.to_vec() }
}

/// Appends the envelope with its parts changed, or says why no message can have it.
pub fn write_changed(
    clean: &Envelope<'_>,
    changes: &[(&MessagePart, Touched)],
    diff: &Diff,
    out: &mut Vec<u8>,
) -> Result<(), String> {
    let value = |part: &MessagePart, shape: Shape, text: Piece| {
        let clean = bytes_of(clean, part).flatten();
        match shape {
            Shape::Clean => clean.map(<[u8]>::to_vec),
            Shape::Null | Shape::Absent => None,
            Shape::Value | Shape::Verbatim | Shape::Literal => Some(encoded(diff.get(text), clean)),
        }
    };
    let owned = |&(name, value): &(&str, Option<&[u8]>)| (name.to_owned(), value.map(<[u8]>::to_vec));
    let (mut key, mut timestamp) = (clean.key.map(<[u8]>::to_vec), clean.timestamp);
    // Each remembers the name that it came with, as another may be given the same.
    let mut headers: Vec<_> = clean.headers.iter().map(|header| (header.0, owned(header))).collect();
    for &(part, Touched { shape, text, renamed, .. }) in changes {
        match part {
            MessagePart::Key => key = value(part, shape, text),
            MessagePart::Timestamp => timestamp = Some(value(part, shape, text).map_or(Ok(NO_TIMESTAMP), millis)?),
            MessagePart::Header(name) => {
                let renamed = renamed.map(|(new, shape, text)| {
                    (String::from_utf8_lossy(diff.get(new)).into_owned(), value(part, shape, text))
                });
                let kept = (shape != Shape::Absent).then(|| (name.clone(), value(part, shape, text)));
                let place = headers.iter().rposition(|(old, _)| old == name);
                let place = place.map_or(headers.len()..headers.len(), |last| last..last + 1);
                headers.splice(place, renamed.into_iter().chain(kept).map(|header| ("", header)));
                // An earlier one of the name would take its place.
                headers.retain(|(old, _)| shape != Shape::Absent || old != name);
            }
        }
    }
    let headers = headers.iter().map(|(_, (name, value))| (name.as_str(), value.as_deref())).collect();
    Envelope { timestamp, key: key.as_deref(), headers, ..*clean }.write(out);
    Ok(())
}

/// The client takes 0 for the present, and brokers take nothing below it.
fn millis(text: Vec<u8>) -> Result<i64, String> {
    let text = String::from_utf8_lossy(&text);
    let millis = text.parse().ok().filter(|&millis| millis > 0);
    millis.ok_or_else(|| format!("a message cannot have the timestamp {}", quote(&text)))
}
