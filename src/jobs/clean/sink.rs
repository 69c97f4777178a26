//! Hands the rows that leave the steps to their writer, in the order of the chunks.

use std::mem::take;
use std::sync::Arc;

use super::writer::RowWriter;
use super::{Clean, CleanState, CleanWork, StepCounts};
use crate::data::table::Word;
use crate::engine::Batch;
use crate::engine::repair::expect_judged;
use crate::error::Fault;
use crate::io::format::message::SavedChunk;
use crate::io::format::{Chunk, Reader};
use crate::pipeline::{Halt, Observer, Operator, Ordered, RowError, SharedSink, Sink, Turn};

const UNIQUE_KEYS: &str = "no message key has come twice, and each is cleaned by itself; if the keys are ids of \
                           messages, pass --across-keys";

#[derive(Clone)]
pub struct CleanSink<'a> {
    operator: &'a Clean,
    writer: Arc<Ordered<RowWriter<'a>>>,
    observer: &'a dyn Observer,
    has_told_of_keys: bool,
}

impl<'a> CleanSink<'a> {
    pub fn new(operator: &'a Clean, writer: RowWriter<'a>, observer: &'a dyn Observer) -> Self {
        Self { operator, writer: Arc::new(Ordered::new(writer)), observer, has_told_of_keys: false }
    }
}

impl Sink<Clean> for CleanSink<'_> {
    fn inspect(&mut self, state: &mut CleanState, _: &dyn Chunk, _: &CleanWork) {
        if self.operator.keeps_keys_apart && state.series.has_only_unique_keys() && !self.has_told_of_keys {
            self.has_told_of_keys = true;
            self.observer.notice(UNIQUE_KEYS);
        }
    }

    fn write(&mut self, turn: Turn, chunk: &mut Box<dyn Chunk>, work: &mut CleanWork) -> Result<(), Halt> {
        let done = take(&mut work.done);
        let mut writer = self.writer.wait(turn.ticket)?;
        writer.note_misfits(self.operator.plan(), &**chunk, &take(&mut work.misfits));
        writer.admit(chunk, &mut work.batch, work.taken);
        expect_judged(&done)?;
        writer.write(&done, turn.rows.start)?;
        self.writer.pass(writer);
        work.recycle(done);
        Ok(())
    }
}

impl SharedSink<Clean> for CleanSink<'_> {
    type Totals = StepCounts;
    /// The chunks of which rows still wait, each with its first position and the count of those rows.
    type Saved = Vec<(SavedChunk, Word, usize)>;

    fn fork(&self) -> Self {
        self.clone()
    }

    fn cancel(&self) {
        self.writer.cancel();
    }

    fn flush(&mut self) -> Result<(), Fault> {
        self.writer.lock().settle()
    }

    fn save(&self) -> Self::Saved {
        self.writer
            .lock()
            .pending
            .all()
            .map(|(chunk, first, waiting)| (SavedChunk::of(chunk), first, waiting))
            .collect()
    }

    fn restore(&mut self, saved: Self::Saved, reader: &dyn Reader, name: &str) -> Result<(), Fault> {
        for (saved, first, waiting) in saved {
            let (mut chunk, mut batch) = (saved.restore(reader, name)?, Batch::default());
            let decoded = self.operator.loader.decode(&mut *chunk, &mut batch, first, Vec::new());
            decoded.map_err(|stop| RowError::Stop(stop).into_fault(&*chunk, self.operator.plan()))?;
            self.writer.lock().pending.keep(&mut chunk, &mut batch, waiting);
        }
        Ok(())
    }

    fn close(self) -> Result<StepCounts, Fault> {
        Arc::into_inner(self.writer).expect("every other handle is gone").into_inner().finish()
    }
}
