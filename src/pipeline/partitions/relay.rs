//! Takes messages through the engine to the outputs.

use rdkafka::message::BorrowedMessage;

use super::{At, Other, Partition, Progress, Stretch, Topics, first_number};
use crate::engine::pollute::{Departure, Router};
use crate::engine::{Batch, Machine};
use crate::error::Fault;
use crate::io::connector::kafka::MessageReader;
use crate::io::format::Chunk;
use crate::io::format::message::Envelope;
use crate::jobs::pollute::{Observer, OnBadRow, Outcome};
use crate::pipeline::sink::{Outputs, Parcel, Renderer, Writers};
use crate::pipeline::{Stream, bad_row, stopped};

pub struct Relay<'a, R: MessageReader> {
    stream: &'a Stream<'a, R>,
    machine: &'a Machine,
    renderer: Renderer<'a, R::Chunk>,
    pub outputs: Outputs,
    topics: Topics,
    observer: &'a dyn Observer,
    pub progress: Progress<Router<Parcel>>,
    /// The bad row at which the run is to stop. All before it has been worked on, and nothing after it.
    pub stop: Option<Fault>,
    outcome: Outcome,
    pub stretch: Stretch<'a, R>,
    chunk: R::Chunk,
    batch: Batch,
    departures: Vec<Departure<Parcel>>,
}

impl<'a, R: MessageReader> Relay<'a, R> {
    pub fn new(
        stream: &'a Stream<'a, R>,
        machine: &'a Machine,
        (writers, outputs, topics): (&'a Writers<R::Chunk>, Outputs, Topics),
        progress: Progress<Router<Parcel>>,
        name: &str,
        observer: &'a dyn Observer,
    ) -> Self {
        Self {
            stream,
            machine,
            renderer: Renderer::new(&machine.plan, writers),
            outputs,
            topics,
            observer,
            progress,
            stop: None,
            outcome: Outcome::default(),
            stretch: Stretch::new(stream, name),
            chunk: R::Chunk::default(),
            batch: Batch::default(),
            departures: Vec::new(),
        }
    }

    pub fn partition(&mut self, number: i32) -> &mut Partition<Router<Parcel>> {
        let router = || Router::new(&self.machine.plan, self.stream.job.on_bad_row == OnBadRow::Pass);
        self.progress.partitions.entry(number).or_insert_with(|| Partition::at(None, router()))
    }

    pub fn take(&mut self, at: At, message: &BorrowedMessage<'_>) -> Result<(), Fault> {
        if !self.stretch.goes_on_at(at) {
            self.work()?;
        }
        self.stretch.add(at, message)?.map_or(Ok(()), |other| self.take_other(at, &other))
    }

    fn take_other(&mut self, at: At, other: &Other<'_>) -> Result<(), Fault> {
        self.work()?;
        self.stop = self.stop.take().or_else(|| self.stretch.refusal(at, other, self.topics[0].is_some()));
        let Other { envelope, bad } = other;
        match self.topics[0].clone() {
            _ if self.stop.is_some() || (bad.is_some() && self.stream.job.on_bad_row == OnBadRow::Skip) => {}
            Some(outbox) => {
                envelope.key.filter(|_| bad.is_none()).map_or(Ok(()), |key| self.flush_key(at.0, key))?;
                self.write(at.0, |relay| {
                    relay.renderer.next_row += 1;
                    outbox.send(envelope, bad.map(|(value, _)| value))
                })?;
            }
            None => self.stretch.leave_out_tombstone(at).iter().for_each(|notice| self.observer.notice(notice)),
        }
        if self.stop.is_none() {
            self.outcome.rows_in += 1;
            self.outcome.bad_rows += u64::from(bad.is_some());
            self.partition(at.0).next = Some(at.1 + 1);
        }
        Ok(())
    }

    /// Pollutes the stretch that has been gathered.
    pub fn work(&mut self) -> Result<(), Fault> {
        let ((number, first_offset), rows) = (self.stretch.start(), self.stretch.rows());
        if rows == 0 || self.stop.is_some() {
            return Ok(());
        }
        let (plan, on_bad_row) = (&self.machine.plan, self.stream.job.on_bad_row);
        self.stretch.load(&mut self.chunk);
        self.batch.begin(plan, first_number(number) + first_offset, rows);
        self.chunk.decode(plan, &mut self.batch);
        self.batch.settle(plan);
        if let Some(&bad) = self.batch.bad.first().filter(|_| on_bad_row == OnBadRow::Stop) {
            let fault = bad_row::fault(&self.chunk, plan, bad);
            self.stretch.unload(&mut self.chunk);
            self.stretch.keep_rows(bad.row as usize);
            self.work()?;
            self.stop = Some(if bad.column.is_some() { fault } else { fault.help(bad_row::GO_ON) });
            return Ok(());
        }
        self.stretch.keep_rows(0);

        self.partition(number).next = Some(first_offset + rows as i64);
        let Self { chunk, batch, renderer, departures, progress, outcome, machine, .. } = self;
        let Partition { state, router, .. } = progress.partitions.get_mut(&number).expect("it was just added");
        let routed = machine
            .run(batch, state)
            .and_then(|()| router.route(plan, batch, departures, |tuple| renderer.pack(chunk, batch, tuple)));
        routed.map_err(|stop| stopped(chunk, stop))?;
        renderer.clean_copy(chunk, batch, on_bad_row == OnBadRow::Pass);
        outcome.rows_in += rows as u64;
        outcome.bad_rows += batch.bad.len() as u64;
        outcome.undone.absorb(batch.take_undone());
        outcome.time_stalled |= state.time_stalled;
        self.observer.progress(false, outcome.rows_in, None);
        self.write(number, Self::render)
    }

    /// Lets all that waits in a partition leave, as at the end of an input.
    pub fn flush(&mut self, number: i32) -> Result<(), Fault> {
        self.progress.partitions.get_mut(&number).into_iter().for_each(|partition| {
            partition.router.finish(&mut self.departures);
        });
        self.write_departures(number)
    }

    /// A tombstone is the end of its key, so what waits of that leaves first. If the tombstone waited instead, a new
    /// row of the key would overtake it, and be deleted.
    fn flush_key(&mut self, number: i32, key: &[u8]) -> Result<(), Fault> {
        self.progress.partitions.get_mut(&number).into_iter().for_each(|partition| {
            partition.router.finish_label(key, |parcel| Envelope::key_in(parcel.row()), &mut self.departures);
        });
        if self.departures.is_empty() { Ok(()) } else { self.write_departures(number) }
    }

    fn write_departures(&mut self, number: i32) -> Result<(), Fault> {
        (self.chunk, self.batch) = Default::default();
        self.write(number, Self::render)
    }

    fn render(&mut self) -> Result<(), Fault> {
        let Self { chunk, batch, renderer, departures, outputs, .. } = self;
        renderer.render_to(chunk, batch, departures.drain(..), outputs)
    }

    /// Numbers and addresses what `write` writes as the next output of a partition.
    fn write(&mut self, number: i32, write: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<(), Fault> {
        self.partition(number);
        let first_row = self.progress.aim(number, &self.topics);
        self.renderer.next_row = first_row;
        write(self)?;
        let count = self.renderer.next_row - first_row;
        self.outcome.rows_out += count;
        self.progress.count(number, count, &self.topics);
        Ok(())
    }

    pub fn finish(self) -> Result<Outcome, Fault> {
        self.outputs.finish(b"")?;
        let routers = || self.progress.partitions.values().map(|partition| &partition.router);
        Ok(Outcome {
            records: self.renderer.counts,
            delayed: routers().map(|router| router.delayed).sum(),
            moved: routers().map(|router| router.moved).sum(),
            ..self.outcome
        })
    }
}
