//! What every job is made of: an operator that works on chunks, and a sink that takes the result.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Halt, bad_row};
use crate::compiler::plan::Plan;
use crate::data::table::{NULL, Word};
use crate::engine::{BadRow, LiveClock, Stop};
use crate::error::Fault;
use crate::io::format::{Chunk, Reader};

/// No result may depend on where a stream is cut into chunks.
pub trait Operator {
    /// All that it remembers of one stream: a file, a partition or a key.
    type State: Default;
    /// One thread's buffers, which carry a chunk's rows from each step to the next, and then to the sink.
    type Work: Default;

    /// The plan by which it decodes.
    fn plan(&self) -> &Plan;

    /// The part of the work that can take chunks in any order. `first` is the position of the first row.
    fn decode(&self, chunk: &mut dyn Chunk, first: Word, work: &mut Self::Work) -> Result<(), RowError>;

    /// The part that takes a stream's chunks in order. Gives the count of rows that leave.
    fn process(&self, state: &mut Self::State, chunk: &dyn Chunk, work: &mut Self::Work) -> Result<u64, RowError>;

    /// Ends a stream: all that waits leaves. Gives the count of those rows.
    fn finish(&self, state: &mut Self::State, work: &mut Self::Work) -> Result<u64, Fault>;

    /// In place of `process`, where a fault in the input ends a run for good. Gives the count of rows that are still
    /// to be written, or nothing if the sink is not to hear of this chunk.
    fn salvage(&self, _state: &mut Self::State, _chunk: &dyn Chunk, _work: &mut Self::Work) -> Option<u64> {
        None
    }

    /// The least position among the rows that wait.
    fn oldest_waiting(&self, _state: &Self::State) -> Option<Word> {
        None
    }

    /// Whether, on live input, the wall clock lets out what waits. Only then are the next three called.
    fn uses_clock(&self) -> bool {
        false
    }

    /// Follows `process`, and tells the clock of those rows. Gives their greatest event time, or null.
    fn observe(&self, _work: &Self::Work, _clock: &mut LiveClock) -> Word {
        NULL
    }

    /// Whether `advance` has anything to do.
    fn is_due(&self, _state: &Self::State, _clock: &mut LiveClock) -> bool {
        false
    }

    /// Between chunks: what has waited long enough leaves. Gives the count of those rows.
    fn advance(&self, _state: &mut Self::State, _clock: &LiveClock, _work: &mut Self::Work) -> Result<u64, Fault> {
        Ok(0)
    }

    /// Whether several partitions that make one stream are merged by `ranks`, and only then by their timestamps.
    fn ranks_rows(&self) -> bool {
        false
    }

    /// For each row of a chunk, a number that rises with its event time, or null. `state` serves nothing but this.
    fn ranks(&self, _state: &mut Self::State, _chunk: &mut dyn Chunk, _work: &mut Self::Work) -> Vec<Word> {
        Vec::new()
    }
}

/// Why an operator cannot go on.
pub enum RowError {
    Bad(BadRow),
    Stop(Stop),
    /// No row is to blame.
    Fault(Fault),
}

/// A chunk's place among those that a sink gets.
pub struct Turn {
    /// Counts from 0.
    pub ticket: u64,
    /// The numbers of its rows in the output.
    pub rows: Range<u64>,
}

pub trait Sink<O: Operator> {
    /// Follows `process` and `finish` while the state is still at hand, as rows that wait must outlive their chunk.
    fn inspect(&mut self, _state: &mut O::State, _chunk: &dyn Chunk, _work: &O::Work) {}

    /// It may keep the chunk, and leave another in its place.
    fn write(&mut self, turn: Turn, chunk: &mut Box<dyn Chunk>, work: &mut O::Work) -> Result<(), Halt>;
}

/// A sink that several threads can share, and that takes part in checkpoints.
pub trait SharedSink<O: Operator>: Sink<O> + Send + Sized {
    /// What it has counted.
    type Totals;
    /// What a checkpoint must hold of it.
    type Saved: Default + Serialize + DeserializeOwned;

    /// Another handle, for another thread. They write in the order of their tickets.
    fn fork(&self) -> Self;

    /// Frees the handles that wait for their turn.
    fn cancel(&self);

    /// Waits until all that was written has arrived.
    fn flush(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    fn save(&self) -> Self::Saved {
        Self::Saved::default()
    }

    /// `reader` and `name` are those of the topic.
    fn restore(&mut self, _saved: Self::Saved, _reader: &dyn Reader, _name: &str) -> Result<(), Fault> {
        Ok(())
    }

    /// Completes the outputs, once every other handle is gone.
    fn close(self) -> Result<Self::Totals, Fault>;
}

impl From<Stop> for RowError {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<Fault> for RowError {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl RowError {
    /// The rows of its chunk before this one are sound.
    pub fn row(&self) -> usize {
        match self {
            Self::Bad(bad) => bad.row as usize,
            Self::Stop(stop) => stop.row,
            Self::Fault(_) => 0,
        }
    }

    /// With the row's place and the ways out.
    pub fn into_fault(self, chunk: &dyn Chunk, plan: &Plan) -> Fault {
        match self {
            Self::Bad(bad) => bad_row::fault(chunk, plan, bad),
            Self::Stop(stop) => Fault::new(format!("{}: {}", chunk.place(stop.row), stop.problem)).help(stop.help),
            Self::Fault(fault) => fault,
        }
    }
}
