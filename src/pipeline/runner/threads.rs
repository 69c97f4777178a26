//! Runs an operator on files, pipes and tables, with all cores.
//!
//! Each thread takes a chunk through every stage, so that it stays in one core's cache. All decode and render at once.
//! Reading, processing and writing each go in the order of the chunks.

use std::sync::Mutex;

use super::push::{Pusher, next_turn};
use crate::data::table::Word;
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::{Halt, Observer, Operator, Ordered, SharedSink, Source, lock, on_threads};

/// Hands out chunks, numbered in their order.
struct Feed<'a> {
    source: Source<'a>,
    /// None once the stream has ended.
    next_ticket: Option<u64>,
    is_first_pass: bool,
    observer: &'a dyn Observer,
}

impl Feed<'_> {
    /// A chunk's ticket, and its first position or its fault.
    fn next(&mut self, chunk: &mut dyn Chunk) -> Option<(u64, Result<Word, Fault>)> {
        let (ticket, read) = (self.next_ticket.take()?, self.source.read(chunk));
        self.source.handle.take_notices().iter().for_each(|notice| self.observer.notice(notice));
        let read = read.transpose()?;
        self.next_ticket = read.is_ok().then_some(ticket + 1);
        self.observer.progress(self.is_first_pass, self.source.rows, self.source.share_read());
        Some((ticket, read))
    }
}

struct Stages<'a, O: Operator> {
    operator: &'a O,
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
    let feed = Mutex::new(Feed { source, next_ticket: Some(0), is_first_pass, observer });
    let stages = Stages { operator, state: Ordered::new(Default::default()), written: Ordered::new(()) };
    // Each thread takes the last handle, and the first is left to cancel with.
    let mut sinks: Vec<_> = (0..threads).map(|_| sink.fork()).collect();
    sinks.push(sink);
    let sinks = Mutex::new(sinks);

    let work = || {
        let mut sink = lock(&sinks).pop().expect("each thread has a handle");
        let (mut chunk, mut work) = (new_chunk(), O::Work::default());
        loop {
            let Some((ticket, read)) = lock(&feed).next(&mut *chunk) else { return Ok(sink) };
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
    let mut sink = on_threads(threads, work, cancel)?.into_iter().next().expect("this thread has worked");
    drop(sinks);

    let (mut state, rows_out) = stages.state.into_inner();
    Pusher::after(stages.written.serving(), rows_out).finish((operator, &mut state), new_chunk(), &mut sink)?;
    sink.close()
}
