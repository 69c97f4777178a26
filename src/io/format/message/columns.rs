//! Adds the key, the timestamp and headers to the columns of messages in any format.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::parts;
use crate::compiler::check::Declarations;
use crate::compiler::plan::{Form, Input as PlanInput, Plan};
use crate::data::table::{Column, InputSettings, MessagePart, NULL, Type};
use crate::engine::pollute::{CleanCells, Diff};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::{
    Chunk, Demand, Envelope, Envelopes, Ids, Input, LateValue, MessageReader, NewChunk, Reader, Stored, Target, Writer,
};

struct Layout {
    /// The count of the value's own columns, which come first.
    width: usize,
    parts: Vec<MessagePart>,
    /// The run's plan as the value's format sees it. A topic is read once, and so by one plan.
    plan: OnceLock<Plan>,
}

pub struct WithParts {
    values: Box<dyn Reader>,
    columns: Vec<Column>,
    layout: Arc<Layout>,
}

impl WithParts {
    /// `columns` are named like parts of a message.
    pub fn around(values: Box<dyn Reader>, columns: Vec<Column>) -> Box<dyn Reader> {
        if columns.is_empty() {
            return values;
        }
        let parts = columns.iter().filter_map(|column| MessagePart::named(&column.name)).collect();
        let layout = Arc::new(Layout { width: values.columns().len(), parts, plan: OnceLock::new() });
        Box::new(Self { columns: [values.columns(), &columns].concat(), values, layout })
    }

    fn messages(&self) -> &dyn MessageReader {
        self.values.of_messages().expect("it was opened for messages")
    }
}

impl Reader for WithParts {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn layout(&self) -> InputSettings {
        self.values.layout()
    }

    fn new_chunk(&self) -> NewChunk {
        self.values.new_chunk()
    }

    fn chunk_to_fill(&self) -> Box<dyn Chunk> {
        Box::new(Messages { values: self.values.chunk_to_fill(), layout: self.layout.clone() })
    }

    fn append(&mut self, input: Input, declarations: &Declarations) -> Result<(), Fault> {
        self.values.append(input, declarations)
    }

    fn prepare(&mut self, plan: &Plan, demand: Demand, threads: usize) {
        self.values.prepare(plan, demand, threads);
    }

    fn read(&mut self, chunk: &mut dyn Chunk, target: usize) -> Result<bool, Fault> {
        self.values.read(&mut *chunk.expect_mut::<Messages>().values, target)
    }

    fn writer(&self, plan: &Plan, ids: Ids, target: Target) -> Option<Result<Box<dyn Writer>, Fault>> {
        self.values.writer(plan, ids, target)
    }

    fn of_messages(&self) -> Option<&dyn MessageReader> {
        Some(self)
    }
}

impl MessageReader for WithParts {
    fn is_binary(&self) -> bool {
        self.messages().is_binary()
    }

    fn fetch(&self, text: &[u8]) -> Result<(), (usize, Fault)> {
        self.messages().fetch(text)
    }

    fn frame(&self, message: &[u8], text: &mut Vec<u8>, blanks: &mut Vec<u8>) -> Result<(), &'static str> {
        self.messages().frame(message, text, blanks)
    }

    fn load(&self, chunk: &mut dyn Chunk, text: &[u8], envelopes: &mut Envelopes) {
        self.messages().load(&mut *chunk.expect_mut::<Messages>().values, text, envelopes);
    }
}

struct Messages {
    values: Box<dyn Chunk>,
    layout: Arc<Layout>,
}

impl Messages {
    /// Nothing for a column of the value.
    fn part(&self, row: usize, column: usize) -> Option<(Envelope<'_>, &MessagePart)> {
        let part = &self.layout.parts[column.checked_sub(self.layout.width)?];
        Some((self.values.envelopes().and_then(|all| Envelope::read(all.get(row)?)).unwrap_or_default(), part))
    }
}

impl CleanCells for Messages {
    fn has_null(&self) -> bool {
        self.values.has_null()
    }

    fn has_spellings(&self) -> bool {
        self.values.has_spellings()
    }

    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        match self.part(row, column) {
            Some((envelope, part)) => _ = parts::write_cell(&envelope, part, out),
            None => self.values.cell(row, column, out),
        }
    }

    fn has_cell(&self, row: usize, column: usize) -> bool {
        let of_value = || self.values.has_cell(row, column);
        self.part(row, column).map_or_else(of_value, |(envelope, part)| parts::is_there(&envelope, part))
    }

    fn has_room(&self, row: usize, column: usize) -> bool {
        column >= self.layout.width || self.values.has_room(row, column)
    }

    fn is_spelled(&self, row: usize, column: usize) -> bool {
        column >= self.layout.width || self.values.is_spelled(row, column)
    }
}

impl Chunk for Messages {
    fn rows(&self) -> usize {
        self.values.rows()
    }

    fn values(&self) -> Option<&dyn Chunk> {
        Some(&*self.values)
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        let width = self.layout.width;
        let of_value =
            |&input: &PlanInput| if input.column < width { input } else { PlanInput { form: Form::Unused, ..input } };
        let inner = || Plan {
            columns: plan.columns.clone(),
            inputs: plan.inputs.iter().map(of_value).collect(),
            ..Plan::default()
        };
        self.values.decode(self.layout.plan.get_or_init(inner), batch);

        let mut cell = Vec::new();
        for (input, words) in plan.inputs.iter().zip(&mut batch.inputs).filter(|(input, _)| input.form != Form::Unused)
        {
            let column = &plan.columns[input.column];
            let is_text = input.form == Form::Spelling || column.ty == Type::Text;
            for (row, word) in words.iter_mut().enumerate() {
                let Some((envelope, part)) = self.part(row, input.column) else { break };
                cell.clear();
                *word = match parts::write_cell(&envelope, part, &mut cell) {
                    true if is_text => batch.texts.add_bytes(&cell),
                    false if is_text => NULL,
                    _ => column.read(&cell).unwrap_or_else(|| {
                        let bad = BadRow { row: row as u32, column: Some(input.column) };
                        batch.bad.extend((input.form == Form::Value).then_some(bad));
                        column.ty.null()
                    }),
                };
            }
        }
    }

    fn shrink(&mut self) {
        self.values.shrink();
    }

    fn stored(&self, row: usize, column: usize) -> Stored {
        if column < self.layout.width { self.values.stored(row, column) } else { Stored::Untyped }
    }

    fn place(&self, row: usize) -> String {
        self.values.place(row)
    }

    fn envelopes(&self) -> Option<&Envelopes> {
        self.values.envelopes()
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.values.malformation(bad)
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        self.values.check_cells(row)
    }

    fn beyond_cells(&self, row: usize) -> &[u8] {
        self.values.beyond_cells(row)
    }

    fn late_values(&self, most_rows: usize) -> Vec<LateValue> {
        self.values.late_values(most_rows)
    }

    fn changed_array(&self, row: usize, column: usize, changes: (&Diff, &[Column]), out: &mut Vec<u8>) {
        self.values.changed_array(row, column, changes, out);
    }

    fn is_null(&self, row: usize, index: usize, column: &Column, cell: &[u8]) -> bool {
        let of_value = || self.values.is_null(row, index, column, cell);
        self.part(row, index)
            .map_or_else(of_value, |(envelope, part)| !parts::write_cell(&envelope, part, &mut Vec::new()))
    }

    fn is_json(&self, row: usize, index: usize) -> bool {
        index < self.layout.width && self.values.is_json(row, index)
    }

    fn padded(&self) -> &[u8] {
        self.values.padded()
    }

    fn stretch(&self, rows: Range<usize>) -> Range<usize> {
        self.values.stretch(rows)
    }

    fn bare_cell(&self, row: usize, column: usize) -> Option<Range<usize>> {
        (column < self.layout.width).then(|| self.values.bare_cell(row, column))?
    }
}
