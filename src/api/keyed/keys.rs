//! Reads which part a row belongs to, and where its id puts it there.

use crate::compiler::plan::{Form, Input, Plan};
use crate::data::table::{Type, Word, bits, float};
use crate::engine::Batch;
use crate::io::format::Chunk;

/// Equal values give equal bytes, however they are spelled. A cell that does not fit counts as null.
pub struct Keys {
    /// It reads the key's columns, and then the id.
    plan: Plan,
    width: usize,
    batch: Batch,
}

impl Keys {
    pub fn new(plan: &Plan, key: &[usize]) -> Self {
        let inputs = key.iter().chain(&plan.id).map(|&column| Input { column, form: Form::ValueOrNull }).collect();
        let plan = Plan { columns: plan.columns.clone(), inputs, ..Plan::default() };
        Self { plan, width: key.len(), batch: Batch::default() }
    }

    /// The other methods are about this chunk's rows.
    pub fn read(&mut self, chunk: &mut dyn Chunk) {
        self.batch.begin(&self.plan, 1, chunk.rows());
        chunk.decode(&self.plan, &mut self.batch);
    }

    /// The key's values with `/` between them. Unequal keys may share it, and Flink's saved state is filed under it.
    pub fn name(&self, row: usize) -> String {
        let mut name = Vec::new();
        for input in 0..self.width {
            name.extend((input > 0).then_some(b'/'));
            self.write(input, row, &mut name);
        }
        String::from_utf8_lossy(&name).into_owned()
    }

    /// The key as the log of `pol run` has it.
    pub fn logged(&self, row: usize) -> String {
        let value = |input| {
            let mut text = Vec::new();
            self.write(input, row, &mut text);
            let text = String::from_utf8_lossy(&text);
            if self.width > 1 { text.replace('\\', r"\\").replace('/', r"\/") } else { text.into_owned() }
        };
        (0..self.width).map(value).collect::<Vec<_>>().join("/")
    }

    /// Appends bytes that no other key has.
    pub fn identify(&self, row: usize, out: &mut Vec<u8>) {
        for input in 0..self.width {
            let start = out.len();
            out.extend([0; 4]);
            if self.sortable(input, row, out) {
                let length = (out.len() - start) as u32;
                out[start..start + 4].copy_from_slice(&length.to_le_bytes());
            }
        }
    }

    /// Appends bytes that sort as the ids do, unless the id is null.
    pub fn rank(&self, row: usize, out: &mut Vec<u8>) -> bool {
        self.sortable(self.width, row, out)
    }

    fn cell(&self, input: usize, row: usize) -> Option<(Type, Word)> {
        let (ty, word) = (self.plan.columns[self.plan.inputs[input].column].ty, self.batch.inputs[input][row]);
        (!ty.is_null(word)).then_some((ty, word))
    }

    fn write(&self, input: usize, row: usize, out: &mut Vec<u8>) {
        match self.cell(input, row) {
            None => {}
            Some((Type::Text, word)) => out.extend_from_slice(&self.batch.texts.bytes(word)),
            Some((_, word)) => self.plan.columns[self.plan.inputs[input].column].write(word, b"", out),
        }
    }

    fn sortable(&self, input: usize, row: usize, out: &mut Vec<u8>) -> bool {
        let Some((ty, word)) = self.cell(input, row) else { return false };
        match ty {
            Type::Text => out.extend_from_slice(&self.batch.texts.bytes(word)),
            Type::Float if float(word) < 0.0 => out.extend((!word).to_be_bytes()),
            // Both zeros are one value.
            Type::Float => out.extend((bits(float(word).abs()) ^ Word::MIN).to_be_bytes()),
            _ => out.extend((word ^ Word::MIN).to_be_bytes()),
        }
        true
    }
}
