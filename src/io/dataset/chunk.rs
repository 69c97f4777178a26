//! Rows of one file, with the columns of the whole stream.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::file_map::FileMap;
use crate::compiler::plan::{Form, Plan};
use crate::data::table::{Column, NULL, Type};
use crate::engine::pollute::{CleanCells, Diff};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::{Chunk, FileSchema, LateValue, Stored};

/// What stands after the last row of each file, by the file and the number of the chunk.
#[derive(Default)]
pub struct Trailers(Mutex<BTreeMap<(usize, u64), Vec<u8>>>);

impl Trailers {
    pub fn take(&self, file: usize) -> Vec<u8> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.extract_if((file, 0)..=(file, u64::MAX), |_, _| true).flat_map(|(_, bytes)| bytes).collect()
    }
}

pub struct OfFile {
    pub map: Arc<FileMap>,
    pub rows: Box<dyn Chunk>,
}

#[derive(Default)]
pub struct FolderChunk {
    /// Nothing until it is first filled.
    pub own: Option<OfFile>,
    /// If no row of its file follows and the output is a folder: where its trailer goes, and its own number.
    pub tail: Option<(Arc<Trailers>, u64)>,
    pub ends_group: bool,
    /// Its rows with the fields of all files, once one typed output has needed them.
    pub widened: OnceCell<Result<Box<dyn Chunk>, Fault>>,
}

impl FolderChunk {
    pub fn file(&self) -> &OfFile {
        self.own.as_ref().expect("a chunk with rows has a file")
    }

    #[inline]
    fn own(&self, column: usize) -> Option<(&dyn Chunk, usize)> {
        let OfFile { map, rows } = self.file();
        Some((&**rows, map.in_file[column]?))
    }

    /// The cell of a column that is not in the file.
    fn outer(&self, index: usize, column: &Column) -> Option<&[u8]> {
        let cell = self.file().map.part(index)??.as_bytes();
        let is_empty_text = cell.is_empty() && column.ty == Type::Text && self.has_null();
        (is_empty_text || !column.is_null(cell)).then_some(cell)
    }

    fn decode_outer(&self, plan: &Plan, batch: &mut Batch) {
        for (input, words) in plan.inputs.iter().zip(&mut batch.inputs) {
            if input.form == Form::Unused || self.own(input.column).is_some() {
                continue;
            }
            let column = &plan.columns[input.column];
            let word = match (self.outer(input.column, column), input.form == Form::Spelling || column.ty == Type::Text)
            {
                (Some(cell), true) => Some(batch.texts.add_bytes(cell)),
                (None, true) => Some(NULL),
                (Some(cell), false) => column.read(cell),
                (None, false) => Some(column.ty.null()),
            };
            if word.is_none() && input.form == Form::Value {
                batch.bad.extend((0..words.len() as u32).map(|row| BadRow { row, column: Some(input.column) }));
            }
            words.fill(word.unwrap_or(column.ty.null()));
        }
    }
}

impl CleanCells for FolderChunk {
    fn has_null(&self) -> bool {
        self.own.as_ref().is_none_or(|own| own.rows.has_null())
    }

    fn has_spellings(&self) -> bool {
        self.own.as_ref().is_none_or(|own| own.rows.has_spellings())
    }

    #[inline]
    fn cell(&self, row: usize, column: usize, out: &mut Vec<u8>) {
        match self.own(column) {
            Some((rows, own)) => rows.cell(row, own, out),
            None => out.extend(self.file().map.part(column).flatten().unwrap_or_default().bytes()),
        }
    }

    fn has_cell(&self, row: usize, column: usize) -> bool {
        self.own(column).map_or_else(|| self.file().map.part(column).is_some(), |(rows, own)| rows.has_cell(row, own))
    }

    fn has_room(&self, row: usize, column: usize) -> bool {
        self.own(column).is_none_or(|(rows, own)| rows.has_room(row, own))
    }

    fn is_spelled(&self, row: usize, column: usize) -> bool {
        self.own(column).is_none_or(|(rows, own)| rows.is_spelled(row, own))
    }
}

impl Chunk for FolderChunk {
    fn rows(&self) -> usize {
        self.own.as_ref().map_or(0, |own| own.rows.rows())
    }

    fn decode(&mut self, plan: &Plan, batch: &mut Batch) {
        let Some(OfFile { map, rows }) = &mut self.own else { return };
        rows.decode(&map.plan(plan), batch);
        batch.bad.iter_mut().for_each(|bad| bad.column = bad.column.and_then(|own| map.in_stream[own]));
        if let Some((trailers, number)) = &self.tail
            && let Some((_, trailer)) = batch.fillers.pop_if(|(before, _)| *before as usize == rows.rows())
        {
            trailers.0.lock().unwrap_or_else(PoisonError::into_inner).insert((map.index, *number), trailer);
        }
        self.decode_outer(plan, batch);
    }

    fn shrink(&mut self) {
        self.own.iter_mut().for_each(|own| own.rows.shrink());
    }

    fn releases_waiting_rows(&self) -> bool {
        self.ends_group
    }

    fn place(&self, row: usize) -> String {
        self.file().rows.place(row)
    }

    fn malformation(&self, bad: BadRow) -> String {
        self.file().rows.malformation(bad)
    }

    fn check_cells(&self, row: usize) -> Result<(), Fault> {
        self.file().rows.check_cells(row)
    }

    fn beyond_cells(&self, row: usize) -> &[u8] {
        self.file().rows.beyond_cells(row)
    }

    fn inner(&mut self) -> Option<&mut dyn Chunk> {
        Some(&mut *self.own.as_mut()?.rows)
    }

    fn late_values(&self, most_rows: usize) -> Vec<LateValue> {
        self.own.as_ref().map(|own| own.rows.late_values(most_rows)).unwrap_or_default()
    }

    fn changed_array(&self, row: usize, column: usize, (diff, _): (&Diff, &[Column]), out: &mut Vec<u8>) {
        let OfFile { map, rows } = self.file();
        let Some(own) = map.in_file[column] else { return };
        map.with_own_cells(&mut diff.clone(), |diff| rows.changed_array(row, own, (diff, &map.own_columns), out));
    }

    fn is_null(&self, row: usize, index: usize, column: &Column, cell: &[u8]) -> bool {
        match self.own(index) {
            Some((rows, own)) => rows.is_null(row, own, column, cell),
            None => self.outer(index, column).is_none(),
        }
    }

    fn is_json(&self, row: usize, index: usize) -> bool {
        self.own(index).is_some_and(|(rows, own)| rows.is_json(row, own))
    }

    fn stored(&self, row: usize, column: usize) -> Stored {
        match self.own(column) {
            Some((rows, own)) => rows.stored(row, own),
            None if self.has_cell(row, column) => Stored::Untyped,
            None => Stored::Absent,
        }
    }

    fn stored_in_rows(&self, rows: Range<usize>, column: usize, out: &mut Vec<Stored>) {
        match self.own(column) {
            Some((own_rows, own)) => own_rows.stored_in_rows(rows, own, out),
            None => out.resize(out.len() + rows.len(), self.stored(rows.start, column)),
        }
    }

    fn file_schema(&self) -> Option<&Arc<FileSchema>> {
        self.own.as_ref()?.map.schema.as_ref()
    }

    #[inline]
    fn padded(&self) -> &[u8] {
        self.own.as_ref().map_or(&[], |own| own.rows.padded())
    }

    #[inline]
    fn stretch(&self, rows: Range<usize>) -> Range<usize> {
        self.file().rows.stretch(rows)
    }

    #[inline]
    fn bare_cell(&self, row: usize, column: usize) -> Option<Range<usize>> {
        self.own(column).and_then(|(rows, own)| rows.bare_cell(row, own))
    }
}
