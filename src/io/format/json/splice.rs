//! Writes JSON Lines again: changed values are spliced in, and all other bytes are copied through.

use std::sync::Arc;

use super::array::{self, ArraySink, Frame};
use super::keys::Keys;
use super::rewrite::{Addition, Edits, Spacing};
use super::rows::Rows;
use super::sample::{MARK, Style};
use super::syntax::blanks;
use super::{Sort, write_string, write_value};
use crate::compiler::plan::Plan;
use crate::data::encoding::Encoding;
use crate::data::table::Column;
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::{self, ByteSink, Chunk, Ids, LineSink, Outlet, Outline, Portion, Stamper, Writer, cut_point};

#[derive(Clone)]
pub struct Splicer {
    style: Style,
    /// If the input is an array, and the output is to be one.
    frame: Option<Frame>,
    /// Whether the items of an array are to become lines.
    flattens: bool,
    ids: Ids,
    id_column: Option<usize>,
    lanes: Arc<[String]>,
    /// For each column, the sort of a value that takes the place of a null.
    sorts: Arc<[Sort]>,
    left_to_right: Vec<usize>,
    additions: Vec<Addition>,
    fault: Option<Fault>,
}

impl Splicer {
    pub fn new(style: Style, frame: Option<Frame>, keys: &Keys, plan: &Plan, ids: Ids) -> Self {
        Self {
            style,
            frame,
            flattens: false,
            ids,
            id_column: plan.id,
            lanes: plan.lanes.as_slice().into(),
            sorts: keys.sorts(&plan.columns).into(),
            left_to_right: Vec::new(),
            additions: Vec::new(),
            fault: None,
        }
    }

    /// Puts the ids first in the object that `out` has from `start` on. A bad row may have none to put them in.
    #[inline(never)]
    fn insert_ids(&self, rows: &Rows, row: usize, diff: &Diff, out: &mut Vec<u8>, start: usize) {
        let Some(inside) = out[start..].trim_ascii_start().strip_prefix(b"{") else { return };
        let members = inside.trim_ascii_start();
        let (at, end, is_empty) = (out.len() - members.len(), out.len(), members.starts_with(b"}"));
        let Spacing { colon, comma } = Spacing::of(rows.lines.padded(), rows.lines.row(row).start);
        out.extend(b"\"_id\"".iter().chain(colon));
        match self.id_column.map(|column| rows.token(row, column)) {
            Some([]) => out.extend_from_slice(b"null"),
            Some(token) => out.extend_from_slice(token),
            None => write_value(diff.id_text(&mut itoa::Buffer::new()), Sort::Number, out),
        }
        if self.ids == Ids::IdAndStream {
            out.extend(comma.iter().chain(b"\"_stream\"").chain(colon));
            write_string(self.lanes[diff.lane as usize].as_bytes(), out);
        }
        out.extend_from_slice(if is_empty { b"" } else { comma });
        let added = out.len() - end;
        out[at..].rotate_right(added);
    }
}

/// Carries out the diff's cut on the line from `start` on, which has no line end yet. No parser takes what is
/// left, so every cell counts as damaged.
pub fn cut(diff: &mut Diff, out: &mut Vec<u8>, start: usize) {
    let point = diff.cut.and_then(|(draw, _)| cut_point(out[start..].trim_ascii_end(), draw, true));
    point.iter().for_each(|(end, _)| out.truncate(start + end));
    diff.settle_cut(point.map(|(_, characters)| (characters, 0)));
}

/// Like [`cut`], for the item of an array, whose characters are counted as the file has them.
fn cut_item(diff: &mut Diff, out: &mut Vec<u8>, start: usize) {
    let start = start + array::split_gap(&out[start..]).0.len();
    let mut item = array::decode(&out.split_off(start));
    cut(diff, &mut item, 0);
    array::encode_item(&item, out);
}

impl Writer for Splicer {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        let Style { encoding, has_mark, line_end } = self.style;
        let mark = if has_mark { MARK } else { b"" };
        Ok(match &self.frame {
            Some(frame) => Box::new(ArraySink::new(outlet, mark, encoding, frame.clone())?),
            None => Box::new(LineSink::new(outlet, mark, encoding, line_end)?),
        })
    }

    fn outline(&self) -> Outline {
        Outline::Objects { is_spliced: true }
    }

    fn use_lines(&mut self) {
        self.flattens |= self.frame.take().is_some();
    }

    fn keeps_fillers(&self) -> bool {
        !self.flattens
    }

    fn stamper(&mut self) -> Option<Stamper> {
        Some(Stamper::Member)
    }

    fn line_end(&self) -> &'static [u8] {
        self.style.line_end
    }

    fn encoding(&self) -> Encoding {
        self.style.encoding
    }

    fn copies_through(&self) -> bool {
        self.ids == Ids::None && !self.flattens
    }

    fn bare_null<'a>(&self, column: &'a Column) -> Option<&'a [u8]> {
        column.number_marks().all(|mark| b"-e.".contains(&mark)).then_some(b"null")
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let rows: &Rows = chunk.expect();
        let (bytes, line, start) = (rows.lines.padded(), rows.lines.row(row), out.len());
        let (edits, cells) = (Edits { rows, row, diff, sorts: &self.sorts }, &diff.cells);
        let mut copied = line.start;
        if cells
            .iter()
            .all(|cell| cell.shape != Shape::Absent && cell.renamed.is_none() && rows.has_key(row, cell.column))
        {
            self.left_to_right.clear();
            self.left_to_right.extend(0..cells.len());
            self.left_to_right.sort_unstable_by_key(|&index| rows.span(row, cells[index].column).start);
            for cell in self.left_to_right.iter().map(|&index| &cells[index]) {
                let span = rows.span(row, cell.column);
                format::copy::<64>(bytes, copied..span.start, out);
                edits.write(cell.column, cell.shape, cell.text, out);
                copied = span.end;
            }
        } else {
            let object = blanks(bytes, line.start);
            out.extend_from_slice(&bytes[copied..object]);
            copied = edits.rewrite(object, &mut self.additions, out).unwrap_or_else(|fault| {
                self.fault.get_or_insert(fault);
                object
            });
        }
        format::copy::<64>(bytes, copied..line.end, out);
        if self.flattens {
            array::flatten(out, start);
        }
        match diff.cut {
            Some(_) if self.frame.is_some() => cut_item(diff, out, start),
            Some(_) => cut(diff, out, start),
            None => {}
        }
        if self.ids != Ids::None {
            self.insert_ids(rows, row, diff, out, start);
        }
        out.extend_from_slice(&bytes[line.end..rows.lines.row_end(row)]);
    }

    fn seal(&mut self, _: &dyn Chunk, _: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)
    }
}
