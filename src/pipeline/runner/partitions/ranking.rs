//! Decodes the messages that wait to be merged, for the ranks that their event times give them.

use std::collections::BTreeMap;

use rdkafka::Message;
use rdkafka::message::OwnedMessage;

use super::batch::MessageBatch;
use crate::data::table::{NULL, Word};
use crate::io::connector::kafka::envelope_of;
use crate::io::format::Chunk;
use crate::pipeline::{Operator, Source};

pub struct Ranking<'a, O: Operator> {
    operator: &'a O,
    batch: MessageBatch<'a>,
    chunk: Box<dyn Chunk>,
    work: O::Work,
    /// By partition. An hour that comes twice is told by the rows before.
    states: BTreeMap<i32, O::State>,
}

impl<'a, O: Operator> Ranking<'a, O> {
    pub fn new(operator: &'a O, source: &'a Source<'_>, name: &str) -> Self {
        let (batch, chunk) = (MessageBatch::new(source, name), source.new_chunk());
        Self { operator, batch, chunk, work: O::Work::default(), states: BTreeMap::new() }
    }

    /// For some messages of one partition; null for one that is no row.
    pub fn ranks_of(&mut self, messages: &[OwnedMessage]) -> Vec<Word> {
        if !self.operator.ranks_rows() {
            return vec![NULL; messages.len()];
        }
        let (mut ranks, mut rows) = (vec![NULL; messages.len()], Vec::new());
        for (index, message) in messages.iter().enumerate() {
            let at = (message.partition(), message.offset());
            if !self.batch.goes_on_at(at) {
                self.decode(&mut rows, &mut ranks);
            }
            let (mut envelope, _) = envelope_of(message);
            if message.payload().is_some_and(|value| self.batch.add(at, &mut envelope, value).is_ok()) {
                rows.push(index);
            }
        }
        self.decode(&mut rows, &mut ranks);
        ranks
    }

    /// Empties the batch, whose `rows` are indices into `ranks`.
    fn decode(&mut self, rows: &mut Vec<usize>, ranks: &mut [Word]) {
        if rows.is_empty() {
            return;
        }
        let state = self.states.entry(self.batch.start().0).or_default();
        self.batch.load(&mut *self.chunk);
        self.batch.keep_rows(0);
        let found = self.operator.ranks(state, &mut *self.chunk, &mut self.work);
        rows.drain(..).zip(found).for_each(|(index, rank)| ranks[index] = rank);
    }
}
