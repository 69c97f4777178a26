//! Runs an operator on chunks that the caller hands over, one at a time.

use crate::data::table::Word;
use crate::engine::LiveClock;
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::pipeline::{Halt, Operator, RowError, Sink, Turn};

/// One thread's buffers, and how far it has come.
#[derive(Default)]
pub struct Pusher<W> {
    work: W,
    ticket: u64,
    /// The count of output rows before the next. A caller with several streams sets it for each.
    pub rows_out: u64,
}

impl<W> Pusher<W> {
    /// After an error here, the state is as it was.
    pub fn decode<O: Operator<Work = W>>(
        &mut self,
        operator: &O,
        chunk: &mut dyn Chunk,
        first: Word,
    ) -> Result<(), RowError> {
        operator.decode(chunk, first, &mut self.work)
    }

    /// Takes the chunk that was decoded last through the operator to the sink.
    pub fn push<O: Operator<Work = W>>(
        &mut self,
        (operator, state): (&O, &mut O::State),
        chunk: &mut Box<dyn Chunk>,
        sink: &mut impl Sink<O>,
    ) -> Result<(), RowError> {
        let rows = operator.process(state, &**chunk, &mut self.work)?;
        Ok(self.write(state, rows, chunk, sink)?)
    }

    /// Likewise on live input, whose clock is told of the rows.
    pub fn push_live<O: Operator<Work = W>>(
        &mut self,
        (operator, state, clock): (&O, &mut O::State, &mut LiveClock),
        chunk: &mut Box<dyn Chunk>,
        sink: &mut impl Sink<O>,
    ) -> Result<(), RowError> {
        let rows = operator.process(state, &**chunk, &mut self.work)?;
        operator.observe(&self.work, clock);
        Ok(self.write(state, rows, chunk, sink)?)
    }

    /// Lets out what has waited long enough. `empty` is a chunk without rows.
    pub fn advance<O: Operator<Work = W>>(
        &mut self,
        (operator, state, clock): (&O, &mut O::State, &LiveClock),
        mut empty: Box<dyn Chunk>,
        sink: &mut impl Sink<O>,
    ) -> Result<(), Fault> {
        let rows = operator.advance(state, clock, &mut self.work)?;
        self.write(state, rows, &mut empty, sink)
    }

    /// Ends a stream. `empty` is a chunk without rows.
    pub fn finish<O: Operator<Work = W>>(
        &mut self,
        (operator, state): (&O, &mut O::State),
        mut empty: Box<dyn Chunk>,
        sink: &mut impl Sink<O>,
    ) -> Result<(), Fault> {
        let rows = operator.finish(state, &mut self.work)?;
        self.write(state, rows, &mut empty, sink)
    }

    fn write<O: Operator<Work = W>>(
        &mut self,
        state: &mut O::State,
        rows: u64,
        chunk: &mut Box<dyn Chunk>,
        sink: &mut impl Sink<O>,
    ) -> Result<(), Fault> {
        sink.inspect(state, &**chunk, &self.work);
        sink.write(next_turn(&mut self.ticket, &mut self.rows_out, rows), chunk, &mut self.work)
            .map_err(Halt::into_fault)
    }

    /// Goes on where other threads have left off.
    pub(super) fn after(ticket: u64, rows_out: u64) -> Self
    where
        W: Default,
    {
        Self { work: W::default(), ticket, rows_out }
    }
}

/// Gives a chunk with so many output rows its turn, and counts both on.
pub(super) fn next_turn(ticket: &mut u64, rows_out: &mut u64, rows: u64) -> Turn {
    let turn = Turn { ticket: *ticket, rows: *rows_out + 1..*rows_out + 1 + rows };
    (*ticket, *rows_out) = (*ticket + 1, *rows_out + rows);
    turn
}
