//! Writes records again: changed values are spliced into their bytes, or into their lines of JSON.

use std::ops::Range;
use std::sync::Arc;

use super::codec::{Leaf, Length};
use super::rows::Rows;
use super::scalar::New;
use crate::compiler::plan::Plan;
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, Type};
use crate::data::text::{excerpt, quote};
use crate::engine::pollute::{Diff, Shape, Touched};
use crate::error::Fault;
use crate::io::format::binary::wire::put_count;
use crate::io::format::{self, ByteSink, Chunk, Outlet, Outline, Portion, Stamper, Writer, json};

#[derive(Clone)]
pub struct Patcher {
    columns: Arc<[Column]>,
    /// Bytes of the record, each with the bytes of `new` that take their place.
    edits: Vec<(Range<usize>, Range<usize>)>,
    new: Vec<u8>,
    pub fault: Option<Fault>,
}

impl Patcher {
    pub fn new(plan: &Plan) -> Self {
        Self { columns: plan.columns.as_slice().into(), edits: Vec::new(), new: Vec::new(), fault: None }
    }

    /// Notes the changed cells of a row. `encode` is like that of its codec.
    #[inline]
    pub fn change_cells(
        &mut self,
        (rows, row): (&Rows, usize),
        diff: &Diff,
        encode: impl Fn(&Leaf, &[u8], Option<New<'_>>, &mut Vec<u8>) -> Option<()>,
    ) {
        let (leaves, record) = (rows.leaves(row), rows.record(row));
        for cell in &diff.cells {
            let (at, column) = (json::span(&*rows.lines, row, cell.column), &self.columns[cell.column]);
            if at.is_empty() {
                continue;
            }
            let is_time = column.ty == Type::Time && cell.shape == Shape::Value;
            let time = is_time.then(|| (cell.value, column.zone().wall(cell.value)));
            let new = Some(New { text: diff.get(cell.text), time }).filter(|_| cell.shape != Shape::Null);
            let from_there = &leaves[leaves.partition_point(|leaf| leaf.at < at.start)..];
            let own = &from_there[..from_there.iter().take_while(|leaf| leaf.at == at.start).count()];
            let changed = own.split_last().filter(|_| cell.shape != Shape::Absent).and_then(|(leaf, others)| {
                others.iter().for_each(|overruled| self.edits.push((overruled.bytes.clone(), 0..0)));
                self.replace(leaf.bytes.clone(), |out| encode(leaf, &record[leaf.bytes.clone()], new, out))
            });
            if changed.is_none() {
                self.refuse((rows, row), diff, cell);
            }
        }
    }

    /// Notes that what `write` appends takes the place of some bytes.
    pub fn replace(&mut self, bytes: Range<usize>, write: impl FnOnce(&mut Vec<u8>) -> Option<()>) -> Option<()> {
        let start = self.new.len();
        write(&mut self.new)?;
        self.edits.push((bytes, start..self.new.len()));
        Some(())
    }

    /// Like [`Patcher::replace`] for the cell of a column, if the row has it. It overrules the diff.
    pub fn replace_cell(
        &mut self,
        (rows, row): (&Rows, usize),
        diff: &mut Diff,
        name: &str,
        write: impl FnOnce(&mut Vec<u8>) -> Option<()>,
    ) -> Option<()> {
        let column = self.columns.iter().position(|column| column.name == name)?;
        diff.cells.retain(|cell| cell.column != column);
        let at = json::span(&*rows.lines, row, column);
        match rows.leaves(row).iter().find(|leaf| !at.is_empty() && leaf.at == at.start) {
            Some(leaf) => self.replace(leaf.bytes.clone(), write),
            None => write(&mut Vec::new()),
        }
    }

    pub fn replaces(&self, bytes: &Range<usize>) -> bool {
        self.edits.iter().any(|(replaced, _)| replaced == bytes)
    }

    #[cold]
    pub fn refuse(&mut self, (rows, row): (&Rows, usize), diff: &Diff, cell: &Touched) {
        let (column, schema) = (&self.columns[cell.column], rows.schema(row).expect("the rules saw this row"));
        let (types, source) = (schema.codec.types(), column_source(&column.name));
        let ty = types.slots(&column.name).first().map(|slot| format!(" {}", quote(&types.nodes[slot.node].name)));
        let (content, way_out) = match cell.shape {
            Shape::Null | Shape::Absent => ("a null".to_owned(), "keep the rule from such rows with `when`".to_owned()),
            _ if column.ty.is_number() => {
                (quote(&excerpt(diff.get(cell.text))), format!("bound `{source}` with `clip` or `round`"))
            }
            _ => (quote(&excerpt(diff.get(cell.text))), "keep the rule from such rows with `when`".to_owned()),
        };
        let (place, name, ty) = (rows.place(row), quote(&column.name), ty.unwrap_or_default());
        let fault = Fault::new(format!("{place}: the{ty} field {name} of {} cannot hold {content}", schema.name));
        self.fault.get_or_insert(fault.help(format!("{way_out}, or write JSON with --to jsonl")));
    }

    /// Appends a record with all that was noted.
    #[inline]
    pub fn write(&mut self, (rows, row): (&Rows, usize), out: &mut Vec<u8>) {
        let (record, mut copied) = (rows.record(row), 0);
        if !self.edits.is_empty() {
            rows.lengths(row).iter().for_each(|length| self.correct(length));
            self.edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        }
        for (old, new) in self.edits.drain(..) {
            out.extend_from_slice(&record[copied..old.start]);
            out.extend_from_slice(&self.new[new]);
            copied = old.end;
        }
        out.extend_from_slice(&record[copied..]);
        self.new.clear();
    }

    /// New fields go to the start of their messages, so it is clear which lengths enclose them.
    fn correct(&mut self, &Length { ref bytes, end, is_zigzag }: &Length) {
        let within = self.edits.iter().filter(|(old, _)| old.start >= bytes.end && old.end <= end);
        let length = within.fold(end - bytes.end, |length, (old, new)| length + new.len() - old.len());
        if length != end - bytes.end {
            self.replace(bytes.clone(), |out| {
                put_count(length, is_zigzag, out);
                Some(())
            });
        }
    }
}

/// Has the JSON reader's own writer write the lines, which keeps their nesting.
pub struct AsJson {
    lines: Box<dyn Writer>,
    fault: Option<Fault>,
}

impl AsJson {
    pub fn boxed(lines: Box<dyn Writer>) -> Box<dyn Writer> {
        Box::new(Self { lines, fault: None })
    }
}

impl Writer for AsJson {
    fn fork(&self) -> Box<dyn Writer> {
        Self::boxed(self.lines.fork())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        self.lines.sink(outlet)
    }

    fn outline(&self) -> Outline {
        self.lines.outline()
    }

    fn line_end(&self) -> &'static [u8] {
        self.lines.line_end()
    }

    fn stamper(&mut self) -> Option<Stamper> {
        self.lines.stamper()
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let rows: &Rows = chunk.expect();
        if rows.schema(row).is_none() {
            let cause = rows.malformation(crate::engine::BadRow { row: row as u32, column: None });
            self.fault.get_or_insert(format::malformed(&rows.place(row), &cause));
        }
        self.lines.row(&*rows.lines, row, diff, out);
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or_else(|| self.lines.seal(chunk, portion), Err)
    }
}
