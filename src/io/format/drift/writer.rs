//! Has the format's own writer write a row, and then changes its fields.

use std::sync::Arc;

use super::row::{RowDrift, Rules, touch};
use super::sink::DriftSink;
use crate::compiler::plan::{Edit, Effect, Plan};
use crate::data::encoding::Encoding;
use crate::data::table::{Location, Type};
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Piece, Shape, Touched};
use crate::error::Fault;
use crate::io::format::json::{self, Sort, append_member, write_string, write_value};
use crate::io::format::{
    ByteSink, Chunk, Ids, Outlet, Outline, Portion, SchemaChange, Stamper, Writer, arrow, csv, split_ending, tagged,
    write_cell,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    File,
    /// Each row stands alone, without a header.
    Messages,
}

type Write = fn(&mut dyn Writer, &dyn Chunk, usize, &mut Diff, &mut Vec<u8>);

struct DriftWriter {
    inner: Box<dyn Writer>,
    rules: Arc<Rules>,
    ids: usize,
    is_tagged: bool,
    fault: Option<Fault>,
}

/// The writer itself, if it can do all that the plan asks.
pub fn with_drift(inner: Box<dyn Writer>, plan: &Plan, ids: Ids, framing: Framing) -> Result<Box<dyn Writer>, Fault> {
    let outline = inner.outline();
    let edits = |wanted: fn(Edit) -> bool| {
        let is_of_value = |column: usize| plan.columns[column].location != Location::Message;
        plan.has(|effect| matches!(effect, Effect::Edit { column, edit } if wanted(edit) && is_of_value(column)))
    };
    let is_objects = matches!(outline, Outline::Objects { .. });
    if !plan.drifts()
        || matches!(outline, Outline::Checked)
        || (is_objects && plan.added.is_empty() && !edits(|edit| matches!(edit, Edit::Retype(_))))
    {
        return Ok(inner);
    }
    if let Some(taken) = plan.added.iter().find(|field| ids.names().contains(&field.name.as_str())) {
        return Err(Fault::new(format!("`add` and --ids would both write {}", quote(&taken.name))).in_usage());
    }
    let is_item = |column: usize| plan.columns[column].location.within().is_some();
    let in_array = |effect| matches!(effect, Effect::Edit { column, edit } if edit != Edit::Value && is_item(column));
    let refusal = match outline {
        Outline::Fixed => "these rows are written under a schema that cannot change",
        Outline::Delimited(_) if framing == Framing::Messages && edits(|edit| edit == Edit::Rename) => {
            "messages of CSV have no header in which to rename a column"
        }
        _ if !is_objects && plan.has(in_array) => {
            "only a whole column can go or change its name or type in this format"
        }
        _ => {
            let (rules, is_tagged) = (Arc::new(Rules::new(plan, outline)), !is_objects && framing == Framing::File);
            return Ok(Box::new(DriftWriter { inner, rules, ids: ids.names().len(), is_tagged, fault: None }));
        }
    };
    Err(Fault::new(refusal).help("write JSON Lines"))
}

impl DriftWriter {
    fn write(
        &mut self,
        write: Write,
        input: (&dyn Chunk, usize),
        diff: &mut Diff,
        out: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        // A malformed line that is passed on has no fields to change, and fits under any header.
        if matches!(self.rules.outline, Outline::Delimited(_))
            && self.is_tagged
            && input.0.check_cells(input.1).is_err()
        {
            tagged::put(b"", out, |out| self.inner.row(input.0, input.1, diff, out));
            return Ok(());
        }
        let mut drift = self.rules.settle(input, diff)?;
        // The line is cut once it is complete.
        let (cells, cut) = (diff.cells.clone(), diff.cut.take());
        if matches!(self.rules.outline, Outline::Objects { .. }) {
            self.write_object(input, (diff, cut), &drift, out)?;
        } else {
            let changes = self.rules.changes(diff, &drift);
            diff.cells =
                cells.iter().map(|cell| kept_in_place(cell, || input.0.place(input.1))).collect::<Result<_, _>>()?;
            diff.cells.retain(|cell| !matches!(cell.shape, Shape::Clean | Shape::Absent));
            let tag = postcard::to_stdvec(&changes).expect("writing to memory cannot fail");
            let is_tagged = self.is_tagged;
            let mut put = |out: &mut Vec<u8>| {
                out.extend(is_tagged.then_some(diff.position.to_le_bytes()).into_iter().flatten());
                match self.rules.outline {
                    Outline::Delimited(delimiter) => {
                        self.write_line(input, (diff, cut), (&changes, &mut drift, delimiter), out)
                    }
                    Outline::Records => {
                        let added =
                            |&(_, cell): &(usize, Piece)| Some(diff.get(cell).to_vec()).filter(|cell| !cell.is_empty());
                        let added: Vec<_> = drift.added.iter().map(added).collect();
                        let values = drift.retyped.iter().map(|retyped| &retyped.value).chain(&added);
                        let values: Vec<_> = values.map(Option::as_deref).collect();
                        self.inner.changed_row(input, diff, (&changes, &values), out);
                    }
                    _ => {
                        tagged::put_field(out, |out| write(&mut *self.inner, input.0, input.1, diff, out));
                        let added =
                            drift.added.iter().map(|&(_, cell)| Some(diff.get(cell)).filter(|cell| !cell.is_empty()));
                        for value in drift.retyped.iter().map(|retyped| retyped.value.as_deref()).chain(added) {
                            value.map_or(arrow::Value::Null, arrow::Value::Bytes).put(out);
                        }
                    }
                }
            };
            if is_tagged { tagged::put(&tag, out, put) } else { put(out) }
        }
        // From here on only the mask reads the cells.
        diff.cells = cells;
        drift
            .retyped
            .iter()
            .filter(|retyped| retyped.value.is_some())
            .for_each(|it| _ = touch(&mut diff.cells, it.column));
        Ok(())
    }

    fn write_object(
        &mut self,
        (chunk, row): (&dyn Chunk, usize),
        (diff, cut): (&mut Diff, Option<(i64, usize)>),
        drift: &RowDrift,
        out: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        for retyped in &drift.retyped {
            let value = retyped.value.as_deref().unwrap_or_default();
            let token =
                diff.add(|text| if retyped.to == Type::Text { write_string(value, text) } else { text.extend(value) });
            match touch(&mut diff.cells, retyped.column) {
                Touched { renamed: Some((_, shape, text)), .. } | Touched { shape, text, .. } => {
                    (*shape, *text) = (Shape::Literal, token);
                }
            }
        }
        let start = out.len();
        diff.cut = cut.filter(|_| drift.added.is_empty());
        self.inner.row(chunk, row, diff, out);
        for &(field, cell) in &drift.added {
            let (field, cell) = (&self.rules.added[field], diff.get(cell));
            if json::has_member(&out[start..], field.name.as_bytes()) {
                let message =
                    format!("{}: `add` gives this row the key {}, which it has", chunk.place(row), quote(&field.name));
                return Err(Fault::new(message).help("use `set` to change its value"));
            }
            append_member(out, start, field.name.as_bytes(), |out| match cell {
                [] => out.extend(b"null"),
                _ => write_value(cell, Sort::for_column(field), out),
            });
        }
        if cut.is_some() && !drift.added.is_empty() {
            diff.cut = cut;
            json::cut_finished(diff, (out, start), self.ids);
        }
        Ok(())
    }

    fn write_line(
        &mut self,
        (chunk, row): (&dyn Chunk, usize),
        (diff, cut): (&mut Diff, Option<(i64, usize)>),
        (changes, drift, delimiter): (&[SchemaChange], &mut RowDrift, u8),
        out: &mut Vec<u8>,
    ) {
        let mut written = Vec::new();
        self.inner.row(chunk, row, diff, &mut written);
        if changes.is_empty() && drift.retyped.is_empty() && cut.is_none() {
            return out.extend(written);
        }
        let (line, ending) = split_ending(&written);
        let mut fields = csv::Fields::of(line, delimiter);
        let rules = &self.rules;
        diff.cut = cut;
        drift.retyped.retain(|retyped| {
            let (mut value, mut field) = (retyped.value.clone().unwrap_or_default(), Vec::new());
            let mark = if retyped.to == Type::Float { rules.columns[retyped.column].decimal_mark() } else { b'.' };
            value.iter_mut().filter(|byte| **byte == b'.').for_each(|point| *point = mark);
            write_cell(&value, retyped.to == Type::Text, delimiter, &mut field);
            let is_new = fields.replace(self.ids + rules.places[retyped.column], field);
            if !is_new {
                rules.forget(retyped.column, diff);
            }
            is_new
        });
        let mut added = drift.added.iter().map(|&(_, cell)| diff.get(cell));
        fields.apply(changes, self.ids, |_| None, |_| added.next().unwrap_or_default());
        let (start, ids) = (out.len(), fields.length_of(self.ids));
        fields.write(out);
        if diff.cut.is_some() {
            csv::cut(diff, delimiter, out, start + ids);
        }
        out.extend_from_slice(ending);
    }

    fn note(&mut self, outcome: Result<(), Fault>) {
        self.fault = self.fault.take().or(outcome.err());
    }
}

/// The cell with the value that it had when it got another name.
fn kept_in_place(cell: &Touched, place: impl FnOnce() -> String) -> Result<Touched, Fault> {
    match cell.renamed {
        Some(_) if cell.shape != Shape::Absent => {
            Err(Fault::new(format!("{}: a column gets a value after it is renamed", place()))
                .help("put that rule before `rename`, or bring the old name back with `add`"))
        }
        Some((_, shape, text)) => Ok(Touched { shape, text, renamed: None, ..*cell }),
        None => Ok(*cell),
    }
}

impl Writer for DriftWriter {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self { inner: self.inner.fork(), rules: self.rules.clone(), fault: None, ..*self })
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        if self.is_tagged { Ok(Box::new(DriftSink::new(self.inner.fork(), outlet))) } else { self.inner.sink(outlet) }
    }

    fn line_end(&self) -> &'static [u8] {
        if self.is_tagged { b"" } else { self.inner.line_end() }
    }

    fn encoding(&self) -> Encoding {
        self.inner.encoding()
    }

    fn stamper(&mut self) -> Option<Stamper> {
        self.inner.stamper().filter(|_| !self.is_tagged)
    }

    fn keeps_fillers(&self) -> bool {
        self.inner.keeps_fillers()
    }

    fn filler(&self, filler: &[u8], out: &mut Vec<u8>) {
        // No list of changes has an empty tag.
        if self.is_tagged { tagged::put(b"", out, |out| out.extend(filler)) } else { out.extend(filler) }
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let outcome =
            self.write(|writer, chunk, row, diff, out| writer.row(chunk, row, diff, out), (chunk, row), diff, out);
        self.note(outcome);
    }

    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let outcome =
            self.write(|writer, chunk, row, diff, out| writer.pack(chunk, row, diff, out), (chunk, row), diff, out);
        self.note(outcome);
    }

    /// Makes a part of each run of rows with the same changes. Its tag has the position of its first row at the end.
    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or(Ok(()), Err)?;
        if !self.is_tagged {
            return self.inner.seal(chunk, portion);
        }
        let (mut parts, mut firsts_and_values) = (Vec::new(), Vec::<(&[u8], Vec<u8>)>::new());
        for (tag, row) in tagged::each(&portion.bytes) {
            let (position, mut values) = row.split_at(if tag.is_empty() { 0 } else { size_of::<i64>() });
            let row = match self.rules.outline {
                Outline::Batches(_) => tagged::take_field(&mut values).unwrap_or_default(),
                _ => std::mem::take(&mut values),
            };
            tagged::extend(&mut parts, tag, row, self.inner.line_end());
            firsts_and_values.resize(parts.len(), (position, Vec::new()));
            firsts_and_values[parts.len() - 1].1.extend_from_slice(values);
        }
        self.inner.seal(chunk, &mut Portion::default())?;
        for (part, (position, values)) in parts.iter_mut().zip(firsts_and_values) {
            self.inner.seal(chunk, part)?;
            if let Some(batch) = part.batch.take() {
                let changes: Vec<SchemaChange> = postcard::from_bytes(&part.tag).expect("a row's tag is its changes");
                part.batch = Some(arrow::changed_batch(&batch, &changes, &values)?);
            }
            part.tag.extend_from_slice(position);
        }
        portion.parts = parts;
        Ok(())
    }
}
