//! The keys that get charts of their own: the first few of the input.

use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Type};
use crate::data::text::excerpt;
use crate::engine::Batch;
use crate::engine::pollute::CleanCells;

pub struct Keys {
    most: usize,
    /// The values of each key's columns, as bytes.
    identities: Vec<Vec<u8>>,
    pub labels: Vec<String>,
    /// Whether the input has further keys.
    pub has_more: bool,
    identity: Vec<u8>,
}

impl Keys {
    pub fn new(most: usize) -> Self {
        Self { most, identities: Vec::new(), labels: Vec::new(), has_more: false, identity: Vec::new() }
    }

    /// The index of a row's key, if it is among them.
    pub fn find(&mut self, plan: &Plan, cells: &dyn CleanCells, batch: &Batch, row: usize) -> Option<usize> {
        if plan.key.is_empty() {
            return None;
        }
        self.identity.clear();
        for (ty, word) in batch.key(plan, row) {
            if ty == Type::Text && word != NULL {
                let text = batch.texts.bytes(word);
                self.identity.extend_from_slice(&text.len().to_le_bytes());
                self.identity.extend_from_slice(&text);
            } else {
                self.identity.extend_from_slice(&if ty.is_null(word) { ty.null() } else { word }.to_le_bytes());
            }
        }
        let known = self.identities.iter().position(|identity| *identity == self.identity);
        if known.is_some() || self.labels.len() == self.most {
            self.has_more |= known.is_none();
            return known;
        }
        let mut label = Vec::new();
        for (index, &column) in plan.key.iter().enumerate() {
            label.extend((index > 0).then_some(b'/'));
            cells.cell(row, column, &mut label);
        }
        self.identities.push(self.identity.clone());
        self.labels.push(excerpt(&label));
        Some(self.labels.len() - 1)
    }
}
