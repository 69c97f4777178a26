//! The short way for record batches: each edit becomes a record of two words, and rows are only counted.
//!
//! The writer patches its arrays from those records, and the log spells them.

use std::ops::Range;

use super::destination::Destination;
use crate::compiler::plan::{Action, Edit, Effect, Plan};
use crate::data::number::{Exact, Short, write_float};
use crate::data::table::{Column, NULL, Narrow, Type, Word, bits, float};
use crate::engine::Batch;
use crate::engine::pollute::{Piece, Tuple, write_key};
use crate::io::format::records::{Form, Record, Records, Side, Stretch};
use crate::io::format::{Chunk, WordRange, Writer};
use crate::runtime::{Event, Texts};

pub struct Arrays<'a> {
    plan: &'a Plan,
    /// For each action, what it takes to settle its edits, if they can go this way.
    actions: Vec<Option<Plain<'a>>>,
    /// The rows that have been taken and not yet written, each run with its lane.
    runs: Vec<(Range<u32>, u32)>,
    /// The first stretch of records that is of those.
    first_stretch: usize,
    /// For each column that several actions edit, the place of its last record if it has one; any number otherwise.
    last_records: Vec<usize>,
    sides: [Side; 2],
    scratch: Vec<u8>,
}

struct Plain<'a> {
    column: &'a Column,
    index: usize,
    input: usize,
    /// [`Short::NEVER`] if the column's type rounds too.
    short: Short,
    is_int: bool,
    words: WordRange,
    /// Whether another action edits its column too.
    is_shared: bool,
}

enum Verdict {
    Changes(Record),
    Same,
    Refused,
}

impl<'a> Arrays<'a> {
    pub fn new(plan: &'a Plan, writer: &dyn Writer) -> Self {
        let mut editors = vec![0; plan.columns.len()];
        plan.actions.iter().filter_map(|action| action.effect.column()).for_each(|column| editors[column] += 1);
        let plain = |action: &Action| {
            let Effect::Edit { column: index, edit: Edit::Value } = action.effect else { return None };
            let column = Some(&plan.columns[index]).filter(|column| column.null_text().is_empty())?;
            let rounds = matches!(column.narrow, Some(Narrow::Single | Narrow::Half));
            Some(Plain {
                column,
                index,
                input: plan.value_input[index]?,
                short: if rounds { Short::NEVER } else { column.short() },
                is_int: column.ty == Type::Int,
                words: writer.takes_words(index).filter(|_| column.decimal_mark() == b'.')?,
                is_shared: editors[index] > 1,
            })
        };
        let (actions, (runs, sides, scratch)) = (plan.actions.iter().map(plain).collect(), Default::default());
        Self { plan, actions, runs, first_stretch: 0, last_records: vec![0; plan.columns.len()], sides, scratch }
    }

    pub fn take_rows(
        &mut self,
        (chunk, batch): (&dyn Chunk, &Batch),
        (rows, events): (&mut Range<u32>, &mut Range<u32>),
        output_row: u64,
        records: &mut Records,
    ) {
        let (pending, start) = (&batch.events[events.start as usize..events.end as usize], records.all.len());
        let refused = self.settle(batch, pending, start, &mut records.all);
        let end = refused.map_or(rows.end, |refused| pending[refused].row);
        let kept = start + records.all[start..].partition_point(|record| u32::from(record.row) < end);
        records.all.truncate(kept);
        self.add((chunk, batch), (rows.start..end, 0), output_row, records);
        events.start += pending[..refused.unwrap_or(pending.len())].partition_point(|event| event.row < end) as u32;
        rows.start = end;
    }

    #[inline]
    pub fn take_tuple(
        &mut self,
        (chunk, batch): (&dyn Chunk, &Batch),
        tuple: &Tuple,
        output_row: u64,
        records: &mut Records,
    ) -> bool {
        let start = records.all.len();
        for events in [&tuple.shared, &tuple.own].into_iter().filter(|events| !events.is_empty()) {
            let events = &batch.events[events.start as usize..events.end as usize];
            if self.settle(batch, events, start, &mut records.all).is_some() {
                records.all.truncate(start);
                return false;
            }
        }
        self.add((chunk, batch), (tuple.row..tuple.row + 1, tuple.lane), output_row, records);
        true
    }

    /// Adds a record for each event that changes its cell, up to one that needs a closer look, whose index it gives.
    /// The records from `start` on are of the same rows.
    fn settle(&mut self, batch: &Batch, events: &[Event], start: usize, records: &mut Vec<Record>) -> Option<usize> {
        records.reserve(events.len());
        for (at, event) in events.iter().enumerate() {
            let Some(plain) = &self.actions[event.action as usize] else { return Some(at) };
            let clean = batch.inputs[plain.input][event.row as usize];
            if plain.is_simple(event, clean) {
                let (forms, values) = ([Form::Read, Form::Written], [clean, bits(float(event.value) + 0.0)]);
                records.push(Record { action: event.action, row: event.row as u16, forms, values });
                continue;
            }
            let is_of_cell = |record: &&Record| {
                let column = self.plan.actions[record.action as usize].effect.column();
                u32::from(record.row) == event.row && column == Some(plain.index)
            };
            let place = Some(self.last_records[plain.index]).filter(|&place| plain.is_shared && place >= start);
            let earlier = place.and_then(|place| records.get(place)).filter(is_of_cell);
            match plain.look_closer(event, clean, earlier, &batch.texts) {
                Verdict::Changes(record) => {
                    self.last_records[plain.index] = records.len();
                    records.push(record);
                }
                Verdict::Same => {}
                Verdict::Refused => return Some(at),
            }
        }
        None
    }

    /// Takes rows whose records have just been added.
    #[inline]
    fn add(
        &mut self,
        (chunk, batch): (&dyn Chunk, &Batch),
        (rows, lane): (Range<u32>, u32),
        output_row: u64,
        records: &mut Records,
    ) {
        if rows.is_empty() {
            return;
        }
        if self.runs.is_empty() {
            self.first_stretch = records.stretches.len();
        }
        let (first, mut end) = (i64::from(rows.start), records.start_of(records.stretches.len()));
        let (position, row) = (batch.positions[rows.start as usize] - first, Some(output_row as i64 - first));
        while end < records.all.len() {
            let (mut id, mut key) = (Piece::default(), Piece::default());
            if let Some(column) = self.plan.id {
                let own = records.all[end].row;
                end += records.all[end..].iter().take_while(|record| record.row == own).count();
                self.scratch.clear();
                chunk.cell(own.into(), column, &mut self.scratch);
                id = records.add_text(&self.scratch);
                self.scratch.clear();
                write_key(chunk, own.into(), &self.plan.key, &mut self.scratch);
                key = records.add_text(&self.scratch);
            } else {
                end = records.all.len();
            }
            records.stretches.push(Stretch { end, position, row, id, key });
        }
        match self.runs.last_mut() {
            Some((run, own)) if (run.end, *own) == (rows.start, lane) => run.end = rows.end,
            _ => self.runs.push((rows, lane)),
        }
    }

    pub fn flush(&mut self, (chunk, batch): (&dyn Chunk, &Batch), to: Destination<'_>) {
        if self.runs.is_empty() {
            return;
        }
        for (rows, lane) in self.runs.drain(..) {
            let position = batch.positions[rows.start as usize];
            to.writer.rows(chunk, rows, position, lane, &mut to.portions.data.bytes);
        }
        let records = &to.portions.data.records;
        for record in &records.all[records.start_of(self.first_stretch)..] {
            to.counts[self.plan.actions[record.action as usize].subject] += 1;
        }
        if let Some(log) = to.log.filter(|log| log.is_csv()) {
            log.write_numbers(records, self.first_stretch, &mut self.sides, &mut to.portions.log.bytes);
        }
    }
}

impl Plain<'_> {
    /// Whether it puts a short float or a null in place of another value, and no other event can touch that cell.
    #[inline(always)]
    fn is_simple(&self, event: &Event, clean: Word) -> bool {
        let (old, new) = (float(clean), float(event.value));
        let is_held = self.short.holds(new) | new.is_nan();
        !(self.is_int | self.is_shared) & (event.extra == NULL) & is_held & floats_differ(old, new)
    }

    /// `earlier` is the last record of the same cell in the same tuple.
    #[inline(never)]
    fn look_closer(&self, event: &Event, clean: Word, earlier: Option<&Record>, texts: &Texts) -> Verdict {
        let (before, before_form) = earlier.map_or((clean, Form::Read), |last| (last.values[1], last.forms[1]));
        let (after, form) = match event.extra {
            NULL => (self.stored(event.value), Form::Written),
            _ => (self.copied(event, texts), Form::Read),
        };
        let Some(after) = after else { return Verdict::Refused };
        if self.differs(before, after) && (before == clean || self.differs(clean, after)) {
            let (forms, values) = ([before_form, form], [before, after]);
            Verdict::Changes(Record { action: event.action, row: event.row as u16, forms, values })
        } else if [after, event.value, before] == [clean; 3] && !self.column.ty.is_null(clean) {
            Verdict::Same
        } else {
            Verdict::Refused
        }
    }

    /// The word that the output holds for a new value, which is what the log's text reads as.
    #[inline]
    fn stored(&self, value: Word) -> Option<Word> {
        if self.is_int {
            return (value == NULL || self.words.contains(&value)).then_some(value);
        }
        if self.short.holds(float(value)) | float(value).is_nan() {
            return Some(bits(float(value) + 0.0));
        }
        let held = Some(float(self.column.held(value))).filter(|held| held.abs() < Exact::LONG)?;
        self.holding(self.column.as_written(held)?)
    }

    /// A copy of a cell is written with all its digits. Nothing for any other spelling.
    #[inline(never)]
    fn copied(&self, event: &Event, texts: &Texts) -> Option<Word> {
        let x = float(event.value);
        if self.is_int || !x.is_finite() || event.extra == Event::PLAIN_NULL || event.extra & Texts::VERBATIM != 0 {
            return None;
        }
        let mut digits = Vec::with_capacity(2 * Short::ROOM);
        write_float(x, &mut digits);
        self.holding(x + 0.0).filter(|_| *texts.bytes(event.extra) == digits[..])
    }

    fn holding(&self, x: f64) -> Option<Word> {
        self.column.narrow.is_none_or(|narrow| narrow.float(x) == Some(x)).then_some(bits(x))
    }

    fn differs(&self, old: Word, new: Word) -> bool {
        if self.is_int { (old != NULL) & (old != new) } else { floats_differ(float(old), float(new)) }
    }
}

/// Whether `new` is a null in place of a value, or so far from it that no rounding could make them one. A larger `old`
/// may have been read from an int with other digits.
#[inline(always)]
fn floats_differ(old: f64, new: f64) -> bool {
    (old.abs() < Exact::LONG) & (new.is_nan() | ((old - new).abs() > old.abs() * 1e-12))
}
