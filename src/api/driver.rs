//! One stream of rows of values, from its compiled rules to what leaves.

use std::sync::Arc;

use super::chunk::Values;
use super::emit::Emitted;
use super::stream::{Polluter, Stream};
use crate::data::table::{Column, Value};
use crate::engine::Machine;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::pipeline::RowError;

pub struct Driver<T> {
    polluter: Polluter<T>,
    pub stream: Stream<T>,
    pub columns: Arc<[Column]>,
    /// A fault that came half-way through a batch, after which the state is of no use.
    failure: Option<Fault>,
}

impl<T: Clone> Driver<T> {
    pub fn new(machine: Machine) -> Self {
        let columns = machine.plan.columns.as_slice().into();
        Self { polluter: Polluter::new(machine), stream: Stream::default(), columns, failure: None }
    }

    pub fn has_declared_id(&self) -> bool {
        self.polluter.machine.plan.id.is_some()
    }

    /// `payload` makes what a tuple carries, from its clean values and what the rules did to it.
    pub fn push(
        &mut self,
        rows: Vec<Vec<Value>>,
        payload: impl Fn(&[Value], &Diff, &[Column]) -> T,
    ) -> Result<Emitted<T>, Fault> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let mut chunk = Values::chunk(rows, &self.columns, self.stream.rows_in + 1)?;
        let pushed = self.polluter.push(&mut self.stream, &mut chunk, &mut |chunk, row, diff| {
            payload(&chunk.expect::<Values>().rows[row], diff, &self.columns)
        });
        pushed.map_err(|error| {
            let is_lasting = !matches!(error, RowError::Bad(_));
            let fault = chunk.expect::<Values>().explain(error, &self.polluter.machine.plan);
            self.failure = is_lasting.then(|| fault.clone());
            fault
        })
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(mut self) -> Emitted<T> {
        self.polluter.finish(&mut self.stream)
    }
}
