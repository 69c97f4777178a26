//! Writes delimited text again: changed cells are spliced in, and all other bytes are copied through.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::decode::Rows;
use super::{DelimitedSink, Dialect, Head, Quoting, content, cut};
use crate::compiler::plan::Plan;
use crate::data::encoding::Encoding;
use crate::data::table::Column;
use crate::engine::pollute::{Diff, Shape, Touched};
use crate::error::Fault;
use crate::io::format::{self, ByteSink, Ids, Outlet, Outline, SENT, SchemaChange, Stamper, Writer, write_cell};

#[derive(Clone)]
pub struct Splicer {
    dialect: Dialect,
    head: Arc<Head>,
    is_stamped: bool,
    ids: Ids,
    lanes: Arc<[String]>,
    /// Whether an empty cell would take its field or its whole row with it.
    needs_quotes_when_empty: bool,
    quoted_columns: Arc<HashSet<String>>,
}

impl Splicer {
    pub fn new(head: &Head, plan: &Plan, ids: Ids) -> Self {
        let delimiter = head.dialect.delimiter;
        let needs_quotes_when_empty = head.names.len() == 1 || delimiter == b' ';
        let quoted = plan.columns.iter().zip(&head.quoting.values).filter(|(_, is_quoted)| **is_quoted);
        Self {
            dialect: head.dialect.clone(),
            head: Arc::new(head.clone()),
            is_stamped: false,
            ids,
            lanes: plan.lanes.as_slice().into(),
            needs_quotes_when_empty,
            quoted_columns: Arc::new(quoted.map(|(column, _)| column.name.clone()).collect()),
        }
    }

    /// All that stands above the rows, with the columns that are added.
    fn preamble(&self) -> Vec<u8> {
        let (head, delimiter) = (&self.head, self.dialect.delimiter);
        let added = [&[SENT][..self.is_stamped.into()], self.ids.names()].concat();
        let mut preamble = head.preamble.clone();
        let is_short = |header: &Range<usize>| {
            head.names[0].is_empty()
                && !head.preamble[header.clone()].starts_with(&[delimiter])
                && !head.preamble[header.clone()].starts_with(b"\"\"")
        };
        for line in head.header.iter().chain(&head.unit_lines).rev().filter(|_| !added.is_empty()) {
            let is_header = head.header.as_ref() == Some(line);
            let unnamed = (is_header && is_short(line)).then_some(&"");
            let mut prefix = Vec::new();
            for name in added.iter().chain(unnamed) {
                let name = if is_header { name.as_bytes() } else { b"" };
                write_cell(name, name.is_empty() && delimiter == b' ', delimiter, &mut prefix);
                prefix.push(delimiter);
            }
            preamble.splice(line.start..line.start, prefix);
        }
        preamble
    }

    #[inline]
    fn is_quoted(&self, cell: &Touched, was_quoted: bool) -> bool {
        let Quoting { values, nulls } = &self.head.quoting;
        match cell.shape {
            Shape::Null => values[cell.column] && *nulls,
            _ => values[cell.column] || was_quoted,
        }
    }
}

impl Writer for Splicer {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        Ok(Box::new(DelimitedSink::new(outlet, &self.preamble(), &self.dialect)?))
    }

    fn outline(&self) -> Outline {
        Outline::Delimited(self.dialect.delimiter)
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        Self { head: Arc::new(self.head.changed(changes)?), ..self.clone() }.sink(outlet)
    }

    fn stamper(&mut self) -> Option<Stamper> {
        self.is_stamped = true;
        Some(Stamper::Cell(self.dialect.delimiter))
    }

    fn line_end(&self) -> &'static [u8] {
        self.dialect.line_end
    }

    fn encoding(&self) -> Encoding {
        self.dialect.encoding
    }

    fn keeps_fillers(&self) -> bool {
        true
    }

    fn copies_through(&self) -> bool {
        self.ids == Ids::None
    }

    fn separates_by_commas(&self) -> bool {
        self.dialect.delimiter == b','
    }

    fn bare_null<'a>(&self, column: &'a Column) -> Option<&'a [u8]> {
        if self.quoted_columns.contains(&column.name) {
            return None;
        }
        let (null, mut written) = (column.null_text(), Vec::new());
        write_cell(null, null.is_empty() && self.needs_quotes_when_empty, self.dialect.delimiter, &mut written);
        let delimiter = self.dialect.delimiter;
        (written == null && !delimiter.is_ascii_digit() && column.number_marks().all(|mark| mark != delimiter))
            .then_some(null)
    }

    fn row(&mut self, rows: &dyn format::Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let Rows { chunk, .. } = rows.expect();
        if self.ids != Ids::None {
            self.ids.write_cells(diff, &self.lanes, self.dialect.delimiter, out);
        }
        let (bytes, line, start) = (chunk.text.padded(), chunk.text.row(row), out.len());
        let mut copied = line.start;
        for cell in &diff.cells {
            let padded = chunk.field(row, cell.column);
            let field = content(bytes, padded.clone());
            format::copy::<64>(bytes, copied..field.outer.start, out);
            let text = diff.get(cell.text);
            let quoted = self.is_quoted(cell, field.quoted) || (text.is_empty() && self.needs_quotes_when_empty);
            let at = out.len();
            write_cell(text, quoted, self.dialect.delimiter, out);
            copied = field.outer.end;
            // Most readers take a quote beside padding for part of the text, so a cell that gains quotes loses that.
            if field.outer != padded && !field.quoted && self.dialect.delimiter != b' ' && out.get(at) == Some(&b'"') {
                out.drain(at - (field.outer.start - padded.start)..at);
                copied = padded.end;
            }
        }
        if diff.cut.is_some() {
            out.extend_from_slice(&bytes[copied..line.end]);
            cut(diff, self.dialect.delimiter, out, start);
            copied = line.end;
        }
        format::copy::<64>(bytes, copied..chunk.text.row_end(row), out);
    }
}
