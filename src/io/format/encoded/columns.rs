//! The columns of some schemas: the JSON reader names them, and the schemas give their types.

use std::fmt;
use std::sync::Arc;

use arrow_schema::DataType;

use super::rows::{Rows, Schema};
use super::types::{Shape, Slot};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Constraint, Content, Doubt, FieldType, Type};
use crate::data::text::quote;
use crate::engine::Batch;
use crate::error::Fault;
use crate::io::format::{Chunk, Envelopes, Reader, arrow, json};

/// What the readers of files and of messages have in common.
pub struct Columns {
    pub json: Box<dyn Reader>,
    pub all: Vec<Column>,
    are_spelled: Arc<[bool]>,
}

impl Columns {
    /// `sample` has all its fields shown. If the output `is_bound` to the schemas, no rule may go beyond them.
    pub fn new(
        name: &str,
        (schemas, sample): (&[Schema], &mut Rows),
        declarations: &Declarations,
        is_bound: bool,
    ) -> Result<Self, Fault> {
        let outlines: Vec<_> = schemas.iter().flat_map(|schema| schema.codec.types().outlines()).collect();
        let lines = outlines.iter().map(Vec::as_slice).chain((0..sample.rows()).map(|row| sample.line(row)));
        let lines: Vec<_> = lines.chain([&b"{}"[..]]).collect();
        let json: Box<dyn Reader> = Box::new(json::Table::from_sample(name, &lines, declarations)?);
        sample.finish(&*json, &Arc::default(), &mut Envelopes::default());
        sample.decode(&Plan::default(), &mut Batch::default());

        let settle = |(index, inferred): (usize, &Column)| {
            let slots = |schema: &Schema| {
                let schema = schema.clone();
                schema.codec.types().slots(&inferred.name).into_iter().map(move |slot| (schema.clone(), slot))
            };
            let field = Slots(schemas.iter().flat_map(slots).collect());
            let typed = field.typed(inferred, || cells(sample, index), declarations);
            let is_spelled = typed.is_none();
            let constraint = Some(Constraint::new(Arc::new(field), is_bound));
            let mut column = typed.unwrap_or_else(|| inferred.clone());
            (column.constraint, column.location) = (constraint, inferred.location);
            (column, is_spelled)
        };
        let (all, are_spelled): (_, Vec<_>) = json.columns().iter().enumerate().map(settle).unzip();
        Ok(Self { json, all, are_spelled: are_spelled.into() })
    }

    /// Readies a chunk whose records are all added, and swaps their envelopes into it.
    pub fn load(&self, rows: &mut Rows, envelopes: &mut Envelopes) {
        rows.finish(&*self.json, &self.are_spelled, envelopes);
    }

    /// The names of those that a plan reads or changes, unless that is all.
    pub fn used_by(plan: &Plan) -> Option<Vec<String>> {
        let read = plan.inputs.iter().map(|input| input.column).chain(plan.key.iter().copied()).chain(plan.id);
        let used: std::collections::BTreeSet<_> = read.chain(plan.edited()).collect();
        (used.len() < plan.columns.len()).then(|| used.iter().map(|&at| plan.columns[at].name.clone()).collect())
    }
}

/// Those that are not null.
fn cells(sample: &Rows, column: usize) -> Vec<Vec<u8>> {
    let cell = |row| {
        let mut cell = Vec::new();
        sample.lines.cell(row, column, &mut cell);
        Some(cell).filter(|cell| !cell.is_empty())
    };
    (0..sample.rows()).filter_map(cell).collect()
}

/// A column in each schema that has it.
struct Slots(Vec<(Schema, Slot)>);

impl Slots {
    /// Nothing if the JSON reader knows best.
    fn typed(&self, inferred: &Column, cells: impl Fn() -> Vec<Vec<u8>>, declared: &Declarations) -> Option<Column> {
        let shapes = || self.0.iter().flat_map(|(schema, slot)| schema.codec.types().branches(slot.node));
        let data_type = |shape: &Shape| match shape {
            Shape::Scalar(scalar, _) => Some(scalar.data_type()),
            Shape::Null => None,
            _ => Some(DataType::Binary),
        };
        let data_type = shapes().filter_map(data_type).reduce(wider)?;
        let is_json = self.0.iter().all(|(schema, _)| schema.codec.types().is_json);
        match data_type {
            DataType::Binary if is_json => None,
            DataType::Binary => {
                let (name, ty) = (quote(&inferred.name), quote(type_name(&self.0[0])));
                let problem =
                    format!("the column {name} has the type {ty}, which is copied but cannot be used in rules");
                let mut column = Column::typed(&inferred.name, Type::Text, None, &declared.zone).with_own_null();
                (column.is_opaque, column.declared) = (true, inferred.declared);
                column.doubt = Some(Doubt { problem, declarations: Vec::new() });
                Some(column)
            }
            // Many producers keep their timestamps in strings.
            DataType::Utf8 if inferred.ty == Type::Time && inferred.doubt.is_none() => None,
            _ if is_json && !inferred.empty && !data_type.is_integer() => None,
            _ => Some(arrow::column_of(&inferred.name, &data_type, &cells(), declared)),
        }
    }
}

fn type_name((schema, slot): &(Schema, Slot)) -> &str {
    &schema.codec.types().nodes[slot.node].name
}

/// A type for the values of both, as the branches of a union or two versions of a schema may have.
fn wider(one: DataType, other: DataType) -> DataType {
    match (one, other) {
        (one, other) if one == other => one,
        (DataType::Binary, _) | (_, DataType::Binary) => DataType::Binary,
        (one, other) if one.is_integer() && other.is_integer() => DataType::Int64,
        (DataType::Decimal256(digits, scale), DataType::Decimal256(more, finer)) => {
            DataType::Decimal256(digits.max(more), scale.min(finer))
        }
        (one, other) if one.is_numeric() && other.is_numeric() => DataType::Float64,
        // A changed value must fit either.
        (DataType::Timestamp(unit, zone), DataType::Timestamp(other, same)) if zone == same => {
            DataType::Timestamp(unit.min(other), zone)
        }
        _ => DataType::Utf8,
    }
}

impl FieldType for Slots {
    fn refusal(&self, content: Content<'_>) -> Option<String> {
        let unfit = self.0.iter().find(|(schema, slot)| !schema.codec.types().holds(*slot, content))?;
        let (ty, schema) = (quote(type_name(unfit)), &unfit.0.name);
        Some(match content {
            Content::Neighbour => format!("{schema} lists all fields"),
            Content::Absent | Content::Renamed => format!("{schema} requires it under this name"),
            Content::Null => format!("it is a required {ty} in {schema}"),
            _ => format!("it has the type {ty} in {schema}"),
        })
    }
}

impl fmt::Debug for Slots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(type_name)).finish()
    }
}
