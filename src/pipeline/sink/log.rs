//! The log: one record each time a rule really changes something.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::DataType;

use super::portions::Portions;
use crate::compiler::plan::Plan;
use crate::engine::pollute::{Diff, Entry, Piece};
use crate::error::Fault;
use crate::io::format::arrow::Style;
use crate::io::format::cursor::{Counter, Cursor};
use crate::io::format::formula::write_guarded_cell;
use crate::io::format::records::{Labels, LogTable, Records, Side};
use crate::io::format::{self, ByteSink, Kind, LineSink, Outlet, Target, write_line};

pub const HEADER: [&str; 8] = ["id", "row", "stream", "rule", "error", "column", "before", "after"];
/// The `rule` of a skipped row's record. No step can have this name, and as it is no user's text it needs no guard.
pub const SKIPPED: &str = "--on-bad-row";
/// The last field, where an id tells a tuple only within its key.
const KEY: &str = "key";

pub struct Log {
    kind: Kind,
    has_key: bool,
    has_id: bool,
    labels: Arc<Labels>,
    /// For a file of Parquet or Arrow, with the threads that may encode it.
    table: Option<(LogTable, usize)>,
    /// For each action, the part of its records between `row` and `before`, which never varies.
    middles: Vec<Range<usize>>,
    /// Holds the middles, and room after them for copies of a fixed width.
    text: Vec<u8>,
    /// Whether a cell that is bare in the output may need quotes here.
    pub may_need_quotes: bool,
    pub longest_middle: usize,
}

fn names(has_key: bool) -> impl Iterator<Item = &'static str> {
    HEADER.into_iter().chain(has_key.then_some(KEY))
}

fn write_json(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("writing to memory cannot fail");
}

impl Log {
    pub fn new(plan: &Plan, outlet: &Outlet, may_need_quotes: bool, threads: usize) -> Self {
        let kind = outlet.producer().map(|_| Kind::Jsonl).or(outlet.kind()).unwrap_or(Kind::Csv);
        let mut text = Vec::new();
        let middle = |action| {
            let (start, middle) = (text.len(), &mut text);
            for (name, label) in HEADER[2..].iter().zip(plan.labels(action).unwrap_or_default()) {
                if kind == Kind::Jsonl {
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
            middle.push(b',');
            start..middle.len()
        };
        let middles: Vec<_> = plan.actions.iter().map(middle).collect();
        let longest_middle = middles.iter().map(Range::len).max().unwrap_or(0);
        text.extend([0; 128]);
        let (has_id, has_key) = (plan.id.is_some(), plan.logs_keys);
        let labels = Arc::new(Labels::new(plan, names(has_key).collect()));
        let is_file = !kind.is_lines() && outlet.collector.is_none();
        let table = is_file.then(|| (LogTable::new(labels.clone(), DataType::Utf8, 0), threads));
        Self { kind, has_key, has_id, labels, table, middles, text, may_need_quotes, longest_middle }
    }

    pub fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        if let Some(producer) = outlet.producer() {
            return Ok(Box::new(crate::io::format::message::RecordSink(producer.clone())));
        }
        if let Some(collector) = &outlet.collector {
            return Ok(collector.log_sink(&self.labels));
        }
        if let Some((LogTable { schema, .. }, threads)) = &self.table {
            let fields = Vec::from_iter(0..schema.fields().len());
            return Target { kind: self.kind, threads: *threads }.sink(outlet, schema, &fields, &Style::default());
        }
        let mut header = Vec::new();
        if self.kind == Kind::Csv {
            write_line(names(self.has_key), &mut header);
        }
        Ok(Box::new(LineSink::plain(outlet, &header)?))
    }

    /// Appends a tuple's records under its output row, and after them that of the action that made it a copy.
    #[inline]
    pub fn write(&self, diff: &Diff, row: Option<u64>, copy: Option<u32>, portions: &mut Portions) {
        if self.is_table() {
            return portions.data.records.add(diff, row, copy);
        }
        let out = &mut portions.log.bytes;
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        let entries = diff.entries.iter().chain(&copy);
        if self.kind == Kind::Jsonl {
            return entries.for_each(|entry| self.write_object(diff, row, entry, out));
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

    /// Appends, as CSV, the records from a stretch on. They must all be of numbers in rows of the output.
    pub fn write_numbers(&self, records: &Records, first_stretch: usize, sides: &mut [Side; 2], out: &mut Vec<u8>) {
        let first = records.start_of(first_stretch);
        self.labels.speller.spell(&records.all[first..], &records.text, sides);
        let (mut ids, mut rows, mut id, mut key) = (Counter::default(), Counter::default(), Vec::new(), Vec::new());
        for (stretch, places) in records.stretches_from(first_stretch) {
            id.clear();
            key.clear();
            write_guarded_cell(&records.text[stretch.id.range()], &mut id);
            if self.has_key {
                key.push(b',');
                write_guarded_cell(&records.text[stretch.key.range()], &mut key);
            }
            let spelled = |side: &Side| side.range(places.end - 1 - first).end - side.range(places.start - first).start;
            let each = 2 * Counter::MOST_DIGITS + self.longest_middle + id.len() + key.len() + 2;
            let mut cursor = Cursor::new(out, places.len() * each + spelled(&sides[0]) + spelled(&sides[1]));
            for (at, record) in (places.start - first..).zip(&records.all[places]) {
                if self.has_id {
                    cursor.copy::<16>(&id, 0..id.len());
                } else {
                    ids.write((stretch.position + i64::from(record.row)) as u64, &mut cursor);
                }
                cursor.push(b',');
                rows.write((stretch.row.unwrap_or_default() + i64::from(record.row)) as u64, &mut cursor);
                cursor.copy::<48>(&self.text, self.middles[record.action as usize].clone());
                cursor.copy::<16>(&sides[0].bytes, sides[0].range(at));
                cursor.push(b',');
                cursor.copy::<16>(&sides[1].bytes, sides[1].range(at));
                if self.has_key {
                    cursor.copy::<16>(&key, 0..key.len());
                }
                cursor.push(b'\n');
            }
            let end = cursor.end();
            out.truncate(end);
        }
    }

    /// Hands the records of a portion on, once the output has taken its numbers from them.
    pub fn seal(&self, Portions { data, log, .. }: &mut Portions) -> Result<(), Fault> {
        match &self.table {
            _ if !self.is_table() || data.records.all.is_empty() => {}
            Some((table, _)) => {
                log.batch = Some(
                    table.batch(&data.records).map_err(|cause| Fault::new(format!("cannot write the log: {cause}")))?,
                )
            }
            None => log.records = data.records.take(),
        }
        Ok(())
    }

    pub fn is_table(&self) -> bool {
        !self.kind.is_lines()
    }

    pub fn is_csv(&self) -> bool {
        self.kind == Kind::Csv
    }

    /// Some bytes, and where among them an action's middle is.
    #[inline(always)]
    pub fn middle(&self, action: u32) -> (&[u8], Range<usize>) {
        (&self.text, self.middles[action as usize].clone())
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
