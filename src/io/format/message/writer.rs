//! Rows and log records as messages.
//!
//! A row leaves its format's writer as an envelope, a length and the line. In that form it is held, copied, sorted and
//! saved like any other row, and no one has to find its end again.

use std::sync::Arc;

use super::{RawMessage, parts};
use crate::compiler::check::column_of_flag;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Location, MessagePart};
use crate::engine::pollute::{Diff, Touched};
use crate::error::Fault;
use crate::io::format::{ByteSink, Chunk, Envelope, Kind, MessageSink, Outlet, Portion, Stamper, Writer, split_ending};

/// In a length: the value is no row, and is sent as it is.
const VERBATIM: u32 = 1 << 31;
/// In a length: a rule has changed the timestamp, and the clean one comes before the value.
const RESTAMPED: u32 = 1 << 30;
const TOMBSTONE: u32 = u32::MAX;

pub struct Packer {
    lines: Box<dyn Writer>,
    sink: RowSink,
    key: Option<(usize, Column)>,
    /// For each column, the part of a message that it is.
    parts: Arc<[Option<MessagePart>]>,
    cell: Vec<u8>,
    fault: Option<Fault>,
}

impl Packer {
    /// `lines` writes the format `kind`, and `key` names the column whose clean cell keys a row from a file.
    pub fn new(
        (lines, kind): (Box<dyn Writer>, Kind),
        producer: &Arc<dyn MessageSink>,
        plan: &Plan,
        key: Option<&str>,
        stamper: Option<Stamper>,
    ) -> Result<Self, Fault> {
        let key = key.map(|name| column_of_flag("--key", name, &plan.columns)).transpose()?;
        let sink = RowSink { producer: producer.clone(), kind, stamper, value: Vec::new() };
        let part = |column: &Column| MessagePart::named(&column.name).filter(|_| column.location == Location::Message);
        let (key, parts) =
            (key.map(|index| (index, plan.columns[index].clone())), plan.columns.iter().map(part).collect());
        Ok(Self { lines, sink, key, parts, cell: Vec::new(), fault: None })
    }

    /// Writes an envelope whose `cells` have changed, and gives its clean timestamp if that is one of them.
    fn write_changed(
        &self,
        clean: &[u8],
        cells: &[Touched],
        diff: &Diff,
        out: &mut Vec<u8>,
    ) -> Result<Option<i64>, String> {
        let envelope = Envelope::read(clean).expect("the reader wrote these bytes");
        let changes: Vec<_> =
            cells.iter().filter_map(|cell| Some((self.parts[cell.column].as_ref()?, *cell))).collect();
        parts::write_changed(&envelope, &changes, diff, out)?;
        Ok(envelope.timestamp.filter(|_| changes.iter().any(|(part, _)| **part == MessagePart::Timestamp)))
    }
}

impl Writer for Packer {
    fn fork(&self) -> Box<dyn Writer> {
        let (lines, sink, key, parts) = (self.lines.fork(), self.sink.clone(), self.key.clone(), self.parts.clone());
        Box::new(Self { lines, sink, key, parts, cell: Vec::new(), fault: None })
    }

    fn sink(&self, _: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        Ok(Box::new(self.sink.clone()))
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        // Their columns are the last, and the format's writer must not see them.
        let around = diff.cells.split_off(diff.cells.partition_point(|cell| self.parts[cell.column].is_none()));
        let mut clean_timestamp = None;
        match (chunk.envelopes().and_then(|envelopes| envelopes.get(row)), &self.key) {
            (Some(envelope), _) if !around.is_empty() => match self.write_changed(envelope, &around, diff, out) {
                Ok(timestamp) => clean_timestamp = timestamp,
                Err(problem) => {
                    let fault = Fault::new(format!("{}: {problem}", chunk.place(row)));
                    self.fault.get_or_insert(fault.help("the earliest that Kafka carries is 1970-01-01T00:00:00.001Z"));
                    out.extend_from_slice(envelope);
                }
            },
            (Some(envelope), _) => out.extend_from_slice(envelope),
            (None, None) => Envelope::default().write(out),
            (None, Some((index, column))) => {
                self.cell.clear();
                chunk.cell(row, *index, &mut self.cell);
                let key = Some(&self.cell[..]).filter(|cell| !chunk.is_null(row, *index, column, cell));
                Envelope { key, ..Envelope::default() }.write(out);
            }
        }
        if let Some(RawMessage { value, .. }) = chunk.downcast() {
            let length = value.as_ref().map_or(TOMBSTONE, |value| VERBATIM | value.len() as u32);
            return out.extend(length.to_le_bytes().iter().chain(value.iter().flatten()));
        }
        let head = out.len();
        out.extend([0; 4]);
        clean_timestamp.iter().for_each(|timestamp| out.extend(timestamp.to_le_bytes()));
        let start = out.len();
        self.lines.row(chunk, row, diff, out);
        diff.cells.extend(around);
        let length = if self.sink.kind.is_lines() { split_ending(&out[start..]).0.len() } else { out.len() - start };
        out.truncate(start + length);
        let length = length as u32 | clean_timestamp.map_or(0, |_| RESTAMPED);
        out[head..head + 4].copy_from_slice(&length.to_le_bytes());
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or_else(|| self.lines.seal(chunk, portion), Err)
    }
}

#[derive(Clone)]
struct RowSink {
    producer: Arc<dyn MessageSink>,
    kind: Kind,
    stamper: Option<Stamper>,
    value: Vec<u8>,
}

/// The first envelope, its length as written, and the bytes after that.
fn unpack(bytes: &[u8]) -> Option<(Envelope<'_>, u32, &[u8])> {
    let (envelope, rest) = postcard::take_from_bytes(bytes).ok()?;
    let (length, rest) = rest.split_first_chunk()?;
    let length = u32::from_le_bytes(*length);
    if length & (VERBATIM | RESTAMPED) != RESTAMPED {
        return Some((envelope, length, rest));
    }
    let (clean, rest) = rest.split_first_chunk()?;
    Some((Envelope { clean_timestamp: Some(i64::from_le_bytes(*clean)), ..envelope }, length & !RESTAMPED, rest))
}

impl ByteSink for RowSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let mut bytes = &portion.bytes[..];
        while !bytes.is_empty() {
            let (envelope, length, rest) = unpack(bytes).expect("the packer wrote these bytes");
            let (mut value, rest) = rest.split_at(if length == TOMBSTONE { 0 } else { (length & !VERBATIM) as usize });
            let is_reframed = !envelope.blanks.is_empty() || !envelope.ending.is_empty() || self.stamper.is_some();
            if is_reframed && length & VERBATIM == 0 {
                value.clone_into(&mut self.value);
                let tabs = self.value.iter_mut().filter(|byte| **byte == b'\t' && self.kind == Kind::Jsonl);
                tabs.zip(envelope.blanks).for_each(|(tab, &blank)| *tab = blank);
                self.stamper.iter().for_each(|stamper| stamper.stamp(&mut self.value, 0));
                self.value.extend_from_slice(envelope.ending);
                value = &self.value;
            }
            self.producer.send(&envelope, (length != TOMBSTONE).then_some(value))?;
            bytes = rest;
        }
        self.producer.check()
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.producer.settle()
    }
}

/// Makes a message of each line of a log in JSON Lines.
pub struct RecordSink(pub Arc<dyn MessageSink>);

impl ByteSink for RecordSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &portion.bytes) {
            self.0.send(&Envelope::default(), Some(&portion.bytes[std::mem::replace(&mut start, end + 1)..end]))?;
        }
        self.0.check()
    }

    fn settle(&mut self) -> Result<(), Fault> {
        self.0.settle()
    }
}
