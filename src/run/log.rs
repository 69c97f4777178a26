//! The log: one record each time a rule really changes something.

use crate::engine::{Account, Entry, Piece};
use crate::fault::Fault;
use crate::io::csv::{write_cell, write_line};
use crate::io::{Kind, LineSink, Outlet, Sink};
use crate::plan::Plan;

pub const HEADER: [&str; 8] = ["id", "row", "stream", "rule", "error", "column", "before", "after"];

pub struct Log {
    kind: Kind,
    /// For each action, the part of its records between `row` and `before`, which never varies.
    middles: Vec<Vec<u8>>,
}

fn write_json(text: &[u8], out: &mut Vec<u8>) {
    serde_json::to_writer(out, &String::from_utf8_lossy(text)).expect("writing to memory cannot fail");
}

impl Log {
    pub fn new(plan: &Plan, kind: Kind) -> Result<Self, Fault> {
        if !kind.is_lines() {
            return Err(Fault::new(format!("{kind} cannot be written yet")));
        }
        let middle = |action| {
            let mut middle = Vec::new();
            for (name, label) in HEADER[2..].iter().zip(plan.labels(action).unwrap_or_default()) {
                if kind == Kind::Jsonl {
                    middle.extend(format!(",\"{name}\":").bytes());
                    write_json(label.as_bytes(), &mut middle);
                } else {
                    middle.push(b',');
                    write_cell(label.as_bytes(), false, b',', &mut middle);
                }
            }
            middle.push(b',');
            middle
        };
        Ok(Self { kind, middles: plan.actions.iter().map(middle).collect() })
    }

    pub fn sink(&self, outlet: Outlet) -> Result<Box<dyn Sink>, Fault> {
        let mut header = Vec::new();
        if self.kind == Kind::Csv {
            write_line(HEADER, &mut header);
        }
        Ok(Box::new(LineSink::plain(outlet, &header)?))
    }

    /// Appends a tuple's records under its output row, and after them that of the action that made it a copy.
    #[inline]
    pub fn write(&self, account: &Account, row: Option<u64>, copy: Option<u32>, out: &mut Vec<u8>) {
        let copy = copy.map(|action| Entry { action, before: Piece::default(), after: Piece::default() });
        let entries = account.entries.iter().chain(&copy);
        if self.kind == Kind::Jsonl {
            return entries.for_each(|entry| self.write_object(account, row, entry, out));
        }
        let start = out.len();
        match account.id {
            Some(id) => write_cell(account.get(id), false, b',', out),
            None => out.extend_from_slice(itoa::Buffer::new().format(account.position).as_bytes()),
        }
        out.push(b',');
        row.iter().for_each(|&row| out.extend_from_slice(itoa::Buffer::new().format(row).as_bytes()));
        let id_and_row = start..out.len();
        for (index, entry) in entries.enumerate() {
            if index > 0 {
                out.extend_from_within(id_and_row.clone());
            }
            out.extend_from_slice(&self.middles[entry.action as usize]);
            write_cell(account.get(entry.before), false, b',', out);
            out.push(b',');
            write_cell(account.get(entry.after), false, b',', out);
            out.push(b'\n');
        }
    }

    #[inline(never)]
    fn write_object(&self, account: &Account, row: Option<u64>, entry: &Entry, out: &mut Vec<u8>) {
        let digits = &mut itoa::Buffer::new();
        out.extend_from_slice(b"{\"id\":");
        match account.id {
            Some(id) => write_json(account.get(id), out),
            None => out.extend_from_slice(account.id_text(digits)),
        }
        out.extend_from_slice(b",\"row\":");
        out.extend_from_slice(row.map_or("null", |row| digits.format(row)).as_bytes());
        out.extend_from_slice(&self.middles[entry.action as usize]);
        out.extend_from_slice(b"\"before\":");
        write_json(account.get(entry.before), out);
        out.extend_from_slice(b",\"after\":");
        write_json(account.get(entry.after), out);
        out.extend_from_slice(b"}\n");
    }
}
