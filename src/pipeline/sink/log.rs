//! The log: one record each time a rule really changes something.

use std::ops::Range;

use arrow_schema::{DataType, Field};

use crate::compiler::plan::Plan;
use crate::engine::pollute::{Diff, Entry, Piece};
use crate::error::Fault;
use crate::io::format::arrow::{RecordSink, Value};
use crate::io::format::formula::write_guarded_cell;
use crate::io::format::{self, ByteSink, Kind, LineSink, Outlet, Target, write_line};

pub const HEADER: [&str; 8] = ["id", "row", "stream", "rule", "error", "column", "before", "after"];
/// The `rule` of a skipped row's record. No step can have this name, and as it is no user's text it needs no guard.
pub const SKIPPED: &str = "--on-bad-row";
/// The last field, where an id tells a tuple only within its key.
const KEY: &str = "key";

pub struct Log {
    kind: Kind,
    has_key: bool,
    /// These two concern Parquet and Arrow.
    id_type: DataType,
    threads: usize,
    /// For each action, the part of its records between `row` and `before`, which never varies.
    middles: Vec<Range<usize>>,
    /// Holds the middles, and room after them for copies of a fixed width.
    text: Vec<u8>,
    /// Whether a cell that is bare in the output may need quotes here.
    pub may_need_quotes: bool,
    pub longest_middle: usize,
}

fn write_json(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("writing to memory cannot fail");
}

impl Log {
    pub fn new(plan: &Plan, kind: Kind, may_need_quotes: bool, threads: usize) -> Self {
        let mut text = Vec::new();
        let middle = |action| {
            let (start, middle) = (text.len(), &mut text);
            for (name, label) in HEADER[2..].iter().zip(plan.labels(action).unwrap_or_default()) {
                if !kind.is_lines() {
                    Value::Bytes(label.as_bytes()).put(middle);
                } else if kind == Kind::Jsonl {
                    middle.extend(format!(",\"{name}\":").bytes());
                    write_json(label.as_bytes(), middle);
                } else {
                    middle.push(b',');
                    if label == SKIPPED {
                        middle.extend(label.bytes())
                    } else {
                        write_guarded_cell(label.as_bytes(), middle)
                    }
                }
            }
            middle.extend(kind.is_lines().then_some(b','));
            start..middle.len()
        };
        let middles: Vec<_> = plan.actions.iter().map(middle).collect();
        let longest_middle = middles.iter().map(Range::len).max().unwrap_or(0);
        text.extend([0; 128]);
        let (id_type, has_key) = (Value::id_type(plan), plan.logs_keys);
        Self { kind, has_key, id_type, threads, middles, text, may_need_quotes, longest_middle }
    }

    pub fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        if let Some(producer) = outlet.producer() {
            return Ok(Box::new(crate::io::format::message::RecordSink(producer.clone())));
        }
        let names = HEADER.into_iter().chain(self.has_key.then_some(KEY));
        if !self.kind.is_lines() {
            let types = [self.id_type.clone(), DataType::Int64].into_iter().chain(std::iter::repeat(DataType::Utf8));
            let fields = names.zip(types).map(|(name, ty)| Field::new(name, ty, name == "row")).collect();
            return Ok(Box::new(RecordSink::new(outlet, fields, Target { kind: self.kind, threads: self.threads })?));
        }
        let mut header = Vec::new();
        if self.kind == Kind::Csv {
            write_line(names, &mut header);
        }
        Ok(Box::new(LineSink::plain(outlet, &header)?))
    }

    /// Appends a tuple's records under its output row, and after them that of the action that made it a copy.
    #[inline]
    pub fn write(&self, diff: &Diff, row: Option<u64>, copy: Option<u32>, out: &mut Vec<u8>) {
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        let entries = diff.entries.iter().chain(&copy);
        if self.kind == Kind::Jsonl {
            return entries.for_each(|entry| self.write_object(diff, row, entry, out));
        }
        if self.kind != Kind::Csv {
            return entries.for_each(|entry| self.write_values(diff, row, entry, out));
        }
        let start = out.len();
        match diff.id {
            Some(id) => write_guarded_cell(diff.get(id), out),
            None => out.extend_from_slice(itoa::Buffer::new().format(diff.position).as_bytes()),
        }
        out.push(b',');
        row.iter().for_each(|&row| out.extend_from_slice(itoa::Buffer::new().format(row).as_bytes()));
        let id_and_row = start..out.len();
        for (index, entry) in entries.enumerate() {
            if index > 0 {
                out.extend_from_within(id_and_row.clone());
            }
            format::copy::<48>(&self.text, self.middles[entry.action as usize].clone(), out);
            write_guarded_cell(diff.get(entry.before), out);
            out.push(b',');
            write_guarded_cell(diff.get(entry.after), out);
            if self.has_key {
                out.push(b',');
                write_guarded_cell(diff.get(diff.key), out);
            }
            out.push(b'\n');
        }
    }

    /// Whether the shortcut can write this log.
    pub fn is_csv(&self) -> bool {
        self.kind == Kind::Csv
    }

    /// Some bytes, and where among them an action's middle is.
    #[inline(always)]
    pub fn middle(&self, action: u32) -> (&[u8], Range<usize>) {
        (&self.text, self.middles[action as usize].clone())
    }

    #[inline(never)]
    fn write_values(&self, diff: &Diff, row: Option<u64>, entry: &Entry, out: &mut Vec<u8>) {
        Value::of_id(diff).put(out);
        row.map_or(Value::Null, |row| Value::Word(row as i64)).put(out);
        out.extend_from_slice(&self.text[self.middles[entry.action as usize].clone()]);
        Value::Bytes(diff.get(entry.before)).put(out);
        Value::Bytes(diff.get(entry.after)).put(out);
        if self.has_key {
            Value::Bytes(diff.get(diff.key)).put(out);
        }
    }

    #[inline(never)]
    fn write_object(&self, diff: &Diff, row: Option<u64>, entry: &Entry, out: &mut Vec<u8>) {
        let digits = &mut itoa::Buffer::new();
        out.extend_from_slice(b"{\"id\":");
        match diff.id {
            Some(id) => write_json(diff.get(id), out),
            None => out.extend_from_slice(diff.id_text(digits)),
        }
        out.extend_from_slice(b",\"row\":");
        out.extend_from_slice(row.map_or("null", |row| digits.format(row)).as_bytes());
        format::copy::<48>(&self.text, self.middles[entry.action as usize].clone(), out);
        out.extend_from_slice(b"\"before\":");
        write_json(diff.get(entry.before), out);
        out.extend_from_slice(b",\"after\":");
        write_json(diff.get(entry.after), out);
        if self.has_key {
            out.extend_from_slice(b",\"key\":");
            write_json(diff.get(diff.key), out);
        }
        out.extend_from_slice(b"}\n");
    }
}
