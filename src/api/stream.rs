//! Pollutes a stream whose chunks the caller hands over. What a tuple carries on its way is up to the caller.

use super::chunk::Values;
use super::emit::{Emitted, Outgoing, emit};
use crate::data::table::Word;
use crate::engine::pollute::{Diff, Differ, Emission, Packed, Tuple, TupleRef};
use crate::engine::{Batch, Machine};
use crate::io::format::Chunk;
use crate::pipeline::{Halt, OnBadRow, Pollute, PolluteState, PolluteWork, Pusher, RowError, Sink, Turn};

/// All that is carried from chunk to chunk.
pub struct Stream<T> {
    state: PolluteState<T>,
    /// With `order by time`, all that has left the router.
    unsorted: Vec<Outgoing<T>>,
    pub rows_in: Word,
    pub rows_out: u64,
}

/// A compiled scenario, and the buffers with which it runs any number of streams.
pub struct Polluter<T> {
    pub machine: Machine,
    pusher: Pusher<PolluteWork<T>>,
}

/// Makes what a tuple carries from its chunk, its row there, and what the rules did to it.
pub type Pack<'a, T> = &'a mut dyn FnMut(&dyn Chunk, usize, &Diff) -> T;

struct Collect<'a, T> {
    differ: Differ<'a>,
    pack: Pack<'a, T>,
    leaving: Vec<Outgoing<T>>,
}

impl<T> Default for Stream<T> {
    fn default() -> Self {
        Self { state: PolluteState::default(), unsorted: Vec::new(), rows_in: 0, rows_out: 0 }
    }
}

impl<T: Clone> Polluter<T> {
    pub fn new(machine: Machine) -> Self {
        Self { machine, pusher: Pusher::default() }
    }

    /// After an error other than a bad row, the stream is of no use.
    pub fn push(
        &mut self,
        stream: &mut Stream<T>,
        chunk: &mut Box<dyn Chunk>,
        pack: Pack<'_, T>,
    ) -> Result<Emitted<T>, RowError> {
        let (operator, plan) = (Pollute::new(&self.machine, OnBadRow::Stop), &self.machine.plan);
        self.pusher.decode(&operator, &mut **chunk, stream.rows_in + 1)?;
        stream.rows_in += chunk.rows() as Word;
        let mut sink = Collect { differ: Differ::new(plan, None), pack: &mut *pack, leaving: Vec::new() };
        self.pusher.push((&operator, &mut stream.state), chunk, &mut sink)?;
        if plan.sorts {
            stream.unsorted.append(&mut sink.leaving);
        }
        Ok(emit(plan, sink.leaving, &mut stream.rows_out))
    }

    /// Ends a stream, and gives all that still waits.
    pub fn finish(&mut self, stream: &mut Stream<T>) -> Emitted<T> {
        let (operator, plan) = (Pollute::new(&self.machine, OnBadRow::Stop), &self.machine.plan);
        let (pack, leaving) =
            (&mut |_: &dyn Chunk, _, _: &Diff| unreachable!("all are packed"), std::mem::take(&mut stream.unsorted));
        let mut sink = Collect { differ: Differ::new(plan, None), pack, leaving };
        let finished = self.pusher.finish((&operator, &mut stream.state), Box::<Values>::default(), &mut sink);
        finished.expect("nothing is read or written");
        sink.leaving.sort_by_key(|(packed, ..)| packed.diff.sort_order());
        emit(plan, sink.leaving, &mut stream.rows_out)
    }
}

impl<T> Collect<'_, T> {
    fn pack(&mut self, chunk: &dyn Chunk, batch: &Batch, tuple: &Tuple) -> Packed<T> {
        self.differ.settle(chunk, batch, tuple);
        let row = (self.pack)(chunk, tuple.row as usize, &self.differ.diff);
        Packed { diff: std::mem::take(&mut self.differ.diff), row }
    }
}

impl<T> Sink<Pollute<'_, T>> for Collect<'_, T> {
    fn inspect(&mut self, state: &mut PolluteState<T>, chunk: &dyn Chunk, work: &PolluteWork<T>) {
        state.router.pack_waiting(|tuple| self.pack(chunk, &work.batch, tuple));
    }

    fn write(&mut self, _: Turn, chunk: &mut Box<dyn Chunk>, work: &mut PolluteWork<T>) -> Result<(), Halt> {
        let PolluteWork { batch, emissions, .. } = work;
        for emission in emissions.drain(..) {
            match emission {
                Emission::Rows { rows, events } => {
                    for tuple in Tuple::of_rows(batch, rows, events) {
                        let packed = self.pack(&**chunk, batch, &tuple);
                        self.leaving.push((packed, None, 1));
                    }
                }
                Emission::Tuple { reference, copy, rows } => {
                    let packed = match reference {
                        TupleRef::InBatch(tuple) => self.pack(&**chunk, batch, &tuple),
                        TupleRef::Packed(packed) => *packed,
                    };
                    self.leaving.push((packed, copy, rows));
                }
                Emission::Bad(_) | Emission::Filler(_) | Emission::NotBefore(_) => {}
            }
        }
        Ok(())
    }
}
