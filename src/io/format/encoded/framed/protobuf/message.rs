//! Protobuf's binary encoding.

use std::ops::Range;

use super::schema::{Field, Presence, Protobuf, Value};
use crate::io::format::binary::wire::{Coding, Cursor, Damage, Stored, put_counted, put_varint};
use crate::io::format::encoded::codec::{Codec, Leaf, Length, View};
use crate::io::format::encoded::scalar::{New, Scalar};
use crate::io::format::encoded::types::{DEEPEST, Types};
use crate::io::format::hex;

const COUNTED_WIRE: u64 = 2;
const NANOS: i128 = 1_000_000_000;
const SIGNED: Coding = Coding::Varint { is_signed: true };

fn wire_type(coding: Coding) -> u64 {
    match coding {
        Coding::Byte | Coding::Zigzag | Coding::Varint { .. } => 0,
        Coding::Fixed64 { .. } | Coding::Double => 1,
        Coding::Counted { .. } | Coding::Fixed(_) => COUNTED_WIRE,
        Coding::Fixed32 { .. } | Coding::Float => 5,
    }
}

/// What a field is if it is left out.
fn zero(coding: Coding) -> Stored<'static> {
    coding.read(&mut Cursor { bytes: &[0; 8], at: 0 }).expect("no value is longer")
}

/// Leaves out a zero unless it `must_show`, as other writers do.
fn put_field(number: u64, (coding, value): (Coding, &Stored<'_>), must_show: bool, out: &mut Vec<u8>) {
    if must_show || *value != zero(coding) {
        put_varint(number << 3 | wire_type(coding), out);
        coding.write(value, out);
    }
}

impl Codec for Protobuf {
    fn types(&self) -> &Types {
        &self.types
    }

    fn show(&self, from: &mut Cursor<'_>, hidden: &[bool], view: &mut View) -> Result<(), Damage> {
        let all = std::mem::replace(&mut from.at, from.bytes.len())..from.bytes.len();
        let mut walk = Walk { codec: self, bytes: from.bytes, view };
        let entries = walk.entries(all.clone())?;
        walk.message(self.root, (entries, all.start), hidden, 0)
    }

    /// A leaf's id is twice the index of its field, and one more if it is packed, and so has no tag.
    fn encode(&self, leaf: &Leaf, _: &[u8], new: Option<New<'_>>, out: &mut Vec<u8>) -> Option<()> {
        let (Field { number, value, presence, .. }, mut inner) = (&self.fields[leaf.id / 2], Vec::new());
        let Some(new) = new else { return matches!(presence, Presence::Optional | Presence::OneOf(_)).then_some(()) };
        match value {
            Value::Plain(scalar, coding) if leaf.id % 2 == 1 => {
                return scalar.store(new).map(|value| coding.write(&value, out));
            }
            Value::Plain(scalar, coding) => {
                put_field(*number, (*coding, &scalar.store(new)?), *presence != Presence::Implicit, out);
                return Some(());
            }
            Value::Wrapped(scalar, coding) => put_field(1, (*coding, &scalar.store(new)?), false, &mut inner),
            Value::Timestamp(scalar) => {
                let Stored::Int(nanos) = scalar.store(new)? else { return None };
                put_field(1, (SIGNED, &Stored::Int(nanos.div_euclid(NANOS))), false, &mut inner);
                put_field(2, (SIGNED, &Stored::Int(nanos.rem_euclid(NANOS))), false, &mut inner);
            }
            Value::Message(_) | Value::Unknown => return None,
        }
        put_varint(number << 3 | COUNTED_WIRE, out);
        put_counted(&inner, false, out);
        Some(())
    }
}

/// A field on the wire: its tag from `start`, any length from `after_tag`, and its value.
#[derive(Clone)]
struct Entry {
    number: u64,
    wire_type: u64,
    start: usize,
    after_tag: usize,
    value: Range<usize>,
}

struct Walk<'a> {
    codec: &'a Protobuf,
    bytes: &'a [u8],
    view: &'a mut View,
}

const WRONG_TYPE: Damage = Damage::Borrowed("it has a field that is stored as another type");

/// Those with this number, among some that are sorted.
fn numbered(entries: &[Entry], number: u64) -> &[Entry] {
    let from_there = &entries[entries.partition_point(|entry| entry.number < number)..];
    &from_there[..from_there.iter().take_while(|entry| entry.number == number).count()]
}

impl<'a> Walk<'a> {
    /// Those of a message, by their numbers.
    fn entries(&self, bytes: Range<usize>) -> Result<Vec<Entry>, Damage> {
        let mut entries = Vec::with_capacity((bytes.len() / 2).min(24));
        let mut from = Cursor { bytes: &self.bytes[..bytes.end], at: bytes.start };
        while from.at < bytes.end {
            let (start, tag) = (from.at, from.varint()?);
            let after_tag = from.at;
            let size = match tag & 7 {
                _ if tag < 8 => return Err("it has a field with the number 0".into()),
                0 => from.varint().map(|_| from.at - after_tag)?,
                1 => from.take(8)?.len(),
                COUNTED_WIRE => from.counted(false)?.len(),
                5 => from.take(4)?.len(),
                3 | 4 => return Err("it has a group, which pol does not read".into()),
                _ => return Err("it has a field of no known wire type".into()),
            };
            entries.push(Entry {
                number: tag >> 3,
                wire_type: tag & 7,
                start,
                after_tag,
                value: from.at - size..from.at,
            });
        }
        entries.sort_by_key(|entry| entry.number);
        Ok(entries)
    }

    /// Those of a message that may have come in several parts.
    fn merged(&self, parts: &[Entry]) -> Result<Vec<Entry>, Damage> {
        let entries = |part: &Entry| {
            if part.wire_type == COUNTED_WIRE { self.entries(part.value.clone()) } else { Err(WRONG_TYPE) }
        };
        if let [only] = parts {
            return entries(only);
        }
        let mut all = parts.iter().map(entries).collect::<Result<Vec<_>, _>>()?.concat();
        all.sort_by_key(|entry| entry.number);
        Ok(all)
    }

    /// The last one counts.
    fn stored(&self, entries: &[Entry], coding: Coding) -> Result<Stored<'a>, Damage> {
        match entries.last() {
            None => Ok(zero(coding)),
            Some(entry) if entry.wire_type != wire_type(coding) => Err(WRONG_TYPE),
            Some(entry) => coding.read(&mut Cursor { bytes: self.bytes, at: entry.after_tag }),
        }
    }

    fn scalar(&mut self, scalar: &Scalar, value: &Stored<'_>) -> Result<(), Damage> {
        scalar.check(value).map(|()| scalar.show(value, &mut self.view.text))
    }

    fn note_lengths(&mut self, parts: &[Entry]) {
        let length =
            |part: &Entry| Length { bytes: part.after_tag..part.value.start, end: part.value.end, is_zigzag: false };
        self.view.lengths.extend(parts.iter().map(length));
    }

    /// A field that is added goes to `start`.
    fn message(
        &mut self,
        index: usize,
        (entries, start): (Vec<Entry>, usize),
        hidden: &[bool],
        depth: usize,
    ) -> Result<(), Damage> {
        if depth >= DEEPEST {
            return Err("it is nested deeper than the limit of 120 levels".into());
        }
        let (ids, mut known) = (self.codec.messages[index].clone(), 0);
        let fields = &self.codec.fields[ids.clone()];
        let last_start = |field: &Field| numbered(&entries, field.number).last().map(|entry| entry.start);
        self.view.text.push(b'{');
        for (id, field) in ids.zip(fields) {
            let (own, sizes) = (numbered(&entries, field.number), self.view.sizes());
            known += own.len();
            let is_hidden = hidden.get(field.node) == Some(&true);
            match (field.presence, &field.value) {
                (Presence::Required, _) if own.is_empty() => return Err("it lacks a required field".into()),
                // Only the member that is chosen has a cell, as a value in another would push it out.
                (Presence::OneOf(_), _) if own.is_empty() => continue,
                (Presence::OneOf(_), _)
                    if fields
                        .iter()
                        .any(|other| other.presence == field.presence && last_start(other) > last_start(field)) =>
                {
                    continue;
                }
                (Presence::Implicit | Presence::Optional, Value::Plain(scalar, coding)) if is_hidden => {
                    scalar.check(&self.stored(own, *coding)?)?;
                    continue;
                }
                _ => self.view.text.extend_from_slice(&field.key),
            }
            match (field.presence, &field.value) {
                (Presence::Repeated, _) => self.list(id, own, depth + 1)?,
                (Presence::Map, &Value::Message(entry)) => self.map(entry, own, depth + 1)?,
                _ => self.single(id, (own, start), depth)?,
            }
            self.view.text.push(b',');
            if is_hidden {
                self.view.truncate(sizes);
            }
        }
        if known < entries.len() {
            let by_number = entries.chunk_by(|one, next| one.number == next.number);
            for unknown in by_number.filter(|same| fields.iter().all(|field| field.number != same[0].number)) {
                self.view.text.extend(format!("\"#{}\":", unknown[0].number).bytes());
                self.raw(unknown);
                self.view.text.push(b',');
            }
        }
        self.view.close(b'}');
        Ok(())
    }

    /// Shows fields whose type is not known as their bytes.
    fn raw(&mut self, entries: &[Entry]) {
        self.view.text.push(b'"');
        entries.iter().for_each(|entry| hex::write(&self.bytes[entry.value.clone()], &mut self.view.text));
        self.view.text.push(b'"');
    }

    /// One value, from all its entries. If it has none, a new one goes to `start`.
    fn single(&mut self, id: usize, (own, start): (&[Entry], usize), depth: usize) -> Result<(), Damage> {
        let (field, at) = (&self.codec.fields[id], self.view.text.len());
        match &field.value {
            _ if own.is_empty() && field.presence != Presence::Implicit => self.view.text.extend_from_slice(b"null"),
            Value::Plain(scalar, coding) => self.scalar(scalar, &self.stored(own, *coding)?)?,
            Value::Wrapped(scalar, coding) => {
                self.scalar(scalar, &self.stored(numbered(&self.merged(own)?, 1), *coding)?)?
            }
            Value::Timestamp(scalar) => {
                let parts = self.merged(own)?;
                let part = |number| self.stored(numbered(&parts, number), SIGNED);
                let (Stored::Int(seconds), Stored::Int(nanos)) = (part(1)?, part(2)?) else { return Err(WRONG_TYPE) };
                self.scalar(scalar, &Stored::Int(seconds * NANOS + nanos))?;
            }
            &Value::Message(index) => {
                self.message(index, (self.merged(own)?, own[0].value.start), &[], depth + 1)?;
                self.note_lengths(own);
                return Ok(());
            }
            Value::Unknown => self.raw(own),
        }
        let places = own.iter().map(|entry| entry.start..entry.value.end).chain(own.is_empty().then_some(start..start));
        self.view.leaves.extend(places.map(|bytes| Leaf { at, id: 2 * id, bytes }));
        Ok(())
    }

    fn list(&mut self, id: usize, own: &[Entry], depth: usize) -> Result<(), Damage> {
        self.view.text.push(b'[');
        for entry in own.chunks(1) {
            match &self.codec.fields[id].value {
                Value::Plain(scalar, coding)
                    if entry[0].wire_type == COUNTED_WIRE && wire_type(*coding) != COUNTED_WIRE =>
                {
                    let mut from = Cursor { bytes: &self.bytes[..entry[0].value.end], at: entry[0].value.start };
                    while from.at < from.bytes.len() {
                        let (at, start) = (self.view.text.len(), from.at);
                        self.scalar(scalar, &coding.read(&mut from)?)?;
                        self.view.text.push(b',');
                        self.view.leaves.push(Leaf { at, id: 2 * id + 1, bytes: start..from.at });
                    }
                    self.note_lengths(entry);
                }
                _ => {
                    self.single(id, (entry, 0), depth)?;
                    self.view.text.push(b',');
                }
            }
        }
        self.view.close(b']');
        Ok(())
    }

    /// `entry` is the message of a key and its value.
    fn map(&mut self, entry: usize, own: &[Entry], depth: usize) -> Result<(), Damage> {
        let key_id = self.codec.messages[entry].start;
        let Value::Plain(scalar, coding) = &self.codec.fields[key_id].value else { return Err(WRONG_TYPE) };
        let quote = (!matches!(scalar, Scalar::Text | Scalar::Bytes | Scalar::Enum { .. })).then_some(b'"');
        self.view.text.push(b'{');
        for pair in own.chunks(1) {
            let parts = self.merged(pair)?;
            self.view.text.extend(quote);
            self.scalar(scalar, &self.stored(numbered(&parts, 1), *coding)?)?;
            self.view.text.extend(quote.into_iter().chain([b':']));
            self.single(key_id + 1, (numbered(&parts, 2), pair[0].value.start), depth)?;
            self.view.text.push(b',');
            self.note_lengths(pair);
        }
        self.view.close(b'}');
        Ok(())
    }
}
