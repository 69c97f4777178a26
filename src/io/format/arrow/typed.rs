//! Typed rows that the caller keeps and puts in order itself. They are read and changed exactly as a table's are.

use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType, Schema, SchemaRef};

use super::columns::{self, Leaf};
use super::patch::Patch;
use super::rows::Rows;
use super::values::Builder;
use super::{Arrays, Value, reshape};
use crate::compiler::check::Declarations;
use crate::compiler::plan::Plan;
use crate::data::number;
use crate::data::table::{Column, Doubt, bits};
use crate::data::text::quote;
use crate::engine::pollute::{CleanCells, Diff};
use crate::error::Fault;
use crate::io::format::Chunk;

/// A field whose type is not Arrow's.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// What messages call its type.
    pub type_name: String,
    /// None if rules cannot use it.
    pub data_type: Option<DataType>,
}

pub struct Typed {
    leaves: Arc<[Leaf]>,
    type_names: Vec<String>,
    /// For each leaf, its cells in the sample.
    samples: Vec<Vec<Vec<u8>>>,
    name: Arc<str>,
    patches: Vec<Patch>,
}

/// For each changed column of a batch, the rows and their values.
pub struct Changes(Vec<(usize, Vec<usize>, Builder)>);

impl Typed {
    pub fn of_fields(fields: Vec<Field>) -> Self {
        let leaf = |(index, field): (usize, Field)| {
            let data_type = field.data_type.unwrap_or(DataType::Binary);
            (Leaf { name: field.name.trim().to_owned(), path: vec![index], data_type }, field.type_name)
        };
        let (leaves, type_names) = fields.into_iter().enumerate().map(leaf).unzip();
        Self::new(leaves, type_names)
    }

    pub fn of_schema(schema: &Schema) -> Self {
        let leaves = columns::leaves(schema.fields());
        let type_names = leaves.iter().map(|leaf| leaf.data_type.to_string()).collect();
        Self::new(leaves, type_names)
    }

    fn new(leaves: Vec<Leaf>, type_names: Vec<String>) -> Self {
        let samples = vec![Vec::new(); leaves.len()];
        Self { leaves: leaves.into(), type_names, samples, name: "".into(), patches: Vec::new() }
    }

    /// The columns whose cells tell more than their type.
    pub fn in_need_of_sample(&self, declarations: &Declarations) -> Vec<usize> {
        columns::in_need_of_sample(&self.leaves, declarations)
    }

    /// Arrow's C interface checks nothing, and a string of Spark may hold any bytes.
    pub fn validate(&self, batch: &RecordBatch, columns: &[usize]) -> Result<(), Fault> {
        columns.iter().map(|&column| &self.leaves[column]).try_for_each(|leaf| {
            reshape::descend(batch.column(leaf.path[0]), &leaf.path[1..]).to_data().validate_full().map_err(|cause| {
                Fault::new(format!("the column {} is damaged: {cause}", quote(&leaf.name)))
                    .help("text that rules use must be UTF-8; mend it first, as `make_valid_utf8` does")
            })
        })
    }

    pub fn add_to_sample(&mut self, batch: &RecordBatch, declarations: &Declarations) -> Result<(), Fault> {
        self.validate(batch, &self.in_need_of_sample(declarations))?;
        let rows = self.read(batch.columns().iter().cloned().map(Some).collect(), batch.num_rows());
        for column in self.in_need_of_sample(declarations) {
            self.samples[column].extend((0..batch.num_rows()).map(|row| {
                let mut text = Vec::new();
                rows.cell(row, column, &mut text);
                text
            }));
        }
        Ok(())
    }

    pub fn columns(&self, declarations: &Declarations) -> Vec<Column> {
        let mut columns = columns::columns(&self.leaves, &self.samples, declarations);
        for (column, type_name) in columns.iter_mut().zip(&self.type_names).filter(|(column, _)| column.is_opaque) {
            let [name, ty] = [&column.name, type_name].map(|text| quote(text));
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

    /// The index of a column's field, and then of one in each struct.
    pub fn path(&self, column: usize) -> &[usize] {
        &self.leaves[column].path
    }

    pub fn data_type(&self, column: usize) -> &DataType {
        &self.leaves[column].data_type
    }

    /// Whether the scenario reads a column as the type that it has.
    pub fn has_own_type(&self, index: usize, column: &Column) -> bool {
        columns::native(self.data_type(index)).is_some_and(|(ty, _)| ty == column.ty)
    }

    /// The columns that have another type in the output.
    pub fn retyped(&self) -> impl Iterator<Item = (usize, &DataType)> {
        self.patches.iter().filter(|patch| patch.changes_type).map(|patch| (patch.index, &patch.data_type))
    }

    /// A chunk of which only some fields may be known.
    pub fn read(&self, fields: Vec<Option<ArrayRef>>, rows: usize) -> impl Chunk + use<> {
        Rows::new(Arrays { fields, rows }, &self.leaves, &self.name, 0)
    }

    /// Gives each of a row's cells that differs from the clean one, in value or in type, with its column.
    /// `clean` is one that [`Typed::read`] made.
    #[inline]
    pub fn changes(
        &self,
        (clean, row): (&dyn Chunk, usize),
        diff: &Diff,
        mut change: impl FnMut(usize, Value<'_>),
    ) -> Result<(), Fault> {
        let mut cells = diff.cells.iter().peekable();
        for patch in &self.patches {
            if let Some(cell) = cells.next_if(|cell| cell.column == patch.index) {
                let text = diff.get(cell.text);
                change(patch.index, patch.value(cell, text).ok_or_else(|| self.misfit(patch.index, text))?);
            } else if patch.changes_type {
                change(patch.index, converted(clean.expect(), row, patch, &mut Vec::new()));
            }
        }
        Ok(())
    }

    #[cold]
    fn misfit(&self, column: usize, text: &[u8]) -> Fault {
        let text = String::from_utf8_lossy(text);
        let [text, name, ty] = [&*text, &self.leaves[column].name, &self.type_names[column]].map(quote);
        Fault::new(format!("the polluted value {text} does not fit the field {name}, which has the type {ty}"))
            .help("bound it with `clip`, or give the field a wider type")
    }

    pub fn polluted_schema(&self, clean: &Schema) -> Schema {
        let mut fields: Vec<_> = clean.fields().iter().map(|field| field.as_ref().clone()).collect();
        for patch in &self.patches {
            fields[patch.field] = reshape::retyped(&fields[patch.field], &patch.path, &patch.data_type);
        }
        Schema::new(fields)
    }

    pub fn no_changes(&self) -> Changes {
        Changes(self.patches.iter().map(|patch| (patch.index, Vec::new(), Builder::new(&patch.data_type))).collect())
    }

    /// `schema` is the [polluted](Typed::polluted_schema) one.
    pub fn patched(
        &self,
        clean: &RecordBatch,
        changes: Changes,
        schema: &SchemaRef,
    ) -> Result<RecordBatch, ArrowError> {
        let mut arrays = clean.columns().to_vec();
        for (patch, (_, rows, mut values)) in self.patches.iter().zip(changes.0) {
            let array = &mut arrays[patch.field];
            let leaf = patch.apply(&reshape::descend(array, &patch.path), &rows, &mut values)?;
            *array = reshape::replaced(array, schema.field(patch.field), &patch.path, leaf)?;
        }
        RecordBatch::try_new(schema.clone(), arrays)
    }
}

impl Changes {
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: Value<'_>) {
        let at = self.0.partition_point(|(other, ..)| *other < column);
        let (_, rows, values) = &mut self.0[at];
        rows.push(row);
        values.add(value);
    }
}

/// An untouched cell in the field's new type, which is text or, for an integer, a float.
fn converted<'a>(clean: &Rows, row: usize, patch: &Patch, text: &'a mut Vec<u8>) -> Value<'a> {
    if clean.cells(patch.index).is_none_or(|cells| cells.is_null(row)) {
        return Value::Null;
    }
    clean.cell(row, patch.index, text);
    match number::parse(text) {
        Some(x) if patch.data_type.is_floating() => Value::Word(bits(x)),
        _ => Value::Bytes(text),
    }
}
