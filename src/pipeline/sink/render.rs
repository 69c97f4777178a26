//! Turns what leaves the router into the bytes of every output.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::episodes::EpisodeSpan;
use super::portions::Portions;
use super::shortcut::{Destination, Shortcut};
use super::{Lineage, Outputs, Writers};
use crate::compiler::plan::Plan;
use crate::data::table::Word;
use crate::engine::pollute::{Adapt, Differ, Emission, Packed, Tuple, TupleRef, filler};
use crate::engine::{Batch, stretches_between};
use crate::error::Fault;
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, Regroup, Writer, end_line};
use crate::pipeline::spill::Sorter;
use crate::pipeline::{Halt, Pacer};

/// Copies and a long flush can make any amount of output from one chunk, so it is written out at this size.
const MOST_BYTES: usize = 2 << 20;

/// A tuple that waits, with what its writer packed; that is nothing if it is dropped.
pub type PackedTuple = Packed<Vec<u8>>;

/// What waits to be sorted.
#[derive(Serialize, Deserialize)]
struct Sorted {
    packed: PackedTuple,
    copy: Option<u32>,
    rows: u32,
}

impl Sorted {
    fn read(bytes: &[u8]) -> Result<Self, Fault> {
        postcard::from_bytes(bytes).map_err(|_| Fault::new("the temporary file of the sort is damaged"))
    }
}

/// Sorts rows again, by the files that they go to.
fn regrouped(sorter: Sorter, regrouping: &dyn Regroup) -> Result<Sorter, Fault> {
    let (mut by_file, mut file) = (Sorter::default(), 0);
    sorter.drain(|_, bytes| {
        let mut sorted = Sorted::read(bytes)?;
        file = regrouping.place(&mut sorted.packed.row, sorted.rows).unwrap_or(file);
        by_file.push(file, &postcard::to_stdvec(&sorted).expect("writing to memory cannot fail"))
    })?;
    Ok(by_file)
}

type Flush<'a> = &'a mut dyn FnMut(&mut Portions) -> Result<(), Halt>;

pub struct Renderer<'a> {
    plan: &'a Plan,
    writers: &'a Writers,
    data: Box<dyn Writer>,
    clean: Option<Box<dyn Writer>>,
    line_end: &'static [u8],
    differ: Differ<'a>,
    shortcut: Option<Shortcut<'a>>,
    portions: Portions,
    /// Whether the rows go to the sorter, and not yet to the outputs.
    sorts: bool,
    pub pacer: Option<Pacer>,
    pub next_row: u64,
    /// The count of records for each rule.
    pub counts: Vec<u64>,
}

impl<'a> Renderer<'a> {
    pub fn new(plan: &'a Plan, writers: &'a Writers) -> Self {
        Self {
            plan,
            writers,
            data: writers.data.fork(),
            clean: writers.clean.as_ref().map(|clean| clean.fork()),
            line_end: writers.data.line_end(),
            differ: Differ::new(plan, writers.adapt.as_deref().map(|adapt| adapt as _)),
            shortcut: Shortcut::new(plan, writers),
            portions: Portions::default(),
            sorts: plan.sorts || writers.data.regrouping().is_some(),
            pacer: None,
            next_row: 1,
            counts: vec![0; plan.rules.len()],
        }
    }

    /// Another of the same outputs, without the pacer.
    pub fn fork(&self) -> Self {
        Self::new(self.plan, self.writers)
    }

    pub fn adapt(&self) -> Option<Adapt<'a>> {
        self.writers.adapt.as_deref().map(|adapt| adapt as _)
    }

    pub fn pack(&mut self, chunk: &dyn Chunk, batch: &Batch, tuple: &Tuple) -> PackedTuple {
        self.differ.settle(chunk, batch, tuple);
        let mut row = Vec::new();
        self.data.pack(chunk, tuple.row as usize, &mut self.differ.diff, &mut row);
        PackedTuple { diff: self.differ.diff.clone(), row }
    }

    /// For a tuple that is dropped, which the writer must not see: it may be unfit for the output.
    pub fn pack_records(&mut self, chunk: &dyn Chunk, batch: &Batch, tuple: &Tuple) -> PackedTuple {
        self.differ.settle(chunk, batch, tuple);
        PackedTuple { diff: self.differ.diff.clone(), row: Vec::new() }
    }

    /// Renders the chunk for `--clean`.
    pub fn clean_copy(&mut self, chunk: &dyn Chunk, batch: &Batch, with_bad_rows: bool) {
        let Some(clean) = self.clean.as_mut().filter(|_| chunk.downcast::<RawMessage>().is_none()) else { return };
        let left_out = batch.bad.iter().filter(|_| !with_bad_rows).map(|bad| bad.row as usize);
        for row in stretches_between(left_out, batch.rows()).into_iter().flatten() {
            self.differ.settle(chunk, batch, &Tuple::whole(row as u32, 0..0));
            clean.row(chunk, row, &mut self.differ.diff, &mut self.portions.clean.bytes);
        }
    }

    pub fn render(
        &mut self,
        chunk: &dyn Chunk,
        batch: &Batch,
        emissions: impl Iterator<Item = Emission<PackedTuple>>,
        flush: Flush<'_>,
    ) -> Result<(), Halt> {
        self.shortcut.iter_mut().for_each(|shortcut| shortcut.begin(chunk, batch));
        for emission in emissions {
            match emission {
                Emission::Rows { rows, events } => self.rows(chunk, batch, rows, events),
                Emission::Bad(row) => self.tuple(chunk, batch, &Tuple::whole(row, 0..0), None, true),
                Emission::Filler(bytes) if self.sorts && !filler::is_surplus(&bytes) => {
                    self.portions.fillers.extend(bytes)
                }
                Emission::Filler(bytes) if self.data.keeps_fillers() => {
                    self.leave_shortcut(chunk, batch);
                    self.next_line();
                    self.data.filler(&bytes, &mut self.portions.data.bytes);
                }
                Emission::Filler(_) => {}
                Emission::NotBefore(time) => self.wait_for(time, (chunk, batch), flush)?,
                Emission::Tuple { reference: TupleRef::InBatch(tuple), copy, rows: rows @ 0..=1 } => {
                    if rows == 0 || copy.is_some() || !self.takes_shortcut(chunk, batch, &tuple) {
                        self.tuple(chunk, batch, &tuple, copy, rows == 1);
                    }
                }
                Emission::Tuple { reference, copy, rows } => {
                    let packed = match reference {
                        TupleRef::InBatch(tuple) => self.pack(chunk, batch, &tuple),
                        TupleRef::Packed(packed) => *packed,
                    };
                    self.leave_shortcut(chunk, batch);
                    self.packed(chunk, Sorted { packed, copy, rows }, flush)?;
                }
            }
        }
        self.leave_shortcut(chunk, batch);
        self.flush(chunk, flush)
    }

    /// For a thread that has the outputs to itself.
    pub fn render_to(
        &mut self,
        chunk: &dyn Chunk,
        batch: &Batch,
        emissions: impl Iterator<Item = Emission<PackedTuple>>,
        outputs: &mut Outputs,
    ) -> Result<(), Fault> {
        self.render(chunk, batch, emissions, &mut |portions| Ok(outputs.write(portions)?)).map_err(Halt::into_fault)
    }

    /// Renders all that waits to be sorted, and completes the outputs. `trailer` stood after the last row.
    pub fn finish(&mut self, mut outputs: Outputs, trailer: Vec<u8>) -> Result<(), Fault> {
        let (chunk, batch) = (&*(self.writers.new_chunk)(), Batch::default());
        let (mut sorter, fillers) = outputs.take_unsorted();
        if let Some(regrouping) = self.data.regrouping() {
            sorter = regrouped(sorter, regrouping)?;
        }
        (self.sorts, self.next_row) = (false, 1);
        let flush: Flush<'_> = &mut |portions| Ok(outputs.write(portions)?);
        sorter.drain(|time, bytes| {
            if time != Word::MAX {
                self.wait_for(time, (chunk, &batch), flush).map_err(Halt::into_fault)?;
            }
            self.packed(chunk, Sorted::read(bytes)?, flush).map_err(Halt::into_fault)
        })?;
        self.flush(chunk, flush).map_err(Halt::into_fault)?;
        outputs.finish(&if self.data.keeps_fillers() { [fillers, trailer].concat() } else { Vec::new() })
    }

    /// Sends what is rendered, if the next row is not due yet.
    fn wait_for(&mut self, time: Word, (chunk, batch): (&dyn Chunk, &Batch), flush: Flush<'_>) -> Result<(), Halt> {
        if self.pacer.as_mut().and_then(|pacer| pacer.time_until(time)).is_some() {
            self.leave_shortcut(chunk, batch);
            self.flush(chunk, flush)?;
            self.pacer.iter_mut().try_for_each(|pacer| pacer.wait_for(time))?;
        }
        Ok(())
    }

    fn flush(&mut self, chunk: &dyn Chunk, flush: Flush<'_>) -> Result<(), Halt> {
        self.portions.data.records.end_row = self.next_row;
        self.data.seal(chunk, &mut self.portions.data)?;
        self.writers.log.iter().try_for_each(|log| log.seal(&mut self.portions))?;
        self.clean.iter_mut().try_for_each(|clean| clean.seal(chunk, &mut self.portions.clean))?;
        flush(&mut self.portions)
    }

    fn rows(&mut self, chunk: &dyn Chunk, batch: &Batch, mut rows: Range<u32>, mut events: Range<u32>) {
        while !rows.is_empty() {
            if let Some(shortcut) = &mut self.shortcut {
                let first = rows.start;
                shortcut.take_rows((chunk, batch), (&mut rows, &mut events), self.next_row, &mut self.portions);
                self.next_row += u64::from(rows.start - first);
            }
            if let Some(tuple) = Tuple::of_rows(batch, rows.clone(), events.clone()).next() {
                (rows.start, events.start) = (rows.start + 1, tuple.shared.end);
                if !self.takes_shortcut(chunk, batch, &tuple) {
                    self.tuple(chunk, batch, &tuple, None, true);
                }
            }
        }
    }

    /// Whether a tuple that leaves once could go the short way.
    #[inline]
    fn takes_shortcut(&mut self, chunk: &dyn Chunk, batch: &Batch, tuple: &Tuple) -> bool {
        let Some(shortcut) = &mut self.shortcut else { return false };
        let taken = shortcut.take_tuple((chunk, batch), tuple, self.next_row, &mut self.portions);
        self.next_row += u64::from(taken);
        taken
    }

    /// Brings the output and the log up to date, before anything goes the long way.
    #[inline]
    fn leave_shortcut(&mut self, chunk: &dyn Chunk, batch: &Batch) {
        if let Some(shortcut) = &mut self.shortcut {
            let (writer, log) = (&mut *self.data, self.writers.log.as_ref());
            shortcut.flush(
                (chunk, batch),
                Destination { writer, portions: &mut self.portions, log, counts: &mut self.counts },
            );
        }
    }

    /// The output's bytes, ready for the next line.
    #[inline]
    fn next_line(&mut self) -> &mut Vec<u8> {
        end_line(&mut self.portions.data.bytes, self.line_end);
        &mut self.portions.data.bytes
    }

    #[inline]
    fn stamp(&mut self, line_start: usize) {
        self.writers.stamper.iter().for_each(|stamper| stamper.stamp(&mut self.portions.data.bytes, line_start));
    }

    #[inline]
    fn tuple(&mut self, chunk: &dyn Chunk, batch: &Batch, tuple: &Tuple, copy: Option<u32>, is_row: bool) {
        if self.sorts {
            let packed = self.pack(chunk, batch, tuple);
            return self.set_aside(&Sorted { packed, copy, rows: is_row.into() });
        }
        self.leave_shortcut(chunk, batch);
        self.differ.settle(chunk, batch, tuple);
        if is_row {
            let start = self.next_line().len();
            self.data.row(chunk, tuple.row as usize, &mut self.differ.diff, &mut self.portions.data.bytes);
            self.stamp(start);
        }
        self.ground_truth(copy, is_row);
    }

    fn packed(&mut self, chunk: &dyn Chunk, sorted: Sorted, flush: Flush<'_>) -> Result<(), Halt> {
        if self.sorts {
            self.set_aside(&sorted);
            return Ok(());
        }
        let Sorted { packed, copy, rows } = sorted;
        self.differ.diff = packed.diff;
        if rows == 0 {
            self.ground_truth(copy, false);
        }
        for _ in 0..rows {
            let start = self.next_line().len();
            self.portions.data.bytes.extend_from_slice(&packed.row);
            self.stamp(start);
            self.ground_truth(copy, true);
            let Portions { data, log, .. } = &self.portions;
            if data.bytes.len() + data.records.size() + log.bytes.len() > MOST_BYTES {
                self.flush(chunk, flush)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn set_aside(&mut self, sorted: &Sorted) {
        self.data.regrouping().iter().for_each(|regrouping| regrouping.count(&sorted.packed.row, sorted.rows));
        let (key, bytes) = (sorted.packed.diff.sort_order(), &mut self.portions.unsorted);
        *bytes = postcard::to_extend(sorted, std::mem::take(bytes)).expect("writing to memory cannot fail");
        self.portions.sort_keys.push((key, bytes.len()));
    }

    /// Adds the diff in hand to the log, the mask and the episodes.
    #[inline]
    fn ground_truth(&mut self, copy: Option<u32>, is_row: bool) {
        let (diff, row) = (&self.differ.diff, is_row.then_some(self.next_row));
        self.next_row += u64::from(is_row);
        let has_records = !diff.entries.is_empty() || copy.is_some();
        if has_records {
            for action in diff.entries.iter().map(|entry| entry.action).chain(copy) {
                self.counts[self.plan.actions[action as usize].subject] += 1;
            }
            self.writers.log.iter().for_each(|log| log.write(diff, row, copy, &mut self.portions));
        }
        if let Some(mask) = self.writers.mask.as_ref().filter(|_| is_row) {
            mask.write(diff, has_records, &mut self.portions.mask.bytes);
        }
        if self.writers.has_lineage && is_row {
            Lineage { source: diff.position, is_dirty: has_records }.write(&mut self.portions.lineage);
        }
        if !diff.episodes.is_empty() {
            self.portions.spans.extend(EpisodeSpan::all_of(diff, row));
        }
    }
}
