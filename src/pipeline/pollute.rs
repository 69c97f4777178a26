//! The threads of a run.
//!
//! Each takes a chunk through every stage, so that it stays in one core's cache. Decoding and rendering, and the rules
//! if they keep no state, run on all threads at once. Reading, routing and writing go in the order of the chunks.

use std::sync::Mutex;

use super::first_pass::Tallies;
use super::sink::{Outputs, Pacer, Parcel, Renderer, Writers};
use super::{Halt, Stream, Turns, bad_row, lock, on_threads};
use crate::data::time::Zone;
use crate::engine::pollute::{Departure, Router};
use crate::engine::{Batch, Machine, State, Stop};
use crate::error::Fault;
use crate::io::bytes::Tap;
use crate::io::format::{Chunk, Demand, Kind, Reader};
use crate::jobs::pollute::{Observer, OnBadRow, Outcome, Outlets};
use crate::report::Recorder;
use crate::runtime::Counts;

/// Hands out decoded chunks, numbered in their order.
struct Feed<'a, R> {
    /// The next ticket; none once the stream has ended.
    stream: Mutex<(Stream<'a, R>, Option<u64>)>,
    machine: &'a Machine,
    observer: &'a dyn Observer,
    on_bad_row: OnBadRow,
    threads: usize,
    tap: Tap,
}

/// A thread's chunk and what is made of it.
#[derive(Default)]
struct Load<C> {
    chunk: C,
    batch: Batch,
    /// Stays blank: it serves a plan without state.
    no_state: State,
}

pub fn stopped(chunk: &impl Chunk, stop: Stop) -> Fault {
    Fault::new(format!("{}: {}", chunk.place(stop.row), stop.problem)).help(stop.help)
}

impl<'a, R: Reader> Feed<'a, R> {
    fn new(stream: Stream<'a, R>, machine: &'a Machine, observer: &'a dyn Observer) -> Self {
        let (job, tap) = (stream.job, stream.tap.clone());
        // A replay has one clock, and one thread keeps up with it.
        let threads = if machine.plan.paced { 1 } else { stream.useful_threads() };
        Self { stream: Mutex::new((stream, Some(0))), machine, observer, on_bad_row: job.on_bad_row, threads, tap }
    }

    /// A chunk's ticket, and its fault if it has one. That is reported in its turn, so that the first fault wins.
    fn next(&self, load: &mut Load<R::Chunk>) -> Option<(u64, Result<(), Fault>)> {
        let (plan, Load { chunk, batch, no_state }) = (&self.machine.plan, load);
        let mut guard = lock(&self.stream);
        let (stream, next_ticket) = &mut *guard;
        let ticket = next_ticket.take()?;
        let read = stream.read(chunk);
        self.tap.take_notices().iter().for_each(|notice| self.observer.notice(notice));
        let first_position = match read.transpose()? {
            Ok(first_position) => first_position,
            Err(fault) => return Some((ticket, Err(fault))),
        };
        *next_ticket = Some(ticket + 1);
        self.observer.progress(!plan.probes.is_empty(), stream.rows, stream.share_read());
        drop(guard);

        batch.begin(plan, first_position, chunk.rows());
        chunk.decode(plan, batch);
        batch.settle(plan);
        let outcome = match batch.bad.first() {
            Some(&bad) if self.on_bad_row == OnBadRow::Stop => Err(bad_row::fault(chunk, plan, bad)),
            _ if plan.has_state() => Ok(()),
            _ => self.machine.run(batch, no_state).map_err(|stop| stopped(chunk, stop)),
        };
        Some((ticket, outcome))
    }

    fn on_all_threads<T: Send>(
        &self,
        work: impl Fn() -> Result<T, Halt> + Sync,
        cancel: impl Fn() + Sync,
    ) -> Result<Vec<T>, Fault> {
        on_threads(self.threads, work, || {
            cancel();
            self.tap.close();
        })
    }
}

/// Runs the plan of a first pass.
pub fn survey<R: Reader>(
    mut stream: Stream<'_, R>,
    machine: &Machine,
    tallies: &mut Tallies,
    observer: &dyn Observer,
) -> Result<(), Fault> {
    stream.reader.prepare(&machine.plan, Demand::UsedColumns, stream.job.threads);
    let (feed, tallies) = (Feed::new(stream, machine, observer), Turns::new((tallies, State::default())));
    let work = || {
        let mut load = Load::<R::Chunk>::default();
        while let Some((ticket, outcome)) = feed.next(&mut load) {
            let mut turn = tallies.wait(ticket)?;
            outcome?;
            let (gathered, state) = &mut *turn;
            if machine.plan.has_state() {
                machine.run(&mut load.batch, state).map_err(|stop| stopped(&load.chunk, stop))?;
            }
            gathered.add(&machine.plan, &load.batch)?;
            tallies.pass(turn);
        }
        Ok(())
    };
    feed.on_all_threads(work, || tallies.cancel()).map(drop)
}

struct Order {
    state: State,
    router: Router<Parcel>,
    bad_rows: u64,
    undone: Counts,
}

pub fn pollute<R: Reader>(
    mut stream: Stream<'_, R>,
    machine: &Machine,
    zone: &Zone,
    outlets: Outlets,
    to: Kind,
    observer: &dyn Observer,
    recorder: Option<&mut Recorder<'_>>,
) -> Result<Outcome, Fault> {
    let (plan, passes_bad_rows) = (&machine.plan, stream.job.on_bad_row == OnBadRow::Pass);
    let has_same_rows = plan.keeps_rows() && stream.job.on_bad_row != OnBadRow::Skip;
    let is_alike = has_same_rows && to == stream.kind && outlets.clean.is_none();
    stream.reader.prepare(plan, if is_alike { Demand::SameRows } else { Demand::Everything }, stream.job.threads);
    let writers = Writers::new(&stream, plan, &outlets, to)?;
    let outputs = Turns::new(Outputs::new(&writers, plan, zone, outlets)?);
    let router = Router::new(plan, passes_bad_rows);
    let order = Turns::new(Order { state: State::default(), router, bad_rows: 0, undone: Counts::default() });
    let pacer = Mutex::new(stream.job.pace.map(|pace| Pacer::new(pace, stream.tap.clone())));
    let (feed, recorder) = (Feed::new(stream, machine, observer), recorder.map(Mutex::new));

    let work = || {
        let (mut load, mut departures, mut renderer) = (Load::default(), Vec::new(), Renderer::new(plan, &writers));
        renderer.pacer = lock(&pacer).take();
        while let Some((ticket, outcome)) = feed.next(&mut load) {
            let Load { chunk, batch, .. } = &mut load;
            let mut turn = order.wait(ticket)?;
            let Order { state, router, bad_rows, undone } = &mut *turn;
            renderer.next_row = router.rows_out + 1;
            *bad_rows += batch.bad.len() as u64;
            let outcome = outcome.and_then(|()| {
                let ran = if plan.has_state() { machine.run(batch, state) } else { Ok(()) };
                let routed = ran.and_then(|()| {
                    router.route(plan, batch, &mut departures, |tuple| renderer.pack(chunk, batch, tuple))
                });
                routed.map_err(|stop| stopped(chunk, stop))
            });
            undone.absorb(batch.take_undone());
            order.pass(turn);

            let mut write = |portions: &mut _| Ok(outputs.wait(ticket)?.write(portions)?);
            let outcome = outcome.map_err(Halt::from).and_then(|()| {
                renderer.clean_copy(chunk, batch, passes_bad_rows);
                renderer.render(chunk, batch, departures.drain(..), &mut write)
            });
            let turn = outputs.wait(ticket)?;
            outcome?;
            if let Some(recorder) = &recorder {
                lock(recorder).add(chunk, batch, writers.adapt.as_deref().map(|adapt| adapt as _));
            }
            outputs.pass(turn);
        }
        *lock(&pacer) = renderer.pacer;
        Ok(renderer.counts)
    };
    let cancel = || {
        outputs.cancel();
        order.cancel();
    };
    let mut counts = feed.on_all_threads(work, cancel)?;

    let (Order { state, mut router, bad_rows, undone }, mut outputs) = (order.into_inner(), outputs.into_inner());
    let (mut renderer, mut departures) = (Renderer::new(plan, &writers), Vec::<Departure<Parcel>>::new());
    (renderer.next_row, renderer.pacer) = (router.rows_out + 1, lock(&pacer).take());
    let trailer = router.finish(&mut departures);
    renderer.finish(departures, &mut outputs, trailer)?;
    outputs.finish(&renderer.trailer)?;
    counts.push(renderer.counts);
    Ok(Outcome {
        rows_in: lock(&feed.stream).0.rows,
        rows_out: router.rows_out,
        bad_rows,
        records: (0..plan.rules.len()).map(|rule| counts.iter().map(|counts| counts[rule]).sum()).collect(),
        undone,
        delayed: router.delayed,
        moved: router.moved,
        time_stalled: state.time_stalled,
    })
}
