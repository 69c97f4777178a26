//! Writes record batches again. Arrays that no rule changes are reused, and changed cells are patched into the others.
//!
//! A row's bytes are its index in the chunk or its packed values, then its ids, then a pair of a patch's index and a
//! value for each changed cell, and a null.

mod column;

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array};
use arrow_row::{RowConverter, SortField};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::interleave::interleave;
use arrow_select::take::take;

pub(super) use self::column::Patch;

use super::columns::Leaf;
use super::guard::build_fault;
use super::rows::Rows;
use super::values::{Builder, cast, id_fields, put_ids};
use super::{Style, Value, metadata, reshape};
use crate::compiler::plan::Plan;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::{ByteSink, Chunk, Ids, Outlet, Portion, Target, Writer};

pub struct Patcher {
    shared: Arc<Shared>,
    fault: Option<Fault>,
}

struct Shared {
    input: SchemaRef,
    output: SchemaRef,
    /// The fields of the output that batches have, and their schema.
    present: Vec<usize>,
    batch: SchemaRef,
    /// In the order of their columns.
    patches: Vec<Patch>,
    /// Only a run that holds rows back needs it, so its error waits until then.
    packer: Result<RowConverter, ArrowError>,
    ids: Ids,
    lanes: Vec<String>,
    target: Target,
    style: Style,
}

/// What a portion's bytes say.
struct Order<'a> {
    /// For each row of the output: 0 and its index in the chunk, or 1 and its index in `packed`.
    rows: Vec<(usize, usize)>,
    packed: Vec<&'a [u8]>,
    ids: Vec<Builder>,
    /// For each patch, the rows of the output and their values.
    changes: Vec<(Vec<usize>, Builder)>,
}

impl Patcher {
    pub fn new(input: &SchemaRef, leaves: &[Leaf], plan: &Plan, ids: Ids, target: Target, style: Style) -> Self {
        // Only the clean copy has the id alone, and it keeps its types.
        let edited = if ids == Ids::Id { Vec::new() } else { plan.edited() };
        let patches: Vec<_> = edited.into_iter().map(|index| Patch::new(plan, index, &leaves[index])).collect();
        let mut fields: Vec<Field> = input.fields().iter().map(|field| field.as_ref().clone()).collect();
        if ids != Ids::Id && !plan.keeps_rows() {
            // Rows that were packed get a dictionary in which the order means nothing.
            fields = fields.into_iter().map(|field| field.with_dict_is_ordered(false)).collect();
        }
        for patch in &patches {
            fields[patch.field] = reshape::retyped(&fields[patch.field], &patch.path, &patch.data_type);
        }
        let id_fields: Vec<_> = id_fields(plan, ids).collect();
        let metadata = metadata::updated(input, &id_fields, &fields);
        let output = Arc::new(Schema::new_with_metadata([id_fields, fields].concat(), metadata));
        let is_present = |at: &usize| {
            let is_patched = |field| patches.iter().any(|patch| patch.field == field);
            !style.copies || at.checked_sub(ids.names().len()).is_none_or(is_patched)
        };
        let present: Vec<_> = (0..output.fields().len()).filter(is_present).collect();
        let batch = Arc::new(output.project(&present).expect("the fields are the schema's"));
        let packer =
            RowConverter::new(input.fields().iter().map(|field| SortField::new(field.data_type().clone())).collect());
        let (input, lanes) = (input.clone(), plan.lanes.clone());
        let shared = Shared { input, output, present, batch, patches, packer, ids, lanes, target, style };
        Self { shared: Arc::new(shared), fault: None }
    }

    #[inline]
    fn put(&mut self, origin: Value<'_>, (chunk, row): (&Rows, usize), diff: &Diff, out: &mut Vec<u8>) {
        let Shared { patches, ids, lanes, .. } = &*self.shared;
        origin.put(out);
        put_ids(*ids, lanes, diff, out);
        for cell in &diff.cells {
            let (index, text) = (patches.partition_point(|patch| patch.index < cell.column), diff.get(cell.text));
            Value::Word(index as i64).put(out);
            let value = patches[index].value(cell, text);
            value.unwrap_or(Value::Null).put(out);
            if value.is_none() && self.fault.is_none() {
                self.fault = Some(patches[index].misfit(&chunk.place(row), text));
            }
        }
        Value::Null.put(out);
    }
}

impl Shared {
    fn packer(&self) -> Result<&RowConverter, ArrowError> {
        self.packer.as_ref().map_err(|cause| ArrowError::NotYetImplemented(cause.to_string()))
    }

    fn packed<'a>(&self, chunk: &'a Rows) -> Result<&'a arrow_row::Rows, ArrowError> {
        if let Some(packed) = chunk.packed.get() {
            return Ok(packed);
        }
        let packed = self.packer()?.convert_columns(&Vec::from_iter(chunk.arrays.fields.iter().flatten().cloned()))?;
        Ok(chunk.packed.get_or_init(|| packed))
    }

    fn order<'a>(&self, mut bytes: &'a [u8]) -> Order<'a> {
        let ids = self.output.fields()[..self.ids.names().len()].iter().map(|field| Builder::new(field.data_type()));
        let changes = self.patches.iter().map(|patch| (Vec::new(), Builder::new(&patch.data_type)));
        let mut order = Order { rows: Vec::new(), packed: Vec::new(), ids: ids.collect(), changes: changes.collect() };
        while !bytes.is_empty() {
            match Value::take(&mut bytes) {
                Value::Word(row) => order.rows.push((0, row as usize)),
                Value::Bytes(packed) => {
                    order.rows.push((1, order.packed.len()));
                    order.packed.push(packed);
                }
                Value::Null => unreachable!("a row starts with its origin"),
            }
            order.ids.iter_mut().for_each(|ids| ids.add(Value::take(&mut bytes)));
            while let Value::Word(patch) = Value::take(&mut bytes) {
                let (rows, values) = &mut order.changes[patch as usize];
                rows.push(order.rows.len() - 1);
                values.add(Value::take(&mut bytes));
            }
        }
        order
    }

    /// The clean arrays of these fields of the input, in the order of the output.
    fn arranged(&self, chunk: &Rows, order: &Order<'_>, fields: &[usize]) -> Result<Vec<ArrayRef>, ArrowError> {
        let own = |field: usize| chunk.arrays.fields[field].as_ref().expect("a field that is written has been read");
        let (count, first) = (order.rows.len(), order.rows[0].1);
        if order.rows.iter().enumerate().all(|(at, &row)| row == (0, first + at)) {
            return Ok(fields.iter().map(|&field| own(field).slice(first, count)).collect());
        }
        if order.packed.is_empty() {
            let rows = UInt32Array::from_iter_values(order.rows.iter().map(|&(_, row)| row as u32));
            return fields.iter().map(|&field| take(own(field), &rows, None)).collect();
        }
        let parser = self.packer()?.parser();
        let unpacked = self.packer()?.convert_rows(order.packed.iter().map(|row| parser.parse(row)))?;
        let merged = |&field: &usize| {
            // Packing replaces a dictionary's keys by its values.
            let (unpacked, data_type): (&ArrayRef, &DataType) = (&unpacked[field], self.input.field(field).data_type());
            if order.packed.len() == count {
                return cast(unpacked, data_type);
            }
            cast(&interleave(&[&cast(own(field), unpacked.data_type())?, unpacked], &order.rows)?, data_type)
        };
        fields.iter().map(merged).collect()
    }

    fn batch(&self, chunk: &Rows, bytes: &[u8]) -> Result<RecordBatch, ArrowError> {
        let mut order = self.order(bytes);
        let ids = order.ids.len();
        let fields: Vec<usize> = self.present[ids..].iter().map(|at| at - ids).collect();
        let mut arrays = self.arranged(chunk, &order, &fields)?;
        for (patch, (rows, values)) in self.patches.iter().zip(&mut order.changes) {
            let array = &mut arrays[fields.partition_point(|&field| field < patch.field)];
            let leaf = patch.apply(&reshape::descend(array, &patch.path), rows, values)?;
            *array = reshape::replaced(array, self.output.field(ids + patch.field), &patch.path, leaf)?;
        }
        let ids = order.ids.iter_mut().zip(self.output.fields()).map(|(ids, field)| ids.finish(field.data_type()));
        let arrays = ids.chain(arrays.into_iter().map(Ok)).collect::<Result<_, _>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(order.rows.len()));
        RecordBatch::try_new_with_options(self.batch.clone(), arrays, &options)
    }
}

impl Writer for Patcher {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self { shared: self.shared.clone(), fault: None })
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        let Shared { target, output, present, style, .. } = &*self.shared;
        target.sink(outlet, output, present, style)
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let chunk: &Rows = chunk.expect();
        self.put(Value::Word(row as i64), (chunk, row), diff, out);
    }

    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let chunk: &Rows = chunk.expect();
        match self.shared.packed(chunk) {
            Ok(packed) => self.put(Value::Bytes(packed.row(row).data()), (chunk, row), diff, out),
            Err(cause) => self.fault = Some(build_fault(cause)),
        }
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        let chunk: &Rows = chunk.expect();
        self.fault.take().map_or(Ok(()), Err)?;
        if !portion.bytes.is_empty() {
            portion.batch = Some(self.shared.batch(chunk, &portion.bytes).map_err(build_fault)?);
        }
        Ok(())
    }
}
