//! All files of a folder as one output of their own format, with the partitions as columns.

use std::ops::Range;
use std::sync::Arc;

use super::chunk::{FolderChunk, OfFile};
use super::file_map::FileMap;
use super::file_writers::{CurrentWriter, FileWriters};
use super::survey::Dataset;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Word};
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::bytes::InputHandle;
use crate::io::format::arrow::{Table, Union};
use crate::io::format::convert::write_typed;
use crate::io::format::json::{Sort, append_member, cut_finished, write_value};
use crate::io::format::{
    ByteSink, Chunk, Ids, LineSink, Outlet, Outline, Portion, SchemaChange, Stamper, Target, WordRange, Writer,
    end_line,
};

/// Each line stays as its file has it, and gets the partitions as its last keys.
pub struct JoinedLines(CurrentWriter);

impl JoinedLines {
    pub fn new(writers: &Arc<FileWriters>) -> Self {
        Self(CurrentWriter::new(writers))
    }
}

fn append_parts(map: &FileMap, columns: &[Column], diff: &Diff, (out, start): (&mut Vec<u8>, usize)) {
    for (index, clean) in map.parts.iter().filter(|(index, _)| map.in_file[*index].is_none()) {
        let (column, clean) = (&columns[*index], clean.as_deref().map(str::as_bytes));
        let mut member = |name: &[u8], shape: Shape, text: &[u8]| {
            append_member(out, start, name, |out| match (shape, clean) {
                (Shape::Clean, Some(clean)) if clean.is_empty() && column.ty.is_number() => out.extend(b"null"),
                (Shape::Clean, Some(clean)) if !column.is_null(clean) || clean.is_empty() => {
                    write_typed(column, clean, out)
                }
                (Shape::Value, _) => write_typed(column, text, out),
                (Shape::Verbatim, _) => write_value(text, Sort::for_column(column), out),
                (Shape::Literal, _) => out.extend_from_slice(text),
                _ => out.extend(b"null"),
            });
        };
        let Some(cell) = diff.cells.iter().find(|cell| cell.column == *index) else {
            member(column.name.as_bytes(), Shape::Clean, b"");
            continue;
        };
        cell.renamed.iter().for_each(|&(name, shape, text)| member(diff.get(name), shape, diff.get(text)));
        if cell.shape != Shape::Absent {
            member(column.name.as_bytes(), cell.shape, diff.get(cell.text));
        }
    }
}

impl Writer for JoinedLines {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self::new(&self.0.all))
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        Ok(Box::new(LineSink::plain(outlet, b"")?))
    }

    fn outline(&self) -> Outline {
        Outline::Objects { is_spliced: true }
    }

    fn stamper(&mut self) -> Option<Stamper> {
        Some(Stamper::Member)
    }

    fn line_end(&self) -> &'static [u8] {
        b"\n"
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let (OfFile { map, rows }, start) = (chunk.expect::<FolderChunk>().file(), out.len());
        let uncut = diff.cut.take();
        self.0.with(map.index, |writer| {
            map.with_own_cells(diff, |diff| writer.row(&**rows, row, diff, out));
            Ok(())
        });
        append_parts(map, &self.0.all.plan.columns, diff, (out, start));
        diff.cut = uncut;
        cut_finished(diff, (out, start), self.0.all.ids.names().len());
        end_line(out, b"\n");
    }

    fn seal(&mut self, _: &dyn Chunk, _: &mut Portion) -> Result<(), Fault> {
        self.0.take_fault()
    }
}

/// Each batch gets the fields of all files, and then goes the way of a single file's.
pub struct JoinedBatches {
    dataset: Arc<Dataset>,
    union: Arc<Union>,
    writer: Box<dyn Writer>,
    fault: Option<Fault>,
}

impl JoinedBatches {
    pub fn new(dataset: &Arc<Dataset>, plan: &Plan, ids: Ids, target: Target) -> Result<Self, Fault> {
        let (first, _) = dataset.open(dataset.first(), &InputHandle::default())?;
        let first = first.downcast::<Table>().expect("its layout has a schema");
        let schemas = dataset.layouts.iter().filter_map(|layout| layout.schema.as_ref());
        let union = Arc::new(Union::new(first, schemas, &plan.columns)?);
        Ok(Self { dataset: dataset.clone(), writer: union.writer(plan, ids, target), union, fault: None })
    }

    fn with(&mut self, chunk: &dyn Chunk, work: impl FnOnce(&mut dyn Writer, &dyn Chunk) -> Result<(), Fault>) {
        let Self { dataset, union, writer, fault } = self;
        let chunk: &FolderChunk = chunk.expect();
        let widen = || {
            let Some(OfFile { map, rows }) = &chunk.own else { return Ok((dataset.new_own_chunk)()) };
            let schema = dataset.layout_of[map.index].and_then(|layout| dataset.layouts[layout].schema.as_ref());
            union.widen(&**rows, schema.expect("the file is typed"), |column| map.part(column).flatten())
        };
        let widened = chunk.widened.get_or_init(widen).as_ref().map_err(Fault::clone);
        *fault = fault.take().or(widened.and_then(|rows| work(&mut **writer, &**rows)).err());
    }
}

impl Writer for JoinedBatches {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self {
            dataset: self.dataset.clone(),
            union: self.union.clone(),
            writer: self.writer.fork(),
            fault: None,
        })
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        self.writer.sink(outlet)
    }

    fn outline(&self) -> Outline {
        self.writer.outline()
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        self.writer.sink_with(outlet, changes)
    }

    fn keeps_arrays(&self) -> bool {
        self.writer.keeps_arrays()
    }

    fn takes_words(&self, column: usize) -> Option<WordRange> {
        self.writer.takes_words(column)
    }

    fn rows(&mut self, chunk: &dyn Chunk, rows: Range<u32>, position: Word, lane: u32, out: &mut Vec<u8>) {
        self.with(chunk, |writer, chunk| {
            writer.rows(chunk, rows, position, lane, out);
            Ok(())
        });
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.with(chunk, |writer, chunk| {
            writer.row(chunk, row, diff, out);
            Ok(())
        });
    }

    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        self.with(chunk, |writer, chunk| {
            writer.pack(chunk, row, diff, out);
            Ok(())
        });
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)?;
        self.with(chunk, |writer, chunk| writer.seal(chunk, portion));
        self.fault.take().map_or(Ok(()), Err)
    }
}
