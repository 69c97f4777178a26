//! Writes record batches again. Arrays that no rule changes are reused, and changed cells are patched into the others.

mod column;
mod numbers;
mod order;

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, UInt32Array};
use arrow_row::{RowConverter, SortField};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::interleave::interleave;
use arrow_select::take::take;

pub(super) use self::column::Patch;

use self::numbers::Numbers;
use self::order::Order;
use super::columns::Leaf;
use super::drift::changed_sink;
use super::guard::build_fault;
use super::rows::Rows;
use super::values::{Builder, cast, id_fields, put_ids};
use super::{Style, Value, metadata, reshape};
use crate::compiler::plan::Plan;
use crate::data::table::Word;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::records::{Form, Records};
use crate::io::format::{ByteSink, Chunk, Ids, Outlet, Outline, Portion, SchemaChange, Target, WordRange, Writer};

/// Mostly a few rows wait at the end of a chunk. So many are packed one by one, before all are packed at once.
const MOST_SINGLES: usize = 32;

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
    /// Those of them that the input has, by their index there.
    fields: Vec<usize>,
    /// In the order of their columns.
    patches: Vec<Patch>,
    patch_of_action: Vec<usize>,
    /// Only a run that holds rows back needs it, so its error waits until then.
    packer: Result<RowConverter, ArrowError>,
    most_singles: usize,
    ids: Ids,
    id: Option<usize>,
    lanes: Vec<String>,
    target: Target,
    style: Style,
}

impl Patcher {
    /// `index` is a field that batches have although no rule changes it.
    pub fn new(
        (input, index): (&SchemaRef, Option<usize>),
        leaves: &[Leaf],
        plan: &Plan,
        ids: Ids,
        target: Target,
        style: Style,
    ) -> Self {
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
            let is_patched = |field| Some(field) == index || patches.iter().any(|patch| patch.field == field);
            !style.copies || at.checked_sub(ids.names().len()).is_none_or(is_patched)
        };
        let present: Vec<_> = (0..output.fields().len()).filter(is_present).collect();
        let batch = Arc::new(output.project(&present).expect("the fields are the schema's"));
        let fields: Vec<_> = present.iter().filter_map(|at| at.checked_sub(ids.names().len())).collect();
        let types = || fields.iter().map(|&field| input.field(field).data_type());
        let patch_of = |column| patches.partition_point(|patch| patch.index < column);
        let shared = Shared {
            packer: RowConverter::new(types().cloned().map(SortField::new).collect()),
            most_singles: if types().any(may_hold_dictionary) { 0 } else { MOST_SINGLES },
            patch_of_action: plan.actions.iter().map(|action| action.effect.column().map_or(0, patch_of)).collect(),
            input: input.clone(),
            lanes: plan.lanes.clone(),
            id: plan.id,
            output,
            present,
            batch,
            fields,
            patches,
            ids,
            target,
            style,
        };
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

    /// A row in a form that can outlive its arrays.
    fn packed(&self, chunk: &Rows, row: usize) -> Result<Vec<u8>, ArrowError> {
        let pack = |rows: Range<usize>| {
            let arrays = self.fields.iter().map(|&field| own(chunk, field).slice(rows.start, rows.len()));
            self.packer()?.convert_columns(&Vec::from_iter(arrays))
        };
        if chunk.singles.replace(chunk.singles.get() + 1) < self.most_singles {
            return Ok(pack(row..row + 1)?.row(0).data().to_vec());
        }
        let packed = match chunk.packed.get() {
            Some(packed) => packed,
            None => pack(0..chunk.arrays.rows).map(|packed| chunk.packed.get_or_init(|| packed))?,
        };
        Ok(packed.row(row).data().to_vec())
    }

    /// The clean arrays of the fields that are written, in the order of the output.
    fn arranged(&self, chunk: &Rows, order: &Order<'_>) -> Result<Vec<ArrayRef>, ArrowError> {
        if let [(0, rows)] = &order.runs[..] {
            return Ok(self.fields.iter().map(|&field| own(chunk, field).slice(rows.start, rows.len())).collect());
        }
        if order.packed.is_empty() {
            let rows = UInt32Array::from_iter_values(order.each().into_iter().map(|(_, row)| row as u32));
            return self.fields.iter().map(|&field| take(own(chunk, field), &rows, None)).collect();
        }
        let parser = self.packer()?.parser();
        let unpacked = self.packer()?.convert_rows(order.packed.iter().map(|row| parser.parse(row)))?;
        let origins = order.each();
        let merged = |(&field, unpacked): (&usize, &ArrayRef)| {
            // Packing replaces a dictionary's keys by its values.
            let data_type: &DataType = self.input.field(field).data_type();
            if order.packed.len() == order.rows {
                return cast(unpacked, data_type);
            }
            cast(&interleave(&[&cast(own(chunk, field), unpacked.data_type())?, unpacked], &origins)?, data_type)
        };
        self.fields.iter().zip(&unpacked).map(merged).collect()
    }

    /// For each patch, the clean array with its new values.
    fn patched(&self, clean: &[ArrayRef], order: &Order<'_>, records: &Records) -> Result<Vec<ArrayRef>, ArrowError> {
        let mut numbers: Vec<Option<Numbers>> = clean.iter().map(|_| None).collect();
        let copy = |at: usize| Numbers::of(&cast(&clean[at], &self.patches[at].data_type)?);
        for (stretch, places) in records.stretches_from(0) {
            let Some(first) = stretch.row.map(|row| row + order.rows as i64 - records.end_row as i64) else { continue };
            for record in records.all[places].iter().filter(|record| record.forms[1] != Form::Text) {
                let (at, row) =
                    (self.patch_of_action[record.action as usize], (first + i64::from(record.row)) as usize);
                match &mut numbers[at] {
                    Some(numbers) => numbers.set(row, record.values[1]),
                    none => none.insert(copy(at)?).set(row, record.values[1]),
                }
            }
        }
        let array = |(at, numbers): (usize, Option<Numbers>)| {
            let (patch, changes) = (&self.patches[at], &order.changes[at]);
            if patch.words.is_none() || (numbers.is_none() && changes.is_empty()) {
                let (rows, mut values) =
                    (Vec::from_iter(changes.iter().map(|&(row, _)| row)), Builder::new(&patch.data_type));
                changes.iter().for_each(|&(_, value)| values.add(value));
                return patch.apply(&clean[at], &rows, &mut values);
            }
            let mut numbers = numbers.map_or_else(|| copy(at), Ok)?;
            for &(row, value) in changes {
                if let Value::Word(word) = value { numbers.set(row, word) } else { numbers.set_null(row) }
            }
            numbers.finish(&patch.data_type)
        };
        numbers.into_iter().enumerate().map(array).collect()
    }

    fn batch(&self, chunk: &Rows, portion: &Portion) -> Result<RecordBatch, ArrowError> {
        let ids = self.ids.names().len();
        let mut order = Order::of(&portion.bytes, &self.output.fields()[..ids], &self.patches);
        let mut arrays = self.arranged(chunk, &order)?;
        let place = |patch: &Patch| self.fields.partition_point(|&field| field < patch.field);
        let clean: Vec<_> =
            self.patches.iter().map(|patch| reshape::descend(&arrays[place(patch)], &patch.path)).collect();
        for (patch, leaf) in self.patches.iter().zip(self.patched(&clean, &order, &portion.records)?) {
            let array = &mut arrays[place(patch)];
            *array = reshape::replaced(array, self.output.field(ids + patch.field), &patch.path, leaf)?;
        }
        let ids = order.ids.iter_mut().zip(self.output.fields()).map(|(ids, field)| ids.finish(field.data_type()));
        let arrays = ids.chain(arrays.into_iter().map(Ok)).collect::<Result<_, _>>()?;
        let options = RecordBatchOptions::new().with_row_count(Some(order.rows));
        RecordBatch::try_new_with_options(self.batch.clone(), arrays, &options)
    }
}

fn own(chunk: &Rows, field: usize) -> &ArrayRef {
    chunk.arrays.fields[field].as_ref().expect("a field that is written has been read")
}

/// Packing one row of such a field takes as long as packing its whole dictionary.
fn may_hold_dictionary(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Dictionary(..)) || data_type.is_nested()
}

impl Writer for Patcher {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(Self { shared: self.shared.clone(), fault: None })
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        let Shared { target, output, present, style, .. } = &*self.shared;
        target.sink(outlet, output, present, style)
    }

    fn outline(&self) -> Outline {
        Outline::Batches(self.shared.output.clone())
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        let Shared { target, output, style, .. } = &*self.shared;
        changed_sink((*target, outlet), output, style, changes)
    }

    fn keeps_arrays(&self) -> bool {
        true
    }

    fn takes_words(&self, column: usize) -> Option<WordRange> {
        let patches = &self.shared.patches;
        patches[patches.binary_search_by_key(&column, |patch| patch.index).ok()?].words.clone()
    }

    fn rows(&mut self, chunk: &dyn Chunk, rows: Range<u32>, position: Word, lane: u32, out: &mut Vec<u8>) {
        if self.shared.ids == Ids::None {
            return Order::put_run(rows, out);
        }
        let mut diff = Diff { lane, ..Diff::default() };
        for (row, position) in rows.zip(position..) {
            diff.text.clear();
            diff.position = position;
            diff.id = self.shared.id.map(|id| diff.add(|text| chunk.cell(row as usize, id, text)));
            self.row(chunk, row as usize, &mut diff, out);
        }
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let chunk: &Rows = chunk.expect();
        self.put(Value::Word(row as i64), (chunk, row), diff, out);
    }

    fn pack(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        let chunk: &Rows = chunk.expect();
        match self.shared.packed(chunk, row) {
            Ok(packed) => self.put(Value::Bytes(&packed), (chunk, row), diff, out),
            Err(cause) => self.fault = Some(build_fault(cause)),
        }
    }

    fn seal(&mut self, chunk: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        let chunk: &Rows = chunk.expect();
        self.fault.take().map_or(Ok(()), Err)?;
        if !portion.bytes.is_empty() {
            portion.batch = Some(self.shared.batch(chunk, portion).map_err(build_fault)?);
        }
        Ok(())
    }
}
