//! Writes the rows that have been through the steps, each from the chunk that it came in.

use std::ops::Range;

use super::found::Found;
use super::pending::{Decoded, Pending, take_filler};
use super::scores::Scores;
use super::{EventPlan, Outlets, StepCounts};
use crate::compiler::plan::{Effect, Plan};
use crate::data::table::Word;
use crate::data::time::Zone;
use crate::engine::pollute::{Emission, TupleRef, filler};
use crate::engine::repair::{Row, RowStatus};
use crate::engine::{BadRow, Batch};
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::bad_row;
use crate::pipeline::sink::{Outputs, PackedTuple, Renderer, Writers};

/// A large window lets any number of rows leave at once, and they are written out in parts of this many.
const MOST_ROWS: usize = 8192;

pub struct RowWriter<'a> {
    event_plan: &'a EventPlan,
    renderer: Renderer<'a>,
    outputs: Outputs,
    found: Option<Found<'a>>,
    scores: Option<Scores<'a>>,
    pub pending: Pending,
    empty: Box<dyn Chunk>,
    /// The first position of the latest chunk, until it is known whether that has to wait.
    newcomer: Option<Word>,
    emissions: Vec<Emission<PackedTuple>>,
    pub stats: StepCounts,
}

impl<'a> RowWriter<'a> {
    pub fn new(event_plan: &'a EventPlan, writers: &'a Writers, outlets: Outlets) -> Result<Self, Fault> {
        let plan = &event_plan.plan;
        Ok(Self {
            event_plan,
            renderer: Renderer::new(plan, writers),
            outputs: Outputs::new(writers, plan, &Zone::default(), outlets.rows)?,
            found: outlets.found.map(|outlet| Found::new(&plan.columns, outlet)).transpose()?,
            scores: outlets.scores.map(|outlet| Scores::new(&plan.rules, outlet)).transpose()?,
            pending: Pending::new(writers.new_chunk),
            empty: (writers.new_chunk)(),
            newcomer: None,
            emissions: Vec::new(),
            stats: StepCounts::new(plan),
        })
    }

    /// Keeps a chunk of which the steps get the first `rows`, and puts another in its place.
    pub fn admit(&mut self, chunk: &mut Box<dyn Chunk>, batch: &mut Batch, rows: usize) {
        self.stats.rows_in += rows as u64;
        self.newcomer = batch.positions.first().copied();
        self.pending.keep(chunk, batch, rows);
    }

    /// `loading` is the plan by which the cells were read.
    pub fn note_misfits(&mut self, loading: &Plan, chunk: &dyn Chunk, misfits: &[BadRow]) {
        for (row, column) in misfits.iter().filter_map(|misfit| Some((misfit.row as usize, misfit.column?))) {
            self.stats.add_misfit(column, || (chunk.place(row), bad_row::misfit(chunk, loading, row, column)));
        }
    }

    /// `first_row` is the number of the next row of the output.
    pub fn write(&mut self, rows: &[Row], first_row: u64) -> Result<(), Fault> {
        self.renderer.next_row = first_row;
        let (is_shuffled, mut rest) = (self.event_plan.plan.has(|effect| effect == Effect::Hold), rows);
        while !rest.is_empty() {
            // Rows of several chunks that take turns would make a record batch at each turn, so they go in one part.
            let some = &rest[..rest.len().min(MOST_ROWS)];
            let home = self.pending.at(some[if is_shuffled { some.len() / 2 } else { 0 }].position).positions();
            let count = some.iter().take_while(|row| is_shuffled || home.contains(&row.position)).count();
            self.write_part(&some[..count], home)?;
            rest = &rest[count..];
        }
        while let Some(blanks) = filler::take_surplus(&mut self.pending.filler) {
            let emissions = [Emission::Filler(blanks)].into_iter();
            self.renderer.render_to(&*self.empty, &Batch::default(), emissions, &mut self.outputs)?;
        }
        self.newcomer.take().into_iter().for_each(|first_position| self.pending.shrink(first_position));
        rows.iter().for_each(|row| self.stats.add(row, self.event_plan.keeps(row)));
        self.scores.iter_mut().try_for_each(|scores| scores.write(rows))?;
        self.found.iter_mut().try_for_each(|found| found.write(rows))
    }

    /// Renders rows against the chunk with the positions `home`. Those of other chunks are packed first.
    fn write_part(&mut self, rows: &[Row], home: Range<Word>) -> Result<(), Fault> {
        let Self { event_plan, renderer, outputs, pending, emissions, .. } = self;
        let mut at_home = 0;
        pending.at(home.start).batch.events.clear();
        for some in rows.chunk_by(|a, b| home.contains(&a.position) && home.contains(&b.position)) {
            let (decoded, is_home) = (pending.at(some[0].position), home.contains(&some[0].position));
            let mut leaving = some.len();
            for row in some {
                if row.is_added() {
                    let events = decoded.batch.events.len();
                    let tuple = event_plan.enter(row, &mut decoded.batch);
                    let mut packed = Box::new(renderer.pack(&*decoded.chunk, &decoded.batch, &tuple));
                    event_plan.settle_added(row, &mut packed.diff);
                    emissions.push(Emission::Tuple { reference: TupleRef::Packed(packed), copy: None, rows: 1 });
                    decoded.batch.events.truncate(events);
                    leaving -= 1;
                    continue;
                }
                let (tuple, rows) = (event_plan.enter(row, &mut decoded.batch), u32::from(event_plan.keeps(row)));
                emissions.extend(take_filler(&mut decoded.batch, tuple.row).map(Emission::Filler));
                if !is_home {
                    let pack = if rows == 0 { Renderer::pack_records } else { Renderer::pack };
                    let packed = Box::new(pack(renderer, &*decoded.chunk, &decoded.batch, &tuple));
                    emissions.push(Emission::Tuple { reference: TupleRef::Packed(packed), copy: None, rows });
                    decoded.batch.events.clear();
                } else if row.is_kept() {
                    Emission::push_rows(emissions, tuple.row..tuple.row + 1, tuple.shared);
                } else if row.status == RowStatus::Malformed && rows == 1 {
                    emissions.push(Emission::Bad(tuple.row));
                } else {
                    emissions.push(Emission::Tuple { reference: TupleRef::InBatch(tuple), copy: None, rows });
                }
            }
            if is_home { at_home += leaving } else { pending.release(some[0].position, leaving) }
        }
        let Decoded { chunk, batch } = pending.at(home.start);
        let rendered = renderer.render_to(&**chunk, batch, emissions.drain(..), outputs);
        batch.events.clear();
        pending.release(home.start, at_home);
        rendered
    }

    /// Waits until all that was written has arrived.
    pub fn settle(&mut self) -> Result<(), Fault> {
        self.outputs.settle()
    }

    pub fn finish(mut self) -> Result<StepCounts, Fault> {
        self.renderer.finish(self.outputs, self.pending.filler)?;
        self.found.into_iter().try_for_each(|found| found.sink.finish(b""))?;
        self.scores.into_iter().try_for_each(|scores| scores.sink.finish(b""))?;
        self.stats.records = self.renderer.counts;
        Ok(self.stats)
    }
}
