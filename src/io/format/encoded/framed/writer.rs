//! Writes each message under the schema that it came with.

use std::collections::HashMap;
use std::sync::Arc;

use crate::compiler::plan::Plan;
use crate::data::table::Content;
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::encoded::patch::Patcher;
use crate::io::format::encoded::rows::{Rows, Schema};
use crate::io::format::encoded::types::Slot;
use crate::io::format::{ByteSink, Chunk, Outlet, Outline, Portion, Writer};

pub struct MessageWriter {
    patcher: Patcher,
    /// For the messages that are JSON.
    lines: Box<dyn Writer>,
    names: Arc<[String]>,
    /// By the name of such a message's schema, and a column.
    slots: HashMap<(Arc<str>, usize), Vec<Slot>>,
}

impl MessageWriter {
    pub fn new(plan: &Plan, lines: Box<dyn Writer>) -> Self {
        let names = plan.columns.iter().map(|column| column.name.clone()).collect();
        Self { patcher: Patcher::new(plan), lines, names, slots: HashMap::new() }
    }

    fn json(&mut self, (rows, row): (&Rows, usize), schema: &Schema, diff: &mut Diff, out: &mut Vec<u8>) {
        let types = schema.codec.types();
        for cell in &diff.cells {
            let slots = self.slots.entry((schema.name.clone(), cell.column));
            let slots = slots.or_insert_with(|| types.slots(&self.names[cell.column]));
            let content = match cell.shape {
                _ if cell.renamed.is_some() => Content::Renamed,
                Shape::Absent => Content::Absent,
                Shape::Null => Content::Null,
                _ => Content::Value(diff.get(cell.text)),
            };
            if !slots.is_empty() && !slots.iter().any(|slot| types.holds(*slot, content)) {
                self.patcher.refuse((rows, row), diff, cell);
            }
        }
        let message = rows.record(row);
        let (header, old) = message.split_at(message.len() - rows.line(row).len());
        out.extend_from_slice(header);
        let start = out.len();
        self.lines.row(&*rows.lines, row, diff, out);
        out.pop();
        // The line has a tab for each line break.
        let blanks = old.iter().filter(|byte| b"\t\r\n".contains(byte));
        out[start..].iter_mut().filter(|byte| **byte == b'\t').zip(blanks).for_each(|(tab, blank)| *tab = *blank);
    }
}

impl Writer for MessageWriter {
    fn fork(&self) -> Box<dyn Writer> {
        let (patcher, names) = (self.patcher.clone(), self.names.clone());
        Box::new(Self { patcher, lines: self.lines.fork(), names, slots: HashMap::new() })
    }

    fn sink(&self, _: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        unreachable!("such messages go only to a topic")
    }

    fn outline(&self) -> Outline {
        Outline::Checked
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let rows: &Rows = chunk.expect();
        match rows.schema(row).filter(|_| !diff.entries.is_empty()) {
            None => out.extend_from_slice(rows.record(row)),
            Some(schema) if schema.codec.types().is_json => self.json((rows, row), schema, diff, out),
            Some(Schema { codec, .. }) => {
                self.patcher.change_cells((rows, row), diff, |leaf, old, new, out| codec.encode(leaf, old, new, out));
                self.patcher.write((rows, row), out);
            }
        }
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.patcher.fault.take().map_or_else(|| self.lines.seal(chunk, portion), Err)
    }
}
