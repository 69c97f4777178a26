//! Record batches from formats that are text, and from the records of the log.

use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_schema::{DataType, Field, Schema, SchemaRef, TimeUnit};

use super::columns::{Clock, plain_type};
use super::drift::changed_sink;
use super::guard::build_fault;
use super::values::{Builder, id_fields, put_ids};
use super::{Style, Value};
use crate::compiler::plan::Plan;
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, Type};
use crate::data::text::quote;
use crate::engine::pollute::{Diff, Shape};
use crate::error::Fault;
use crate::io::format::convert::each_cell;
use crate::io::format::{ByteSink, Chunk, Ids, Outlet, Outline, Portion, SchemaChange, Target, Writer};

#[derive(Clone)]
pub struct Converter {
    schema: SchemaRef,
    columns: Arc<[Column]>,
    ids: Ids,
    lanes: Arc<[String]>,
    target: Target,
    text: Vec<u8>,
    fault: Option<Fault>,
}

impl Converter {
    pub fn new(plan: &Plan, ids: Ids, target: Target) -> Self {
        let field = |(index, column): (usize, &Column)| {
            // A column that reads in two ways stays text, rather than be guessed at.
            let is_in_doubt = column.doubt.is_some() || column.fidelity.has_twins;
            let data_type = match plain_type(column) {
                _ if is_in_doubt || (ids != Ids::Id && plan.respelled.contains(&index)) => DataType::Utf8,
                DataType::Timestamp(_, zone) if column.fidelity.has_long_cells => {
                    DataType::Timestamp(TimeUnit::Nanosecond, zone)
                }
                plain => plain,
            };
            Field::new(&column.name, data_type, true)
        };
        let written = plan.columns.iter().enumerate().filter(|(_, column)| column.location.is_in_row());
        let (columns, fields) = (plan.columns.as_slice().into(), written.map(field));
        let schema = Arc::new(Schema::new(id_fields(plan, ids).chain(fields).collect::<Vec<_>>()));
        Self { schema, columns, ids, lanes: plan.lanes.as_slice().into(), target, text: Vec::new(), fault: None }
    }
}

/// Nothing if the type would not hold the cell.
pub(super) fn value<'a>(text: &'a [u8], column: &Column, data_type: &DataType) -> Option<Value<'a>> {
    if *data_type == DataType::Utf8 {
        return Some(Value::Bytes(text));
    }
    let word = column.read(text)?;
    match Clock::of(data_type) {
        _ if column.ty.is_null(word) => Some(Value::Null),
        Some(clock) => match (Value::of_time(word, column, clock)?, column.nanos(text)) {
            (value, 0) => Some(value),
            (Value::Word(ticks), nanos) if clock.nanos_per_tick == 1 => {
                ticks.checked_add(nanos.into()).map(Value::Word)
            }
            _ => None,
        },
        None => (!column.is_spoiled_by_float(word, text)).then_some(Value::Word(word)),
    }
}

fn misfit(place: &str, text: &[u8], column: &Column, kind: impl std::fmt::Display) -> Fault {
    let cell = format!("{place}: {} in column {}", quote(&String::from_utf8_lossy(text)), quote(&column.name));
    let name = column_source(&column.name);
    if column.read(text).is_some_and(|word| column.is_rounded(word, text)) {
        let or_round = if column.ty == Type::Float { ", or `float` to round it" } else { "" };
        let problem = format!("{cell} does not fit the type {} in {kind}, which would lose digits of it", column.ty);
        return Fault::new(problem).help(format!("declare `schema {{ {name}: text }}`{or_round}"));
    }
    Fault::new(format!("{cell} does not fit the type {}, which the column has in {kind}", column.ty))
        .help(format!("declare `schema {{ {name}: text }}`, or list it under `nulls`"))
}

impl Writer for Converter {
    fn fork(&self) -> Box<dyn Writer> {
        Box::new(self.clone())
    }

    fn sink(&self, outlet: Outlet) -> Result<Box<dyn ByteSink>, Fault> {
        plain_sink(outlet, &self.schema, self.target)
    }

    fn outline(&self) -> Outline {
        Outline::Batches(self.schema.clone())
    }

    fn sink_with(&self, outlet: Outlet, changes: &[SchemaChange]) -> Result<Box<dyn ByteSink>, Fault> {
        changed_sink((self.target, outlet), &self.schema, &Style::default(), changes)
    }

    fn row(&mut self, chunk: &dyn Chunk, row: usize, diff: &mut Diff, out: &mut Vec<u8>) {
        put_ids(self.ids, &self.lanes, diff, out);
        let mut fields = self.schema.fields().iter().skip(self.ids.names().len());
        let outcome = each_cell((chunk, row), diff, &self.columns, &mut self.text, |cell| {
            let data_type = fields.next().expect("a field for each cell").data_type();
            let value =
                if cell.shape == Shape::Null { Some(Value::Null) } else { value(cell.text, cell.column, data_type) };
            value.unwrap_or(Value::Null).put(out);
            if value.is_none() && self.fault.is_none() {
                self.fault = Some(misfit(&chunk.place(row), cell.text, cell.column, self.target.kind));
            }
        });
        self.fault = self.fault.take().or(outcome.err());
    }

    fn seal(&mut self, _: &dyn Chunk, portion: &mut Portion) -> Result<(), Fault> {
        self.fault.take().map_or_else(|| gather(&self.schema, portion), Err)
    }
}

/// Makes a batch of a portion's bytes, which are a value for each field, row by row.
fn gather(schema: &SchemaRef, portion: &mut Portion) -> Result<(), Fault> {
    let mut builders: Vec<_> = schema.fields().iter().map(|field| Builder::new(field.data_type())).collect();
    let (mut bytes, mut rows) = (portion.bytes.as_slice(), 0);
    while !bytes.is_empty() {
        builders.iter_mut().for_each(|builder| builder.add(Value::take(&mut bytes)));
        rows += 1;
    }
    let arrays = builders.iter_mut().zip(schema.fields()).map(|(builder, field)| builder.finish(field.data_type()));
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    let batch = arrays
        .collect::<Result<_, _>>()
        .and_then(|arrays| RecordBatch::try_new_with_options(schema.clone(), arrays, &options));
    portion.batch = Some(batch.map_err(build_fault)?).filter(|_| rows > 0);
    Ok(())
}

fn plain_sink(outlet: Outlet, schema: &SchemaRef, target: Target) -> Result<Box<dyn ByteSink>, Fault> {
    target.sink(outlet, schema, &Vec::from_iter(0..schema.fields().len()), &Style::default())
}

/// Takes portions of bytes, with a [`Value`] for each field of each record.
pub struct RecordSink(SchemaRef, Box<dyn ByteSink>);

impl RecordSink {
    pub fn new(outlet: Outlet, fields: Vec<Field>, target: Target) -> Result<Self, Fault> {
        let schema = Arc::new(Schema::new(fields));
        Ok(Self(schema.clone(), plain_sink(outlet, &schema, target)?))
    }
}

impl ByteSink for RecordSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        gather(&self.0, portion)?;
        self.1.write(portion)
    }

    fn finish(self: Box<Self>, trailer: &[u8]) -> Result<(), Fault> {
        self.1.finish(trailer)
    }
}
