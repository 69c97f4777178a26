//! Puts tuples in the order of the output, and numbers its rows.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::waiting::{Outage, Waiter, Waiting};
use super::{Packed, Tuple, TupleRef};
use crate::compiler::plan::{Effect, MOST_COPIES, Plan};
use crate::data::table::{NULL, Word};
use crate::engine::{Batch, LiveClock, Stop};
use crate::runtime::Event;

pub enum Emission<P> {
    /// Rows that leave as they came, once each, with these events.
    Rows {
        rows: Range<u32>,
        events: Range<u32>,
    },
    /// A tuple, or copies of it by a `duplicate` action, as that many output rows. One that is dropped is no row, but
    /// its record stands here.
    Tuple {
        reference: TupleRef<P>,
        copy: Option<u32>,
        rows: u32,
    },
    /// A bad row that passes through.
    Bad(u32),
    Filler(Vec<u8>),
    /// In a paced run: what follows leaves no sooner than this event time.
    NotBefore(Word),
}

impl<P> Emission<P> {
    /// Rows that follow each other in their chunk make one emission, and so are copied in one go.
    #[inline]
    pub fn push_rows(out: &mut Vec<Self>, rows: Range<u32>, events: Range<u32>) {
        match out.last_mut() {
            Some(Self::Rows { rows: run, events: all }) if run.end == rows.start => {
                (run.end, all.end) = (rows.end, events.end)
            }
            _ => out.push(Self::Rows { rows, events }),
        }
    }
}

/// Its fields, in their order, belong to the format of saved state.
#[derive(Serialize, Deserialize)]
pub struct Router<P> {
    waiting: Waiting<P>,
    /// A filler leaves with the row after it, so that none comes between rows that should have ended the output.
    filler: Vec<u8>,
    arrivals: u64,
    latest_to_leave: u64,
    pub rows_out: u64,
    /// How many tuples were delayed, and how many of them were overtaken.
    #[serde(skip)]
    pub delayed: u64,
    #[serde(skip)]
    pub moved: u64,
}

impl<P> Default for Router<P> {
    fn default() -> Self {
        let (waiting, filler) = Default::default();
        Self { waiting, filler, arrivals: 0, latest_to_leave: 0, rows_out: 0, delayed: 0, moved: 0 }
    }
}

/// Sorted rows are paced as they leave the sort.
fn is_paced(plan: &Plan) -> bool {
    plan.paced && !plan.sorts
}

/// Whether a key's next tuple, which would end its outage, is waited for no longer.
fn is_over(clock: &LiveClock, slot: u32) -> bool {
    clock.is_silent(slot)
        && clock.outages.get(&slot).is_none_or(|&(position, end)| end <= clock.event_time_since(position))
}

/// On live input, a delayed tuple also leaves once the wall clock has covered what was left of its delay, and a held
/// one once its key is silent and the duration of its outage, if any, is over.
impl<T> Router<Packed<T>> {
    /// Tells the clock of a batch on which the machine has run, and gives its greatest event time.
    pub fn observe(plan: &Plan, batch: &Batch, clock: &mut LiveClock) -> Word {
        if plan.has(|effect| effect == Effect::Hold) {
            batch.good_rows().into_iter().flatten().for_each(|row| clock.hear(batch.slots[row]));
            for events in batch.events.chunk_by(|one, next| one.row == next.row) {
                let holds = events.iter().filter(|event| plan.actions[event.action as usize].effect == Effect::Hold);
                let row = events[0].row as usize;
                match holds.map(|hold| hold.extra).max() {
                    None => {}
                    Some(NULL) => _ = clock.outages.remove(&batch.slots[row]),
                    Some(end) => _ = clock.outages.insert(batch.slots[row], (batch.positions[row], end)),
                }
            }
        }
        clock.mark_all(batch)
    }

    pub fn is_due(&self, clock: &mut LiveClock) -> bool {
        if self.waiting.held_keys().any(|slot| is_over(clock, slot)) {
            return true;
        }
        if self.waiting.next_due().is_none_or(|due| due >= clock.event_time_since(0)) {
            return false;
        }
        if self.waiting.any_has_passed(|packed| clock.event_time_since(packed.diff.position)) {
            return true;
        }
        // Rows that were further ahead have long left, and would cause this search again and again.
        self.waiting()
            .map(|packed| packed.diff.position)
            .min()
            .into_iter()
            .for_each(|first| clock.forget_before(first));
        false
    }

    pub fn advance(&mut self, clock: &LiveClock, out: &mut Vec<Emission<Packed<T>>>) {
        self.waiting.end_outages_of(|slot| is_over(clock, slot)).into_iter().for_each(|waiter| self.leave(waiter, out));
        let reached = |packed: &Packed<T>| clock.event_time_since(packed.diff.position);
        let passed = self.waiting.take_passed(clock.event_time_since(0), reached);
        passed.into_iter().for_each(|waiter| self.leave(waiter, out));
    }
}

impl<P> Router<P> {
    /// Between batches: the tuples that have not left yet.
    pub fn waiting(&self) -> impl Iterator<Item = &P> {
        self.waiting.packed()
    }

    /// Appends what leaves during a batch on which the machine has run. Batches must come in order.
    pub fn route(
        &mut self,
        plan: &Plan,
        batch: &Batch,
        passes_bad_rows: bool,
        out: &mut Vec<Emission<P>>,
    ) -> Result<(), Stop> {
        let moves_tuples = plan.has(Effect::moves) || plan.paced;
        let (mut bad, mut fillers) = (batch.bad.iter().peekable(), batch.fillers.iter().peekable());
        let (mut row, mut event, rows) = (0, 0, batch.rows() as u32);
        loop {
            self.filler.extend(fillers.next_if(|(before, _)| *before == row).iter().flat_map(|(_, bytes)| bytes));
            out.extend(std::iter::from_fn(|| super::filler::take_surplus(&mut self.filler)).map(Emission::Filler));
            if row == rows {
                break;
            }
            if bad.next_if(|bad| bad.row == row).is_some() {
                if passes_bad_rows {
                    self.leave_filler(out);
                    self.pass(1);
                    out.push(Emission::Bad(row));
                }
                row += 1;
                continue;
            }
            let end =
                rows.min(bad.peek().map_or(rows, |bad| bad.row)).min(fillers.peek().map_or(rows, |filler| filler.0));
            if moves_tuples {
                for row in row..end {
                    let count = batch.events[event as usize..].iter().take_while(|event| event.row == row).count();
                    self.route_row(plan, batch, row, event..event + count as u32, out)?;
                    event += count as u32;
                }
            } else {
                let first = std::mem::replace(&mut event, batch.events.partition_point(|event| event.row < end) as u32);
                self.leave_filler(out);
                self.leave_as_they_came(row..end, first..event, out);
            }
            row = end;
        }
        Ok(())
    }

    /// Must follow [`Router::route`]: packs the tuples that wait and still point into the batch.
    pub fn pack_waiting(&mut self, pack: impl FnMut(&Tuple) -> P) {
        self.waiting.outlive_batch(pack);
    }

    /// At the end of the input: appends all that still waits, and gives what stands after the last row.
    pub fn finish(&mut self, plan: &Plan, out: &mut Vec<Emission<P>>) -> Vec<u8> {
        self.waiting.end_outages_of(|_| true).into_iter().for_each(|waiter| self.leave(waiter, out));
        self.leave_overdue(plan, Word::MAX, out);
        std::mem::take(&mut self.filler)
    }

    /// Between batches: appends the waiting tuples that have a label, as if the input ended here for them alone.
    pub fn finish_label(&mut self, label: &[u8], label_of: fn(&P) -> Option<&[u8]>, out: &mut Vec<Emission<P>>) {
        self.waiting.take_labelled(label, label_of).into_iter().for_each(|waiter| self.leave(waiter, out));
    }

    /// Like [`Router::route`], for one good row and its events.
    pub fn route_row(
        &mut self,
        plan: &Plan,
        batch: &Batch,
        row: u32,
        events: Range<u32>,
        out: &mut Vec<Emission<P>>,
    ) -> Result<(), Stop> {
        let own = &batch.events[events.start as usize..events.end as usize];
        let action = |event: &Event| &plan.actions[event.action as usize];
        let slot = batch.slots[row as usize];
        let mut flushed = Vec::new();
        if self.waiting.holds(slot) {
            // A run goes on as long as no tuple in its lane breaks it.
            let visits = |lane| lane == 0 || own.iter().any(|event| action(event).lane == lane);
            let lasts = |&(hold, start): &Outage| {
                !visits(plan.actions[hold as usize].lane)
                    || own.iter().any(|event| (event.action, event.value) == (hold, start))
            };
            flushed = self.waiting.end_outages(slot, lasts);
        }
        let time = batch.times[row as usize];
        self.leave_overdue(plan, time, out);
        out.extend((is_paced(plan) && time != NULL).then_some(Emission::NotBefore(time)));
        flushed.into_iter().for_each(|waiter| self.leave(waiter, out));
        self.leave_filler(out);

        if !own.iter().any(|event| action(event).effect.moves()) {
            self.leave_as_they_came(row..row + 1, events, out);
            return Ok(());
        }
        let next_lane =
            |from: u32| (from..events.end).find(|&at| action(&batch.events[at as usize]).effect == Effect::Enter);
        let Some(mut enter) = next_lane(events.start) else {
            return self.dispatch(plan, batch, Tuple::whole(row, events), out);
        };
        let shared = events.start..enter;
        while enter < events.end {
            let (lane, end) =
                (action(&batch.events[enter as usize]).lane as u32, next_lane(enter + 1).unwrap_or(events.end));
            self.dispatch(plan, batch, Tuple { row, lane, shared: shared.clone(), own: enter + 1..end }, out)?;
            enter = end;
        }
        Ok(())
    }

    fn dispatch(&mut self, plan: &Plan, batch: &Batch, tuple: Tuple, out: &mut Vec<Emission<P>>) -> Result<(), Stop> {
        let effect = |event: &Event| plan.actions[event.action as usize].effect;
        let (mut dropped, mut delay, mut copies, mut outages) = (false, 0, 0, Vec::new());
        for event in tuple.events(batch) {
            match effect(event) {
                Effect::Drop => dropped = true,
                Effect::Delay => delay = event.value.saturating_add(delay),
                Effect::Duplicate => copies += event.value,
                Effect::Hold => outages.push((event.action, event.value)),
                _ => {}
            }
        }
        let row = tuple.row as usize;
        if copies > MOST_COPIES {
            let problem = "the rules make more copies of this tuple than the limit of 10,000";
            return Err(Stop { row, problem, help: "lower `copies` in one of them" });
        }
        let (time, slot) = (batch.times[row], batch.slots[row]);
        let mut send = |router: &mut Self, copy, rows, delay: Word| {
            router.arrivals += 1;
            let due = (delay > 0 && time != NULL).then(|| time.saturating_add(delay).min(Word::MAX - 1));
            let reference = TupleRef::InBatch(tuple.clone());
            let waiter = Waiter { reference, copy, rows, arrival: router.arrivals, due, outages: outages.clone() };
            if due.is_none() && outages.is_empty() {
                router.leave(waiter, out)
            } else {
                router.waiting.add(waiter, slot)
            }
        };
        send(self, None, u32::from(!dropped), delay);
        if copies > 0 && !dropped {
            for event in tuple.events(batch).filter(|event| effect(event) == Effect::Duplicate && event.value > 0) {
                send(self, Some(event.action), event.value as u32, delay.saturating_add(event.extra));
            }
        }
        Ok(())
    }

    #[inline]
    fn leave_overdue(&mut self, plan: &Plan, now: Word, out: &mut Vec<Emission<P>>) {
        while let Some(waiter) = self.waiting.overdue(now) {
            out.extend(waiter.due.filter(|_| is_paced(plan)).map(Emission::NotBefore));
            self.leave(waiter, out);
        }
    }

    #[inline]
    fn leave(&mut self, waiter: Waiter<P>, out: &mut Vec<Emission<P>>) {
        let Waiter { reference, copy, rows, arrival, due, .. } = waiter;
        if rows > 0 {
            self.delayed += u64::from(due.is_some());
            self.moved += u64::from(due.is_some() && self.latest_to_leave > arrival);
            self.latest_to_leave = self.latest_to_leave.max(arrival);
            self.rows_out += u64::from(rows);
        }
        out.push(Emission::Tuple { reference, copy, rows });
    }

    #[inline]
    fn leave_filler(&mut self, out: &mut Vec<Emission<P>>) {
        if !self.filler.is_empty() {
            out.push(Emission::Filler(std::mem::take(&mut self.filler)));
        }
    }

    #[inline]
    fn leave_as_they_came(&mut self, rows: Range<u32>, events: Range<u32>, out: &mut Vec<Emission<P>>) {
        self.pass(rows.len() as u64);
        Emission::push_rows(out, rows, events);
    }

    fn pass(&mut self, rows: u64) {
        self.arrivals += rows;
        self.latest_to_leave = self.arrivals;
        self.rows_out += rows;
    }
}
