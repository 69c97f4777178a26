//! Runs an operator on files, pipes and tables, with all cores.
//!
//! Each thread takes a chunk through every stage, so that it stays in one core's cache. All decode and render at once.
//! Reading, processing and writing each go in the order of the chunks. On live input, a further thread slips in an
//! empty chunk whenever the wall clock lets something out.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::pipe_clock::{PipeClock, TAKEN_FOR_REPLAY};
use super::push::{Pusher, next_turn};
use crate::data::table::Word;
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::live::TICK;
use crate::pipeline::{Halt, Observer, Operator, Ordered, SharedSink, Source, lock, on_threads, with_ticks};

/// Hands out chunks, numbered in their order.
struct Feed<'a> {
    source: Source<'a>,
    has_ended: bool,
    is_first_pass: bool,
    observer: &'a dyn Observer,
}

impl Feed<'_> {
    /// A chunk's ticket, and its first position or its fault.
    fn next(&mut self, chunk: &mut dyn Chunk, tickets: &AtomicU64) -> Option<(u64, Result<Word, Fault>)> {
        if std::mem::replace(&mut self.has_ended, true) {
            return None;
        }
        let read = self.source.read(chunk);
        self.source.handle.take_notices().iter().for_each(|notice| self.observer.notice(notice));
        let read = read.transpose()?;
        self.has_ended = read.is_err();
        self.observer.progress(self.is_first_pass, self.source.rows, self.source.share_read());
        Some((tickets.fetch_add(1, Ordering::Relaxed), read))
    }
}

struct Stages<'a, O: Operator> {
    operator: &'a O,
    /// The next one to be handed out.
    tickets: AtomicU64,
    /// It is locked after the state.
    live: Option<Mutex<PipeClock>>,
    /// With the count of output rows.
    state: Ordered<(O::State, u64)>,
    /// A fault is reported only when all chunks before its own are written, so the first one wins.
    written: Ordered<()>,
}

impl<O: Operator> Stages<'_, O> {
    fn take(
        &self,
        (mut ticket, read): (u64, Result<Word, Fault>),
        (chunk, work): (&mut Box<dyn Chunk>, &mut O::Work),
        sink: &mut impl SharedSink<O>,
    ) -> Result<(), Halt> {
        let (operator, plan) = (self.operator, self.operator.plan());
        let decode =
            |first| operator.decode(&mut **chunk, first, work).map_err(|error| error.into_fault(&**chunk, plan));
        let decoded = read.and_then(decode);

        let mut guard = self.state.wait(ticket)?;
        let (state, rows_out) = &mut *guard;
        let rows = match &decoded {
            Ok(()) => operator.process(state, &**chunk, work).map_err(|error| error.into_fault(&**chunk, plan))?,
            Err(fault) => operator.salvage(state, &**chunk, work).ok_or_else(|| fault.clone())?,
        };
        self.live.iter().for_each(|live| lock(live).observe(operator, work, chunk.rows()));
        sink.inspect(state, &**chunk, work);
        let turn = next_turn(&mut ticket, rows_out, rows);
        // No later chunk may follow a fault.
        if decoded.is_ok() {
            self.state.pass(guard)
        } else {
            drop(guard)
        }

        sink.write(turn, chunk, work)?;
        Ok(decoded?)
    }

    /// Moves the clock of a live input, and tells whether something is due.
    fn tick(&self, live: &Mutex<PipeClock>, observer: &dyn Observer) -> bool {
        let (guard, mut live) = (self.state.lock(), lock(live));
        if live.is_puzzling(|| self.operator.oldest_waiting(&guard.0).is_some()) {
            observer.notice(TAKEN_FOR_REPLAY);
        }
        live.tick() && self.operator.is_due(&guard.0, &mut live.clock)
    }

    /// Lets that out, after the chunks that have been read.
    fn advance(
        &self,
        live: &Mutex<PipeClock>,
        mut empty: Box<dyn Chunk>,
        sink: &mut impl SharedSink<O>,
    ) -> Result<(), Halt> {
        let (ticket, work) = (self.tickets.fetch_add(1, Ordering::Relaxed), &mut O::Work::default());
        let mut guard = self.state.wait(ticket)?;
        let (state, rows_out) = &mut *guard;
        let rows = self.operator.advance(state, &lock(live).clock, work)?;
        sink.inspect(state, &*empty, work);
        let turn = next_turn(&mut { ticket }, rows_out, rows);
        self.state.pass(guard);
        sink.write(turn, &mut empty, work)?;
        self.written.pass(self.written.wait(ticket)?);
        Ok(())
    }
}

pub fn run<O, K>(source: Source<'_>, operator: &O, sink: K, observer: &dyn Observer) -> Result<K::Totals, Fault>
where
    O: Operator<State: Send> + Sync,
    K: SharedSink<O>,
{
    // A replay has one clock, and one thread keeps up with it.
    let threads = if operator.plan().paced { 1 } else { source.useful_threads() };
    let (handle, new_chunk) = (source.handle.clone(), source.reader.new_chunk());
    let is_first_pass = !operator.plan().probes.is_empty();
    let live = PipeClock::of(&source, operator).map(Mutex::new);
    let ticker = live.is_some().then(|| Mutex::new(sink.fork()));
    let feed = Mutex::new(Feed { source, has_ended: false, is_first_pass, observer });
    let (state, written) = (Ordered::new(Default::default()), Ordered::new(()));
    let stages = Stages { operator, tickets: AtomicU64::new(0), live, state, written };
    // Each thread takes the last handle, and the first is left to cancel with.
    let mut sinks: Vec<_> = (0..threads).map(|_| sink.fork()).collect();
    sinks.push(sink);
    let sinks = Mutex::new(sinks);

    let work = || {
        let mut sink = lock(&sinks).pop().expect("each thread has a handle");
        let (mut chunk, mut work) = (new_chunk(), O::Work::default());
        loop {
            let Some((ticket, read)) = lock(&feed).next(&mut *chunk, &stages.tickets) else { return Ok(sink) };
            let outcome = stages.take((ticket, read), (&mut chunk, &mut work), &mut sink);
            let turn = stages.written.wait(ticket)?;
            outcome?;
            stages.written.pass(turn);
        }
    };
    let cancel = || {
        lock(&sinks)[0].cancel();
        stages.state.cancel();
        stages.written.cancel();
        handle.close();
    };
    let mut ticked = Ok(());
    let tick = || {
        let step = || match stages.live.as_ref().zip(ticker.as_ref()) {
            Some((live, sink)) if stages.tick(live, observer) => stages.advance(live, new_chunk(), &mut *lock(sink)),
            _ => Ok(()),
        };
        if ticked.is_ok() {
            ticked = on_threads(1, step, cancel).map(drop);
        }
    };
    let worked = with_ticks(ticker.is_some().then_some(TICK), tick, || on_threads(threads, work, cancel));
    let mut sink = ticked.and(worked)?.into_iter().next().expect("this thread has worked");
    drop((sinks, ticker));

    let (mut state, rows_out) = stages.state.into_inner();
    Pusher::after(stages.written.serving(), rows_out).finish((operator, &mut state), new_chunk(), &mut sink)?;
    sink.close()
}
