//! A source, an operator and a sink come in, and the sink's totals go out.
//!
//! Any operator can be run in three ways: on `threads`, by `partitions` with checkpoints, or by a caller's `push`.

#[cfg(feature = "kafka")]
mod partitions;
mod pipe_clock;
mod push;
mod threads;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use push::Pusher;

use super::compile::{Compiled, FigureSink, Request, compile};
use super::{Failure, Observer, Operator, Pollute, SharedSink, Source};
use crate::compiler::plan::Options;
use crate::engine::{Identity, Machine};
use crate::error::Fault;
use crate::io::format::{Demand, Kind};

impl Source<'_> {
    /// Compiles the scenario's rules for an output in the format `to`, with any first passes that they need.
    pub fn compile(&self, to: Kind, options: Options, observer: &dyn Observer) -> Result<Compiled, Failure> {
        let Self { scenario, job, .. } = *self;
        let request = Request { scenario, environment: self.environment(to), options, executor: job.executor };
        compile(request, observer, &|machine, sink| self.first_pass(machine, sink, observer))
    }

    /// Reads the input from its start, and leaves this source where it is.
    pub fn first_pass(&self, machine: &Machine, sink: FigureSink<'_>, observer: &dyn Observer) -> Result<(), Fault> {
        let mut again = self.again()?;
        again.reader.prepare(&machine.plan, Demand::UsedColumns, self.job.threads);
        threads::run(again, &Pollute::new(machine, self.job.on_bad_row), sink, observer)
    }

    /// Takes the whole input through an operator into a sink, whose rows have the format `to`. `identity` describes
    /// what must stay the same for saved state to be of use.
    pub fn run<O, K>(
        mut self,
        operator: &O,
        (sink, to): (K, Kind),
        identity: impl FnOnce() -> Identity,
        observer: &dyn Observer,
    ) -> Result<K::Totals, Fault>
    where
        O: Operator<State: Send + Serialize + DeserializeOwned> + Sync,
        K: SharedSink<O>,
    {
        match self.topic.take() {
            #[cfg(feature = "kafka")]
            Some(topic) => partitions::run(*topic, &self, operator, (sink, to), identity(), observer),
            _ => threads::run(self, operator, sink, observer),
        }
    }
}
