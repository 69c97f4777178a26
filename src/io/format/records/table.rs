//! Records as record batches: those of the log, and the mask.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, BooleanArray, Int64Array, LargeStringArray, RecordBatch, UInt32Array};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder, NullBufferBuilder, OffsetBuffer};
use arrow_cast::cast;
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use arrow_select::take::take;

use super::{Form, Records, Side, Speller, Stretch};
use crate::compiler::plan::Plan;
use crate::engine::pollute::Piece;

/// What records stand for in one plan. It outlives the run.
pub struct Labels {
    pub speller: Speller,
    /// The log's fields.
    names: Vec<&'static str>,
    has_id: bool,
    has_key: bool,
    /// For each action, its `stream`, `rule`, `error` and `column`.
    labels: Vec<[String; 4]>,
    /// For each action, the column that it edits.
    edits: Vec<Option<usize>>,
    columns: Vec<String>,
}

/// Makes the batches of a log whose texts have one of Arrow's types.
pub struct LogTable {
    labels: Arc<Labels>,
    pub schema: SchemaRef,
    text_type: DataType,
    /// For each of the four, an array by action, or of `longest` repeats if all actions agree.
    arrays: Vec<(ArrayRef, bool)>,
    longest: usize,
}

impl Labels {
    pub fn new(plan: &Plan, names: Vec<&'static str>) -> Self {
        let known = plan.actions.iter().find_map(|action| plan.labels(action)).unwrap_or_default();
        Self {
            speller: Speller::new(plan),
            names,
            has_id: plan.id.is_some(),
            has_key: plan.logs_keys,
            labels: plan.actions.iter().map(|action| plan.labels(action).unwrap_or(known).map(str::to_owned)).collect(),
            edits: plan.actions.iter().map(|action| action.effect.column()).collect(),
            columns: plan.columns.iter().map(|column| column.name.clone()).collect(),
        }
    }

    /// The mask of all the output.
    pub fn mask(&self, portions: &[Records], rows: usize) -> RecordBatch {
        let (any, mut flags) = (self.columns.len(), Vec::new());
        flags.resize_with(any + 1, || None);
        let mut set = |column: usize, row: usize| {
            let blank = || {
                let mut bits = BooleanBufferBuilder::new(rows);
                bits.append_n(rows, false);
                bits
            };
            flags[column].get_or_insert_with(blank).set_bit(row - 1, true);
        };
        for records in portions {
            records.cells.iter().for_each(|&(row, column)| set(column, row as usize));
            for (stretch, places) in records.stretches_from(0) {
                let Some(first) = stretch.row else { continue };
                for record in &records.all[places] {
                    let row = (first + i64::from(record.row)) as usize;
                    let column = self.edits[record.action as usize].filter(|_| record.forms[1] != Form::Text);
                    column.into_iter().chain([any]).for_each(|column| set(column, row));
                }
            }
        }
        let unset = BooleanBuffer::new_unset(rows);
        let array = |bits: Option<BooleanBufferBuilder>| -> ArrayRef {
            Arc::new(BooleanArray::new(bits.map_or_else(|| unset.clone(), |mut bits| bits.finish()), None))
        };
        let names = self.columns.iter().map(String::as_str).chain(["_any"]);
        let schema = Schema::new(Vec::from_iter(names.map(|name| Field::new(name, DataType::Boolean, false))));
        RecordBatch::try_new(Arc::new(schema), flags.into_iter().map(array).collect())
            .expect("the arrays fit the schema")
    }
}

impl LogTable {
    /// Batches of up to `longest` records share one array for a label that never varies.
    pub fn new(labels: Arc<Labels>, text_type: DataType, longest: usize) -> Self {
        let id_type = if labels.has_id { text_type.clone() } else { DataType::Int64 };
        let types = [id_type, DataType::Int64].into_iter().chain(std::iter::repeat(text_type.clone()));
        let fields: Vec<_> =
            labels.names.iter().zip(types).map(|(&name, ty)| Field::new(name, ty, name == "row")).collect();
        let array = |at: usize| {
            let texts = || labels.labels.iter().map(move |labels| labels[at].as_str());
            let only = texts().next().filter(|&first| texts().all(|text| text == first));
            let array = match only {
                Some(only) => LargeStringArray::from_iter_values(std::iter::repeat_n(only, longest.max(1))),
                None => LargeStringArray::from_iter_values(texts()),
            };
            (cast(&array, &text_type).expect("a few names fit any type of text"), only.is_some())
        };
        let arrays = (0..4).map(array).collect();
        Self { schema: Arc::new(Schema::new(fields)), labels, text_type, arrays, longest }
    }

    pub fn batch(&self, records: &Records) -> Result<RecordBatch, ArrowError> {
        let count = records.all.len();
        let positions = counted(records, |stretch| Some(stretch.position));
        let keeps_places = records.stretches.iter().all(|stretch| stretch.row == Some(stretch.position));
        let rows = if keeps_places { positions.clone() } else { counted(records, |stretch| stretch.row) };
        let ids = if self.labels.has_id { self.repeated(records, |stretch| stretch.id)? } else { positions };
        let mut arrays = vec![ids, rows];

        let actions = UInt32Array::from_iter_values(records.all.iter().map(|record| record.action));
        for (labels, is_constant) in &self.arrays {
            arrays.push(match is_constant {
                true if count <= self.longest => labels.slice(0, count),
                true => take(labels, &UInt32Array::from_value(0, count), None)?,
                false => take(labels, &actions, None)?,
            });
        }
        arrays.extend(self.texts(records)?);
        if self.labels.has_key {
            arrays.push(self.repeated(records, |stretch| stretch.key)?);
        }
        RecordBatch::try_new(self.schema.clone(), arrays)
    }

    /// Those before and those after.
    fn texts(&self, Records { all, text, .. }: &Records) -> Result<Vec<ArrayRef>, ArrowError> {
        let speller = &self.labels.speller;
        if self.text_type == DataType::Utf8View {
            return (0..2).map(|index| Ok(Arc::new(speller.views(all, index, text)?) as ArrayRef)).collect();
        }
        let mut sides = <[Side; 2]>::default();
        speller.spell(all, text, &mut sides);
        let array = |side: Side| {
            let bytes = side.bytes[..side.size()].to_vec();
            let offsets = OffsetBuffer::new(side.offsets.into());
            cast(&LargeStringArray::try_new(offsets, bytes.into(), None)?, &self.text_type)
        };
        sides.into_iter().map(array).collect()
    }

    /// A text of each record's stretch.
    fn repeated(&self, records: &Records, piece: fn(&Stretch) -> Piece) -> Result<ArrayRef, ArrowError> {
        let text = |stretch| str::from_utf8(&records.text[piece(stretch).range()]).unwrap_or_default();
        let texts =
            records.stretches_from(0).flat_map(|(stretch, places)| std::iter::repeat_n(text(stretch), places.len()));
        cast(&LargeStringArray::from_iter_values(Vec::from_iter(texts)), &self.text_type)
    }
}

/// Each record's row, counted on from a number of its stretch.
fn counted(records: &Records, first: fn(&Stretch) -> Option<i64>) -> ArrayRef {
    let (mut numbers, mut nulls) = (Vec::with_capacity(records.all.len()), NullBufferBuilder::new(records.all.len()));
    for (stretch, places) in records.stretches_from(0) {
        if first(stretch).is_some() {
            nulls.append_n_non_nulls(places.len())
        } else {
            nulls.append_n_nulls(places.len())
        }
        let first = first(stretch).unwrap_or_default();
        numbers.extend(records.all[places].iter().map(|record| first + i64::from(record.row)));
    }
    Arc::new(Int64Array::new(numbers.into(), nulls.finish()))
}
