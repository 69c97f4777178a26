//! A chunk of records, each beside its line of JSON.

use std::ops::Range;
use std::sync::Arc;

use super::codec::{Codec, Leaf, Length, View};
use super::types::after;
use crate::compiler::plan::Plan;
use crate::data::table::Column;
use crate::engine::pollute::{CleanCells, Diff};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::binary::wire::{Cursor, Damage};
use crate::io::format::{self, Chunk, Envelopes, LONGEST_RECORD, LateValue, Reader, Stored, json};

/// A schema at work.
#[derive(Clone)]
pub struct Schema {
    /// For messages, as in `schema 7`.
    pub name: Arc<str>,
    pub codec: Arc<dyn Codec>,
    hidden: Arc<[bool]>,
}

impl Schema {
    pub fn new(name: &str, codec: Arc<dyn Codec>) -> Self {
        Self { name: name.into(), codec, hidden: Arc::default() }
    }

    /// Showing a value takes far longer than skipping it, so this one shows only the fields of some columns.
    pub fn showing(&self, columns: Option<&[String]>) -> Self {
        let Some(columns) = columns else { return Self { hidden: Arc::default(), ..self.clone() } };
        let types = self.codec.types();
        let mut hidden = vec![false; types.nodes.len()];
        for field in types.records.iter().flat_map(|record| &record.fields) {
            hidden[field.node] = columns.iter().all(|column| after(column, &field.name).is_none());
        }
        Self { hidden: hidden.into(), ..self.clone() }
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.codec, &other.codec)
    }
}

pub struct Rows {
    /// The JSON reader's chunk of the lines.
    pub lines: Box<dyn Chunk>,
    /// Holds the records, and perhaps more between them.
    pub bytes: Vec<u8>,
    pub view: View,
    records: Vec<Record>,
    schemas: Vec<Schema>,
    /// Each with its cause, in ascending order.
    damaged: Vec<(usize, String)>,
    /// For each column, whether its cells are text in the records too, and so have a style.
    are_spelled: Arc<[bool]>,
    /// For records from a file, its name and how many came before them.
    pub file: Option<(Arc<str>, u64)>,
}

struct Record {
    bytes: Range<usize>,
    /// An index into the schemas, unless it is damaged.
    schema: Option<usize>,
    /// Those of the view before it.
    sizes: [usize; 3],
}

impl Default for Rows {
    fn default() -> Self {
        let (bytes, view, records, schemas, damaged, are_spelled, file) = Default::default();
        Self { lines: json::new_chunk(), bytes, view, records, schemas, damaged, are_spelled, file }
    }
}

impl Rows {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.view.truncate([0; 3]);
        self.records.clear();
        self.schemas.clear();
        self.damaged.clear();
    }

    /// Shows what the cursor is at. [`Rows::push`] or [`Rows::push_damaged`] must follow, with the same `sizes`.
    #[inline]
    pub fn show(view: &mut View, schema: &Schema, from: &mut Cursor<'_>) -> Result<(), Damage> {
        let start = view.text.len();
        schema.codec.show(from, &schema.hidden, view)?;
        if view.text.len() - start > LONGEST_RECORD {
            return Err("as JSON it is longer than the limit of 64 MiB".into());
        }
        Ok(())
    }

    /// Adds the record that was shown since the view had these `sizes`. Its leaves count from its own start.
    #[inline]
    pub fn push(&mut self, bytes: Range<usize>, schema: &Schema, sizes: [usize; 3]) {
        let known = self.schemas.iter().rposition(|known| known.is(schema));
        self.schemas.extend(known.is_none().then(|| schema.clone()));
        self.records.push(Record { bytes, schema: known.or(Some(self.schemas.len() - 1)), sizes });
        self.view.text.push(b'\n');
    }

    #[cfg(feature = "registry")]
    pub fn push_damaged(&mut self, bytes: Range<usize>, cause: String, sizes: [usize; 3]) {
        self.view.truncate(sizes);
        self.damaged.push((self.records.len(), cause));
        self.records.push(Record { bytes, schema: None, sizes });
        // The JSON reader takes this for a bad row too.
        self.view.text.extend_from_slice(b"!\n");
    }

    /// Hands the lines to the JSON reader, once all records are added.
    pub fn finish(&mut self, json: &dyn Reader, are_spelled: &Arc<[bool]>, envelopes: &mut Envelopes) {
        json.of_messages().expect("JSON can come as messages").load(&mut *self.lines, &self.view.text, envelopes);
        self.are_spelled = are_spelled.clone();
    }

    pub fn record(&self, row: usize) -> &[u8] {
        &self.bytes[self.records[row].bytes.clone()]
    }

    pub fn schema(&self, row: usize) -> Option<&Schema> {
        self.records[row].schema.map(|index| &self.schemas[index])
    }

    fn part(&self, row: usize, which: usize) -> Range<usize> {
        self.records[row].sizes[which]..self.records.get(row + 1).map_or(self.view.sizes(), |next| next.sizes)[which]
    }

    /// Without its line end.
    pub fn line(&self, row: usize) -> &[u8] {
        let Range { start, end } = self.part(row, 0);
        &self.view.text[start..end - 1]
    }

    pub fn leaves(&self, row: usize) -> &[Leaf] {
        &self.view.leaves[self.part(row, 1)]
    }

    pub fn lengths(&self, row: usize) -> &[Length] {
        &self.view.lengths[self.part(row, 2)]
    }

    fn is_json_row(&self, row: usize) -> bool {
        self.schema(row).is_some_and(|schema| schema.codec.types().is_json)
    }

    fn damage(&self, row: usize) -> Option<&str> {
        self.damaged.binary_search_by_key(&row, |(row, _)| *row).ok().map(|index| self.damaged[index].1.as_str())
    }
}

impl CleanCells for Rows {
    fn has_spellings(&self) -> bool {
        false
    }

    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        self.lines.cell(row, column, out);
    }

    fn has_cell(&self, row: usize, column: usize) -> bool {
        self.lines.has_cell(row, column)
    }

    /// A field is not there if its record is null, or if the row's own schema lacks it.
    fn has_room(&self, row: usize, column: usize) -> bool {
        self.has_cell(row, column) || (self.is_json_row(row) && self.lines.has_room(row, column))
    }

    fn is_spelled(&self, _: usize, column: usize) -> bool {
        self.are_spelled.get(column) != Some(&false)
    }
}

impl Chunk for Rows {
    fn rows(&self) -> usize {
        self.records.len()
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        self.lines.decode(plan, batch);
    }

    fn shrink(&mut self) {
        self.lines.shrink();
        self.bytes.shrink_to_fit();
        self.records.shrink_to_fit();
        self.view.text.shrink_to_fit();
        self.view.leaves.shrink_to_fit();
        self.view.lengths.shrink_to_fit();
    }

    fn stored(&self, row: usize, column: usize) -> Stored {
        match self.lines.stored(row, column) {
            // How a number is spelled says nothing of its type in a record.
            Stored::Int | Stored::Float if !self.is_json_row(row) => Stored::Untyped,
            stored => stored,
        }
    }

    fn place(&self, row: usize) -> String {
        match &self.file {
            Some((name, before)) => format!("{name}, record {}", before + row as u64 + 1),
            None => self.lines.place(row),
        }
    }

    fn envelopes(&self) -> Option<&Envelopes> {
        self.lines.envelopes()
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.damage(bad.row as usize).map_or_else(|| self.lines.malformation(bad), str::to_owned)
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        match self.damage(row) {
            Some(cause) => Err(format::malformed(&self.place(row), cause)),
            None => self.lines.check_cells(row),
        }
    }

    fn beyond_cells(&self, row: usize) -> &[u8] {
        self.lines.beyond_cells(row)
    }

    fn late_values(&self, most_rows: usize) -> Vec<LateValue> {
        self.lines.late_values(most_rows)
    }

    fn changed_array(&self, row: usize, column: usize, changes: (&Diff, &[Column]), out: &mut Vec<u8>) {
        self.lines.changed_array(row, column, changes, out);
    }

    fn is_null(&self, row: usize, index: usize, column: &Column, cell: &[u8]) -> bool {
        self.lines.is_null(row, index, column, cell)
    }

    fn is_json(&self, row: usize, index: usize) -> bool {
        self.lines.is_json(row, index)
    }

    fn padded(&self) -> &[u8] {
        &self.bytes
    }

    /// For a checkpoint, which saves all rows.
    fn stretch(&self, _: Range<usize>) -> Range<usize> {
        0..self.bytes.len()
    }
}
