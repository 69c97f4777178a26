//! Typed rows that come one at a time. They are read and changed exactly as those of a record batch are.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float32Array, Float64Array, Int64Array, NullArray, StringViewArray,
    TimestampMicrosecondArray, TimestampMillisecondArray,
};
use arrow_schema::{DataType, TimeUnit};

use super::columns::{self, Leaf};
use super::patch::Patch;
use super::rows::Rows;
use super::{Arrays, Value as Stored};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::table::{Column, Doubt, Value, float};
use crate::data::text::quote;
use crate::engine::pollute::{CleanCells, Diff};
use crate::error::Fault;

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// What messages call its type.
    pub type_name: String,
    /// None if rules cannot use it.
    pub data_type: Option<DataType>,
}

pub struct Singles {
    fields: Vec<Field>,
    leaves: Arc<[Leaf]>,
    name: Arc<str>,
    patches: Vec<Patch>,
}

impl Singles {
    pub fn new(fields: Vec<Field>) -> Self {
        let leaf = |(index, field): (usize, &Field)| Leaf {
            name: field.name.trim().to_owned(),
            path: vec![index],
            data_type: field.data_type.clone().unwrap_or(DataType::Binary),
        };
        Self { leaves: fields.iter().enumerate().map(leaf).collect(), fields, name: "".into(), patches: Vec::new() }
    }

    pub fn columns(&self, declarations: &Declarations) -> Vec<Column> {
        let mut columns = columns::columns(&self.leaves, &vec![Vec::new(); self.leaves.len()], declarations);
        for (column, field) in columns.iter_mut().zip(&self.fields).filter(|(_, field)| field.data_type.is_none()) {
            let [name, ty] = [&field.name, &field.type_name].map(|text| quote(text));
            let problem = format!("the field {name} has the type {ty}, which is copied but cannot be used in rules");
            column.doubt = Some(Doubt { problem, declarations: Vec::new() });
        }
        columns
    }

    /// Prepares for the changes that this plan makes.
    pub fn changed_by(self, plan: &Plan) -> Self {
        let patch = |index| Patch::new(plan, index, &self.leaves[index]);
        Self { patches: plan.edited().into_iter().map(patch).collect(), ..self }
    }

    /// The fields that have another type in the output.
    pub fn retyped(&self) -> impl Iterator<Item = (usize, &DataType)> {
        self.patches.iter().filter(|patch| patch.changes_type).map(|patch| (patch.index, &patch.data_type))
    }

    /// A chunk of one row, of which only these cells are known. A time is an int, in the ticks of its field.
    pub fn read(&self, cells: Vec<(usize, Value)>) -> Result<Rows, Fault> {
        let mut fields = vec![None; self.fields.len()];
        for (index, cell) in cells {
            let misfit = || self.misfit("the value", &shown(&cell), index);
            fields[index] = Some(array_of(&cell, &self.leaves[index].data_type).ok_or_else(misfit)?);
        }
        Ok(Rows::new(Arrays { fields, rows: 1 }, &self.leaves, &self.name, 0))
    }

    /// The cells that differ from the clean ones, in value or in type.
    pub fn changes(&self, clean: &Rows, diff: &Diff) -> Result<Vec<(usize, Value)>, Fault> {
        let mut changes = Vec::new();
        for patch in &self.patches {
            let Some(cell) = diff.cells.iter().find(|cell| cell.column == patch.index) else {
                changes.extend(patch.changes_type.then(|| (patch.index, converted(clean, patch))));
                continue;
            };
            let text = diff.get(cell.text);
            let misfit = || {
                self.misfit("the polluted value", &String::from_utf8_lossy(text), patch.index)
                    .help("bound it with `clip`, or give the field a wider type")
            };
            changes.push((patch.index, cell_of(patch.value(cell, text).ok_or_else(misfit)?, &patch.data_type)));
        }
        Ok(changes)
    }

    fn misfit(&self, what: &str, text: &str, index: usize) -> Fault {
        let [text, name, ty] = [text, &self.fields[index].name, &self.fields[index].type_name].map(quote);
        Fault::new(format!("{what} {text} does not fit the field {name}, which has the type {ty}"))
    }
}

fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Int(n) | Value::Time(n) => n.to_string(),
        Value::Float(x) => x.to_string(),
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => text.clone(),
    }
}

fn array_of(cell: &Value, data_type: &DataType) -> Option<ArrayRef> {
    use DataType::*;
    Some(match (cell, data_type) {
        (Value::Null, _) => Arc::new(NullArray::new(1)),
        (&Value::Int(n), Int8 | Int16 | Int32 | Int64) => Arc::new(Int64Array::from(vec![n])),
        // A Python operator just upstream may hand on a whole number where Flink would have made a float.
        (&Value::Int(n), Float32 | Float64) => return array_of(&Value::Float(n as f64), data_type),
        (&Value::Float(x), Float32) => Arc::new(Float32Array::from(vec![x as f32])),
        (&Value::Float(x), Float64) => Arc::new(Float64Array::from(vec![x])),
        (&Value::Bool(truth), Boolean) => Arc::new(BooleanArray::from(vec![truth])),
        (Value::Text(text), Utf8) => Arc::new(StringViewArray::from_iter_values([text])),
        (&Value::Int(days), Date32) => Arc::new(Date32Array::from(vec![i32::try_from(days).ok()?])),
        (&Value::Int(ticks), Timestamp(TimeUnit::Millisecond, zone)) => {
            Arc::new(TimestampMillisecondArray::from(vec![ticks]).with_timezone_opt(zone.clone()))
        }
        (&Value::Int(ticks), Timestamp(TimeUnit::Microsecond, zone)) => {
            Arc::new(TimestampMicrosecondArray::from(vec![ticks]).with_timezone_opt(zone.clone()))
        }
        _ => return None,
    })
}

fn cell_of(value: Stored<'_>, data_type: &DataType) -> Value {
    match value {
        Stored::Null => Value::Null,
        Stored::Bytes(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
        Stored::Word(word) if data_type.is_floating() => Value::Float(float(word)),
        Stored::Word(word) if *data_type == DataType::Boolean => Value::Bool(word != 0),
        Stored::Word(word) => Value::Int(word),
    }
}

/// An untouched cell in the field's new type, which is text or, for an integer, a float.
fn converted(clean: &Rows, patch: &Patch) -> Value {
    if clean.cells(patch.index).is_none_or(|cells| cells.is_null(0)) {
        return Value::Null;
    }
    let mut text = Vec::new();
    clean.cell(0, patch.index, &mut text);
    match crate::data::number::parse(&text) {
        Some(x) if patch.data_type.is_floating() => Value::Float(x),
        _ => cell_of(Stored::Bytes(&text), &patch.data_type),
    }
}
