//! Any format as JSON Lines.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Cell, each_cell};
use crate::compiler::plan::Plan;
use crate::data::table::{Column, LONG_MINUS, Type};
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::json::{Sort, cut, is_number, write_string, write_value};
use crate::io::format::{ByteSink, Chunk, Ids, LineSink, Outlet, Outline, Portion, Stamper, Writer};

#[derive(Clone)]
pub struct ToJsonl {
    columns: Arc<[Column]>,
    /// For each column, its `"name":`.
    keys: Arc<[Vec<u8>]>,
    ids: Ids,
    id_column: Option<usize>,
    lanes: Arc<[String]>,
    scratch: Vec<u8>,
    fault: Option<Fault>,
}

impl ToJsonl {
    pub fn new(plan: &Plan, ids: Ids) -> Self {
        // Several columns may be unnamed, and no two keys may be the same.
        let mut taken = HashSet::new();
        let key = |(index, column): (usize, &Column)| {
            let (mut name, mut key) = (column.name.clone(), Vec::new());
            while !taken.insert(name.clone()) {
                name += &format!("_{}", index + 1);
            }
            write_string(name.as_bytes(), &mut key);
            key.push(b':');
            key
        };
        Self {
            columns: plan.columns.as_slice().into(),
            keys: plan.columns.iter().enumerate().map(key).collect(),
            ids,
            id_column: plan.id,
            lanes: plan.lanes.as_slice().into(),
            scratch: Vec::new(),
            fault: None,
        }
    }

    /// Writes the ids as members, each with a comma after it.
    fn write_ids(&self, diff: &Diff, out: &mut Vec<u8>) {
        let digits = &mut itoa::Buffer::new();
        out.extend_from_slice(b"\"_id\":");
        match self.id_column {
            Some(column) => write_typed(&self.columns[column], diff.id_text(digits), out),
            None => out.extend_from_slice(diff.id_text(digits)),
        }
        if self.ids == Ids::IdAndStream {
            out.extend_from_slice(b",\"_stream\":");
            write_string(self.lanes[diff.lane as usize].as_bytes(), out);
        }
        out.push(b',');
    }
}

/// Writes a cell as a value of its column's type. One that does not fit, or that reads in two ways, is a string.
pub fn write_typed(column: &Column, text: &[u8], out: &mut Vec<u8>) {
    match column.ty {
        _ if column.doubt.is_some() => write_string(text, out),
        Type::Int | Type::Float if column.decimal_mark() == b'.' && is_number(text) => out.extend_from_slice(text),
        Type::Int | Type::Float if column.read_float(text).is_some() && (column.declared || !is_code(text)) => {
            write_number(text, column.decimal_mark(), out);
        }
        Type::Int | Type::Float => write_string(text, out),
        Type::Bool => match column.read_bool(text) {
            Some(0) => out.extend_from_slice(b"false"),
            Some(1) => out.extend_from_slice(b"true"),
            _ => write_string(text, out),
        },
        _ => write_value(text, Sort::for_column(column), out),
    }
}

/// As `00691` is, which would have made its column text had the sample held it.
fn is_code(text: &[u8]) -> bool {
    matches!(text, [b'0', _, _, ..]) && text.iter().all(u8::is_ascii_digit)
}

/// Respells a well-formed number digit by digit, so that none is lost on the way through a float.
fn write_number(text: &[u8], decimal_mark: u8, out: &mut Vec<u8>) {
    let (mantissa, exponent) = text.split_at(text.iter().position(|byte| b"eE".contains(byte)).unwrap_or(text.len()));
    let mut parts = mantissa.splitn(2, |&byte| byte == decimal_mark);
    let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    out.extend((whole.starts_with(b"-") || whole.starts_with(LONG_MINUS)).then_some(b'-'));
    let start = out.len();
    out.extend(whole.iter().filter(|byte| byte.is_ascii_digit()).skip_while(|&&digit| digit == b'0'));
    out.extend((out.len() == start).then_some(b'0'));
    out.extend((!fraction.is_empty()).then_some(&b'.').into_iter().chain(fraction).chain(exponent));
}

impl Writer for ToJsonl {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        Ok(Box::new(LineSink::plain(outlet, b"")?))
    }

    fn outline(&self) -> Outline {
        Outline::Objects { is_spliced: false }
    }

    fn stamper(&mut self) -> Option<Stamper> {
        Some(Stamper::Member)
    }

    fn line_end(&self) -> &'static [u8] {
        b"\n"
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let (start, has_new_names) = (out.len(), diff.cells.iter().any(|cell| cell.renamed.is_some()));
        out.push(b'{');
        let outcome = each_cell((chunk, row), diff, &self.columns, &mut self.scratch, |cell| {
            let Cell { index, column, text, shape } = cell;
            let value = |shape: Shape, text: &[u8], out: &mut Vec<u8>| {
                match shape {
                    Shape::Null | Shape::Absent => out.extend_from_slice(b"null"),
                    Shape::Literal => out.extend_from_slice(text),
                    _ if chunk.is_json(row, index) => write_value(text, Sort::Nested, out),
                    Shape::Verbatim => write_value(text, Sort::for_column(column), out),
                    Shape::Clean | Shape::Value => write_typed(column, text, out),
                }
                out.push(b',');
            };
            let touched = diff.cells.iter().take_while(|_| has_new_names).find(|cell| cell.column == index);
            if let Some((name, shape, text)) = touched.and_then(|cell| cell.renamed) {
                write_string(diff.get(name), out);
                out.push(b':');
                let is_null = shape == Shape::Clean && chunk.is_null(row, index, column, diff.get(text));
                value(if is_null { Shape::Null } else { shape }, diff.get(text), out);
            }
            if shape != Shape::Absent {
                out.extend_from_slice(&self.keys[index]);
                value(shape, text, out);
            }
        });
        self.fault = self.fault.take().or(outcome.err());
        out.pop_if(|last| *last == b',');
        out.push(b'}');
        if diff.cut.is_some() {
            cut(diff, out, start);
        }
        // The ids come last in time, as they are no part of the line that is cut.
        if self.ids != Ids::None {
            let end = out.len();
            self.write_ids(diff, out);
            let is_empty = out[start + 1] == b'}';
            out.pop_if(|_| is_empty);
            let added = out.len() - end;
            out[start + 1..].rotate_right(added);
        }
        out.push(b'\n');
    }

    fn seal(&mut self, _: &dyn Chunk, _: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)
    }
}
