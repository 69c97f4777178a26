//! Renders polluted tuples on every thread, and writes them in order.

use std::mem::take;
use std::sync::Arc;

use super::Outcome;
use crate::data::text::quote;
use crate::engine::Batch;
use crate::engine::pollute::{Adapt, CleanCells};
use crate::error::Fault;
use crate::io::format::message::RawMessage;
use crate::io::format::{Chunk, LateValue};
use crate::pipeline::sink::{Outlets, Outputs, Renderer, Writers};
use crate::pipeline::{
    Compiled, Halt, Observer, OnBadRow, Ordered, Pacer, Pollute, PolluteState, PolluteWork, SharedSink, Sink, Source,
    Turn,
};

/// Sees each batch on which the rules have run, in order.
pub trait Inspector: Send {
    fn add(&mut self, cells: &dyn CleanCells, batch: &Batch, adapt: Option<Adapt<'_>>);
}

pub struct PolluteSink<'a> {
    shared: Arc<Ordered<Shared<'a>>>,
    renderer: Renderer<'a>,
    passes_bad_rows: bool,
    /// What the state has counted since the last write.
    seen: Outcome,
}

struct Shared<'a> {
    outputs: Outputs,
    inspector: Option<&'a mut dyn Inspector>,
    outcome: Outcome,
    trailer: Vec<u8>,
    /// Is told of the first key that `all` cannot reach, if there can be one.
    observer: Option<&'a dyn Observer>,
}

impl<'a> PolluteSink<'a> {
    pub fn new(
        source: &Source<'_>,
        Compiled { program, machine, .. }: &'a Compiled,
        writers: &'a Writers,
        outlets: Outlets,
        (inspector, observer): (Option<&'a mut dyn Inspector>, &'a dyn Observer),
    ) -> Result<Self, Fault> {
        let (plan, job) = (&machine.plan, source.job);
        let outputs = Outputs::new(writers, plan, &program.zone, outlets)?;
        let items = plan.edited().into_iter().filter(|&column| plan.columns[column].location.within().is_some());
        let absent_items = items.map(|column| (column, 0)).collect();
        let outcome = Outcome { records: vec![0; plan.rules.len()], absent_items, ..Outcome::default() };
        let has_all = source.scenario.modules.mentions().has_all && source.declarations.schema.is_none();
        let observer = has_all.then_some(observer);
        let shared = Arc::new(Ordered::new(Shared { outputs, inspector, outcome, trailer: Vec::new(), observer }));
        let mut renderer = Renderer::new(plan, writers);
        renderer.pacer = job.pace.map(|pace| Pacer::new(pace, source.handle.clone()));
        Ok(Self { shared, renderer, passes_bad_rows: job.on_bad_row == OnBadRow::Pass, seen: Outcome::default() })
    }
}

fn unreached(chunk: &dyn Chunk, late: &LateValue) -> String {
    format!(
        "{}: the key {} appears after the columns were fixed, so `all` does not reach it or any other new key; \
         declare them in a `schema`",
        chunk.place(late.row),
        quote(&late.key)
    )
}

fn add_records(totals: &mut [u64], renderer: &mut Renderer<'_>) {
    totals.iter_mut().zip(&mut renderer.counts).for_each(|(total, count)| *total += take(count));
}

impl Sink<Pollute<'_, Vec<u8>>> for PolluteSink<'_> {
    fn inspect(&mut self, state: &mut PolluteState<Vec<u8>>, chunk: &dyn Chunk, work: &PolluteWork<Vec<u8>>) {
        let PolluteState { rules, router } = state;
        router.pack_waiting(|tuple| self.renderer.pack(chunk, &work.batch, tuple));
        (self.seen.delayed, self.seen.moved) = (take(&mut router.delayed), take(&mut router.moved));
        self.seen.time_stalled = rules.time_stalled;
    }

    fn write(&mut self, turn: Turn, chunk: &mut Box<dyn Chunk>, work: &mut PolluteWork<Vec<u8>>) -> Result<(), Halt> {
        let (Self { shared, renderer, passes_bad_rows, seen }, PolluteWork { batch, emissions, .. }) =
            (&mut *self, &mut *work);
        renderer.next_row = turn.rows.start;
        renderer.clean_copy(&**chunk, batch, *passes_bad_rows);
        let mut write = |portions: &mut _| Ok(shared.wait(turn.ticket)?.outputs.write(portions)?);
        renderer.render(&**chunk, batch, emissions.drain(..), &mut write)?;

        let mut guard = shared.wait(turn.ticket)?;
        let Shared { inspector, outcome, trailer, observer, .. } = &mut *guard;
        if let Some(late) = observer.and_then(|_| chunk.late_values(1).into_iter().next()) {
            observer.take().into_iter().for_each(|observer| observer.notice(&unreached(&**chunk, &late)));
        }
        for (&column, absent) in &mut outcome.absent_items {
            *absent += (0..batch.rows()).filter(|&row| !chunk.has_cell(row, column)).count() as u64;
        }
        inspector.iter_mut().for_each(|inspector| inspector.add(&**chunk, batch, renderer.adapt()));
        let is_tombstone = RawMessage::tombstone_in(&**chunk).is_some();
        outcome.rows_in += if is_tombstone { 1 } else { batch.rows() as u64 };
        outcome.bad_rows += if is_tombstone { 0 } else { batch.bad.len() as u64 };
        outcome.rows_out += turn.rows.end - turn.rows.start;
        outcome.delayed += seen.delayed;
        outcome.moved += seen.moved;
        outcome.time_stalled |= seen.time_stalled;
        outcome.undone.absorb(batch.take_undone());
        add_records(&mut outcome.records, renderer);
        trailer.append(&mut work.trailer);
        shared.pass(guard);
        Ok(())
    }
}

impl SharedSink<Pollute<'_, Vec<u8>>> for PolluteSink<'_> {
    type Totals = Outcome;
    type Saved = ();

    fn fork(&self) -> Self {
        Self { shared: self.shared.clone(), renderer: self.renderer.fork(), seen: Outcome::default(), ..*self }
    }

    fn cancel(&self) {
        self.shared.cancel();
    }

    fn flush(&mut self) -> Result<(), Fault> {
        self.shared.lock().outputs.settle()
    }

    fn close(mut self) -> Result<Outcome, Fault> {
        let shared = Arc::into_inner(self.shared).expect("every other handle is gone");
        let Shared { outputs, mut outcome, trailer, .. } = shared.into_inner();
        self.renderer.finish(outputs, trailer)?;
        add_records(&mut outcome.records, &mut self.renderer);
        Ok(outcome)
    }
}
