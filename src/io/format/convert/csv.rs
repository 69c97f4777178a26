//! Any format as plain CSV.

use std::sync::Arc;

use super::each_cell;
use crate::compiler::plan::Plan;
use crate::data::encoding::Encoding;
use crate::data::table::Column;
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::csv::{DelimitedSink, Dialect, cut};
use crate::io::format::{
    ByteSink, Chunk, Ids, Outlet, Outline, Portion, SENT, SchemaChange, Stamper, Writer, changed_names, write_cell,
    write_line,
};

#[derive(Clone)]
pub struct ToCsv {
    columns: Arc<[Column]>,
    ids: Ids,
    is_stamped: bool,
    /// Whether a row has just one cell.
    is_alone: bool,
    lanes: Arc<[String]>,
    scratch: Vec<u8>,
    fault: Option<Fault>,
}

impl ToCsv {
    pub fn new(plan: &Plan, ids: Ids) -> Self {
        let (columns, lanes) = (plan.columns.as_slice().into(), plan.lanes.as_slice().into());
        let is_alone = plan.columns.iter().filter(|column| column.location.is_in_row()).count() == 1;
        Self { columns, ids, is_stamped: false, is_alone, lanes, scratch: Vec::new(), fault: None }
    }
}

impl Writer for ToCsv {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        self.sink_with(outlet, &[])
    }

    fn outline(&self) -> Outline {
        Outline::Delimited(b',')
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        let written = self.columns.iter().filter(|column| column.location.is_in_row());
        let names = changed_names(&Vec::from_iter(written.map(|column| column.name.clone())), changes)?;
        let (names, mut header) = (names.iter().map(String::as_str), Vec::new());
        let added = [&[SENT][..self.is_stamped.into()], self.ids.names()].concat();
        if !added.is_empty() || !self.columns.is_empty() {
            write_line(added.into_iter().chain(names), &mut header);
        }
        let dialect = Dialect { delimiter: b',', line_end: b"\n", encoding: Encoding::default() };
        Ok(Box::new(DelimitedSink::new(outlet, &header, &dialect)?))
    }

    fn stamper(&mut self) -> Option<Stamper> {
        self.is_stamped = true;
        Some(Stamper::Cell(b','))
    }

    fn line_end(&self) -> &'static [u8] {
        b"\n"
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        if self.ids != Ids::None {
            self.ids.write_cells(diff, &self.lanes, b',', out);
        }
        let (start, is_alone) = (out.len(), self.is_alone);
        let outcome = each_cell((chunk, row), diff, &self.columns, &mut self.scratch, |cell| {
            // Quotes tell an empty text from a null, and a row of one null from a blank line.
            write_cell(cell.text, cell.text.is_empty() && (cell.shape != Shape::Null || is_alone), b',', out);
            out.push(b',');
        });
        self.fault = self.fault.take().or(outcome.err());
        out.pop_if(|last| *last == b',');
        if diff.cut.is_some() && self.fault.is_none() && !self.columns.is_empty() {
            cut(diff, b',', out, start);
        }
        out.push(b'\n');
    }

    fn seal(&mut self, _: &dyn Chunk, _: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)
    }
}
