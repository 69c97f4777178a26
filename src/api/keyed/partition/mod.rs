//! Record batches that are sorted by key come in, as in a partition of Spark. The data or the log goes out.

mod data;
mod log;

use std::sync::Arc;

use arrow_array::builder::BinaryBuilder;
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef};

use self::data::{Data, Kept};
use self::log::Log;
use super::outlet::Outlet;
use super::part::Part;
use super::worker::{Task, Worker};
use crate::api::Error;
use crate::api::frames::Table;
use crate::compiler::scenario::on_deep_stack;
use crate::data::table::Type;
use crate::error::Fault;
use crate::io::format::Chunk;
use crate::io::format::arrow::Typed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Data { ids: bool },
    Log,
}

pub struct Partition {
    pub worker: Worker,
    /// Whether the result depends on the sample.
    pub needs_sample: bool,
    /// The fields of the key and then that of the id, if their own order and equality are the scenario's.
    pub plain_fields: Option<Vec<usize>>,
    wanted: Wanted,
    polluted: SchemaRef,
    /// The parts of the batch in hand. Between batches there is only the last, which may go on.
    parts: Vec<Part>,
    names: Vec<Name>,
    /// What tells the last part's key from all others.
    last_key: Vec<u8>,
    kept: Kept,
}

/// Of a part.
struct Name {
    key: String,
    /// Counts the parts of the partition.
    serial: u64,
}

/// An outlet that must be told whose rows it gets.
trait Collector: Outlet {
    fn owned_by(&mut self, owners: &[u32]);
}

impl Partition {
    /// `sample` gives the schema. The task's `ids` and `logs` follow from what is wanted.
    pub fn new(task: Task, (schema, sample): &Table, wanted: Wanted) -> Result<Self, Error> {
        let task = Task { ids: wanted == Wanted::Data { ids: true }, logs: wanted == Wanted::Log, ..task };
        on_deep_stack(|| {
            let (scenario, mut typed) = (task.scenario.parse(), Typed::of_schema(schema));
            let declarations = &scenario.declarations;
            sample.iter().try_for_each(|batch| typed.add_to_sample(batch, declarations))?;
            let worker = Worker::of(&scenario, task, typed, true)?;

            let (plan, typed) = (&worker.machine.plan, &worker.typed);
            let has_own_type = |column: usize| typed.has_own_type(column, &plan.columns[column]);
            let edited = plan.edited();
            let matters =
                |column: usize| edited.contains(&column) || (worker.used.contains(&column) && !has_own_type(column));
            // A NaN is a null here, and markers are too.
            let is_plain = |column| has_own_type(column) && plan.columns[column].ty != Type::Float;
            let plain_field = |&column: &usize| match typed.path(column) {
                &[field] if is_plain(column) && declarations.settings.nulls.is_none() => Some(field),
                _ => None,
            };
            Ok(Self {
                needs_sample: typed.in_need_of_sample(declarations).into_iter().any(matters),
                plain_fields: worker.key_columns.iter().chain(&plan.id).map(plain_field).collect(),
                wanted,
                polluted: Arc::new(typed.polluted_schema(schema)),
                parts: Vec::new(),
                names: Vec::new(),
                last_key: Vec::new(),
                kept: Kept::default(),
                worker,
            })
        })
    }

    /// That of the batches that it gives.
    pub fn schema(&self) -> SchemaRef {
        match self.wanted {
            Wanted::Data { ids } => data::schema(&self.polluted, ids),
            Wanted::Log => log::schema(),
        }
    }

    /// For each row, bytes that are equal just for equal keys, and bytes that sort as the ids do.
    pub fn locate(&mut self, batch: &RecordBatch) -> Result<RecordBatch, Error> {
        self.read(batch)?;
        let (mut keys, mut ranks, mut bytes) = (BinaryBuilder::new(), BinaryBuilder::new(), Vec::new());
        for row in 0..batch.num_rows() {
            self.worker.keys.identify(row, &mut bytes);
            keys.append_value(&bytes);
            bytes.clear();
            ranks.append_option(self.worker.keys.rank(row, &mut bytes).then_some(&bytes));
            bytes.clear();
        }
        let schema =
            Schema::new(["key", "rank"].map(|name| arrow_schema::Field::new(name, DataType::Binary, true)).to_vec());
        let arrays: Vec<ArrayRef> = vec![Arc::new(keys.finish()), Arc::new(ranks.finish())];
        Ok(RecordBatch::try_new(Arc::new(schema), arrays).expect("the arrays are the schema's"))
    }

    /// Gives what leaves. `is_last` ends the input, and may come with an empty batch.
    pub fn push(&mut self, batch: &RecordBatch, is_last: bool) -> Result<RecordBatch, Error> {
        let mut chunk = self.read(batch)?;
        let owners = self.find_owners(batch.num_rows());
        let Self { worker, parts, names, kept, polluted, .. } = self;
        let ended = if is_last { parts.len() } else { parts.len().saturating_sub(1) };
        let output = match self.wanted {
            Wanted::Data { ids } => {
                let mut data = Data::new(worker, names, kept, ids);
                pollute(worker, &mut chunk, (parts, &owners), ended, &mut data)?;
                data.finish(worker, batch, polluted)
            }
            Wanted::Log => {
                let mut log = Log::new(worker, names);
                pollute(worker, &mut chunk, (parts, &owners), ended, &mut log)?;
                log.finish()
            }
        };
        parts.drain(..ended);
        names.drain(..ended);
        let unbuilt = |cause: ArrowError| Fault::new(format!("the polluted rows do not fit their types: {cause}"));
        Ok(output.map_err(unbuilt)?)
    }

    fn read(&mut self, batch: &RecordBatch) -> Result<impl Chunk + use<>, Fault> {
        self.worker.typed.validate(batch, &self.worker.used)?;
        let mut chunk = self.worker.typed.read(batch.columns().iter().cloned().map(Some).collect(), batch.num_rows());
        self.worker.keys.read(&mut chunk);
        Ok(chunk)
    }

    /// Starts a part wherever the key changes.
    fn find_owners(&mut self, rows: usize) -> Vec<u32> {
        let mut key = Vec::new();
        let owner = |row| {
            key.clear();
            self.worker.keys.identify(row, &mut key);
            if self.parts.is_empty() || key != self.last_key {
                let serial = self.names.last().map_or(0, |name| name.serial + 1);
                self.names.push(Name { key: self.worker.keys.logged(row), serial });
                self.parts.push(Part::default());
                std::mem::swap(&mut key, &mut self.last_key);
            }
            self.parts.len() as u32 - 1
        };
        (0..rows).map(owner).collect()
    }
}

/// The first `ended` parts get no more rows.
fn pollute(
    worker: &mut Worker,
    chunk: &mut dyn Chunk,
    (parts, owners): (&mut [Part], &[u32]),
    ended: usize,
    collector: &mut impl Collector,
) -> Result<(), Error> {
    collector.owned_by(owners);
    worker.push_chunk(chunk, (parts, owners), collector)?;
    for (part, owner) in parts[..ended].iter_mut().zip(0..) {
        collector.owned_by(&[owner]);
        worker.finish(part, collector);
    }
    Ok(())
}
