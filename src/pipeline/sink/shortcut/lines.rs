//! The short way for lines of text: new cells go straight between the untouched bytes of the input, and into the log.
//!
//! Formatting, splicing and logging are separate loops. In one loop, the place of each store would hang on the length
//! of the number before it, and the processor could not work on several cells at once.

use std::ops::Range;

use super::destination::Destination;
use super::edits::{self, Edits, Verdict};
use crate::compiler::plan::Plan;
use crate::engine::Batch;
use crate::engine::pollute::Tuple;
use crate::io::format::cursor::{Counter, Cursor};
use crate::io::format::{Chunk, Writer};
use crate::pipeline::sink::log::Log;

pub struct Lines<'a> {
    edits: Edits<'a>,
    line_end: &'static [u8],
    /// What has been taken, and not yet written.
    stretches: Vec<Stretch>,
    records: Vec<Records>,
    left_to_right: Vec<u32>,
}

/// Bytes of the chunk, with the edits of these events spliced in from left to right.
struct Stretch {
    bytes: Range<usize>,
    events: Range<usize>,
}

/// Events whose output rows are ahead of their rows in the batch by `shift`.
struct Records {
    events: Range<usize>,
    shift: u64,
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> Lines<'a> {
    pub fn new(plan: &'a Plan, writer: &dyn Writer) -> Self {
        Self {
            edits: Edits::new(plan, writer),
            line_end: writer.line_end(),
            stretches: Vec::new(),
            records: Vec::new(),
            left_to_right: Vec::new(),
        }
    }

    pub fn begin(&mut self, chunk: &dyn Chunk, batch: &Batch) {
        self.edits.prepare(chunk, batch);
    }

    pub fn take_rows(
        &mut self,
        (chunk, batch): (&dyn Chunk, &Batch),
        rows: &mut Range<u32>,
        events: &mut Range<u32>,
        output_row: u64,
    ) {
        let pending = &batch.events[wide(events)];
        let irregular = self.edits.all[wide(events)].iter().position(|edit| !edit.is_regular);
        let end = irregular.map_or(rows.end, |first| pending[first].row);
        let count = pending[..irregular.unwrap_or(pending.len())].partition_point(|event| event.row < end);
        let taken = events.start as usize..events.start as usize + count;
        if rows.start < end {
            self.add(chunk.stretch(rows.start as usize..end as usize), taken.clone());
            self.note(taken, output_row.wrapping_sub(rows.start.into()));
        }
        (rows.start, events.start) = (end, events.start + count as u32);
    }

    #[inline]
    pub fn take_tuple(&mut self, chunk: &dyn Chunk, tuple: &Tuple, output_row: u64) -> bool {
        let (row, shared, own) = (tuple.row as usize, wide(&tuple.shared), wide(&tuple.own));
        let line = chunk.stretch(row..row + 1);
        let only = if shared.is_empty() { &own } else { &shared };
        if (shared.is_empty() || own.is_empty()) && self.edits.all[only.clone()].iter().all(|edit| edit.is_regular) {
            self.add(line, only.clone());
        } else if !self.add_unordered(line, tuple) {
            return false;
        }
        let shift = output_row.wrapping_sub(row as u64);
        self.note(shared, shift);
        self.note(own, shift);
        true
    }

    fn add_unordered(&mut self, line: Range<usize>, tuple: &Tuple) -> bool {
        let (edits, order) = (&self.edits.all, &mut self.left_to_right);
        order.clear();
        order.extend(tuple.shared.clone().chain(tuple.own.clone()));
        let edit = |event: &u32| &edits[*event as usize];
        if order.iter().any(|event| edit(event).verdict == Verdict::Refused) {
            return false;
        }
        order.sort_unstable_by_key(|event| edit(event).before.start);
        if order.windows(2).any(|pair| edit(&pair[0]).before == edit(&pair[1]).before) {
            return false;
        }
        let mut start = line.start;
        for (index, &event) in order.iter().enumerate() {
            let end = if index + 1 == order.len() { line.end } else { edit(&event).before.end as usize };
            self.stretches.push(Stretch { bytes: start..end, events: event as usize..event as usize + 1 });
            start = end;
        }
        true
    }

    #[inline]
    fn add(&mut self, bytes: Range<usize>, events: Range<usize>) {
        match self.stretches.last_mut() {
            Some(last) if last.bytes.end == bytes.start && events.is_empty() => last.bytes.end = bytes.end,
            _ => self.stretches.push(Stretch { bytes, events }),
        }
    }

    #[inline]
    fn note(&mut self, events: Range<usize>, shift: u64) {
        if !events.is_empty() {
            self.records.push(Records { events, shift });
        }
    }

    #[inline]
    pub fn flush(&mut self, (chunk, batch): (&dyn Chunk, &Batch), to: Destination<'_>) {
        if !self.stretches.is_empty() {
            self.splice(chunk.padded(), &mut to.portions.data.bytes);
            for Records { events, .. } in &self.records {
                self.edits.all[events.clone()]
                    .iter()
                    .for_each(|edit| to.counts[edit.rule as usize] += u64::from(edit.changes()));
            }
            to.log.into_iter().for_each(|log| self.log(chunk.padded(), batch, log, &mut to.portions.log.bytes));
            self.stretches.clear();
            self.records.clear();
        }
    }

    #[inline(never)]
    fn splice(&self, bytes: &[u8], data: &mut Vec<u8>) {
        let size = |stretch: &Stretch| stretch.bytes.len() + stretch.events.len() * edits::WIDTH + self.line_end.len();
        let mut out = Cursor::new(data, self.stretches.iter().map(size).sum());
        let mut copied = usize::MAX;
        for stretch in &self.stretches {
            if stretch.bytes.start != copied {
                out.end_line(self.line_end);
            }
            copied = stretch.bytes.start;
            for edit in self.edits.all[stretch.events.clone()].iter().filter(|edit| edit.changes()) {
                out.copy::<96>(bytes, copied..edit.before.start as usize);
                out.copy::<{ edits::WIDTH }>(&edit.text, 0..edit.length.into());
                copied = edit.before.end as usize;
            }
            out.copy::<96>(bytes, copied..stretch.bytes.end);
            copied = stretch.bytes.end;
        }
        let end = out.end();
        data.truncate(end);
    }

    #[inline(never)]
    fn log(&self, bytes: &[u8], batch: &Batch, log: &Log, out: &mut Vec<u8>) {
        let most = 2 * Counter::MOST_DIGITS + log.longest_middle + 2 * (edits::WIDTH + 3);
        let mut cursor = Cursor::new(out, self.records.iter().map(|records| records.events.len() * most).sum());
        let (mut id, mut row) = (Counter::default(), Counter::default());
        for Records { events, shift } in &self.records {
            let pairs = batch.events[events.clone()].iter().zip(&self.edits.all[events.clone()]);
            for (event, edit) in pairs.filter(|(_, edit)| edit.changes()) {
                id.write(batch.positions[event.row as usize] as u64, &mut cursor);
                cursor.push(b',');
                row.write(shift.wrapping_add(event.row.into()), &mut cursor);
                let (middles, middle) = log.middle(event.action);
                cursor.copy::<48>(middles, middle);
                cursor.cell(bytes, wide(&edit.before), log.may_need_quotes);
                cursor.push(b',');
                cursor.cell(&edit.text, 0..edit.logged_length.into(), log.may_need_quotes);
                cursor.push(b'\n');
            }
        }
        let end = cursor.end();
        out.truncate(end);
    }
}
