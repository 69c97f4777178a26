//! Collects the rows that leave into a batch, and keeps those that wait.

use std::sync::Arc;

use arrow_array::builder::{Int64Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch, UInt32Array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::interleave::interleave_record_batch;
use arrow_select::take::take_record_batch;
use hashbrown::HashMap;

use super::{Collector, Name};
use crate::api::keyed::outlet::{Leaving, Outlet, Record};
use crate::api::keyed::worker::Worker;
use crate::io::format::arrow::{Changes, Value};

/// The serial of a part, and a ticket in it.
type Ticket = (u64, u64);

/// The tuples that wait from earlier batches, each a row of a batch of such tuples.
pub type Kept = HashMap<Ticket, (Arc<RecordBatch>, usize)>;

pub struct Data<'a> {
    names: &'a [Name],
    owners: Vec<u32>,
    /// For each tuple that is made, its row of the input.
    made: Vec<u32>,
    changes: Changes,
    /// Those of them that wait.
    waiting: HashMap<Ticket, usize>,
    kept: &'a mut Kept,
    /// The batches of kept tuples that leave.
    earlier: Vec<Arc<RecordBatch>>,
    /// For each row of the output: 0 and a tuple that was made, or one of `earlier`, from 1, and its row there.
    leaving: Vec<(usize, usize)>,
    ids: Option<Ids>,
}

struct Ids {
    streams: Vec<String>,
    /// The key, the id and the stream.
    texts: [StringBuilder; 3],
    rows: Int64Builder,
}

pub fn schema(polluted: &SchemaRef, ids: bool) -> SchemaRef {
    let field = |name| Arc::new(Field::new(name, if name == "_row" { DataType::Int64 } else { DataType::Utf8 }, true));
    let added = ["_key", "_id", "_row", "_stream"].into_iter().filter(|_| ids).map(field);
    Arc::new(Schema::new(added.chain(polluted.fields().iter().cloned()).collect::<Vec<_>>()))
}

impl<'a> Data<'a> {
    pub(super) fn new(worker: &Worker, names: &'a [Name], kept: &'a mut Kept, ids: bool) -> Self {
        let ids = ids.then(|| Ids {
            streams: worker.streams().to_vec(),
            texts: Default::default(),
            rows: Int64Builder::new(),
        });
        let (owners, made, waiting, earlier, leaving) = Default::default();
        Self { names, owners, made, changes: worker.typed.no_changes(), waiting, kept, earlier, leaving, ids }
    }

    pub fn finish(self, worker: &Worker, clean: &RecordBatch, polluted: &SchemaRef) -> Result<RecordBatch, ArrowError> {
        let Self { made, changes, waiting, kept, earlier, leaving, ids, .. } = self;
        let is_every_row = made.iter().copied().eq(0..clean.num_rows() as u32);
        let clean = if is_every_row { clean.clone() } else { take_record_batch(clean, &UInt32Array::from(made))? };
        let tuples = worker.typed.patched(&clean, changes, polluted)?;

        let (tickets, rows): (Vec<_>, Vec<_>) = waiting.into_iter().map(|(ticket, row)| (ticket, row as u32)).unzip();
        let waiting = Arc::new(take_record_batch(&tuples, &UInt32Array::from(rows))?);
        kept.extend(tickets.into_iter().enumerate().map(|(row, ticket)| (ticket, (waiting.clone(), row))));

        let rows = if leaving.iter().copied().eq((0..tuples.num_rows()).map(|row| (0, row))) {
            tuples
        } else {
            let sources: Vec<_> = [&tuples].into_iter().chain(earlier.iter().map(Arc::as_ref)).collect();
            interleave_record_batch(&sources, &leaving)?
        };
        let Some(Ids { mut texts, rows: mut numbers, .. }) = ids else { return Ok(rows) };
        let [key, id, stream] = texts.each_mut().map(|texts| Arc::new(texts.finish()) as ArrayRef);
        let added: [ArrayRef; 4] = [key, id, Arc::new(numbers.finish()), stream];
        RecordBatch::try_new(schema(polluted, true), [&added, rows.columns()].concat())
    }

    fn name(&self, row: usize) -> &'a Name {
        &self.names[self.owners[row] as usize]
    }

    fn make(&mut self, row: usize) -> usize {
        self.made.push(row as u32);
        self.made.len() - 1
    }

    fn take(&mut self, ticket: Ticket) -> (usize, usize) {
        if let Some(tuple) = self.waiting.remove(&ticket) {
            return (0, tuple);
        }
        let (batch, row) = self.kept.remove(&ticket).expect("a tuple that leaves has waited");
        if self.earlier.last().is_none_or(|last| !Arc::ptr_eq(last, &batch)) {
            self.earlier.push(batch);
        }
        (self.earlier.len(), row)
    }
}

impl Collector for Data<'_> {
    fn owned_by(&mut self, owners: &[u32]) {
        owners.clone_into(&mut self.owners);
    }
}

impl Outlet for Data<'_> {
    fn change(&mut self, _: usize, column: usize, value: Value<'_>) {
        self.changes.add(self.made.len(), column, value);
    }

    fn wait(&mut self, row: usize, ticket: u64) {
        let tuple = self.make(row);
        self.waiting.insert((self.name(row).serial, ticket), tuple);
    }

    fn leave(&mut self, row: usize, Leaving { ticket, rows, number, id, stream }: Leaving<'_>) {
        let name = self.name(row);
        let source = match ticket {
            Some(ticket) => self.take((name.serial, ticket)),
            None => (0, self.make(row)),
        };
        for number in number..number + u64::from(rows) {
            self.leaving.push(source);
            if let Some(Ids { streams, texts, rows }) = &mut self.ids {
                let cells = [&name.key, &*String::from_utf8_lossy(id), &streams[stream as usize]];
                texts.iter_mut().zip(cells).for_each(|(texts, cell)| texts.append_value(cell));
                rows.append_value(number.cast_signed());
            }
        }
    }

    fn record(&mut self, _: usize, _: Record<'_>) {}
}
