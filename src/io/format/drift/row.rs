//! What the rules have done to the fields of one row.

use super::retype::respelled;
use crate::compiler::plan::{Edit, Effect, Plan};
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, NULL, Type};
use crate::data::text::{excerpt, quote};
use crate::engine::pollute::{Diff, Piece, Shape, Touched};
use crate::error::Fault;
use crate::io::format::{Chunk, Outline, SchemaChange, Stored, arrow};

/// What of a plan bears on the fields.
pub struct Rules {
    pub columns: Vec<Column>,
    pub added: Vec<Column>,
    /// For each column, how many before it are written as fields.
    pub places: Vec<usize>,
    effects: Vec<Effect>,
    pub outline: Outline,
    /// For each column, the type that a typed output gives it if that is one of `retype`.
    types: Vec<Option<Type>>,
}

/// A cell that is written as another type.
pub struct Retyped {
    pub column: usize,
    pub to: Type,
    /// Nothing for a null.
    pub value: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct RowDrift {
    pub retyped: Vec<Retyped>,
    /// Each field of the plan's with its cell, which is empty for a null.
    pub added: Vec<(usize, Piece)>,
}

impl Rules {
    pub fn new(plan: &Plan, outline: Outline) -> Self {
        let types = match &outline {
            Outline::Batches(schema) => arrow::plain_types(schema, &plan.columns),
            Outline::Records => plan.columns.iter().map(|column| Some(column.ty)).collect(),
            _ => Vec::new(),
        };
        let effects = plan.actions.iter().map(|action| action.effect).collect();
        let place = |count: &mut usize, column: &Column| {
            Some(std::mem::replace(count, *count + usize::from(column.location.is_in_row())))
        };
        let places = plan.columns.iter().scan(0, place).collect();
        Self { columns: plan.columns.clone(), added: plan.added.clone(), places, effects, outline, types }
    }

    /// Reads the drift off a diff, and takes the records of those `retype`s out of it that change nothing.
    pub fn settle(&self, (chunk, row): (&dyn Chunk, usize), diff: &mut Diff) -> Result<RowDrift, Fault> {
        let (mut drift, mut shown) = (RowDrift::default(), Vec::new());
        let mut seen = Vec::new();
        // Of several rules on one field, the last has its way.
        for entry in diff.entries.iter().rev() {
            match self.effects[entry.action as usize] {
                Effect::Add { field }
                    if drift.added.iter().all(|(other, _)| self.added[*other].name != self.added[field].name) =>
                {
                    drift.added.insert(0, (field, entry.after));
                    shown.push(entry.action);
                }
                Effect::Edit { column, edit: Edit::Retype(to) } if !seen.contains(&column) => {
                    seen.push(column);
                    let retyped = self.retyped((chunk, row), diff, column, to)?;
                    shown.extend(retyped.as_ref().and_then(|retyped| retyped.value.as_ref()).map(|_| entry.action));
                    drift.retyped.extend(retyped);
                }
                _ => {}
            }
        }
        drift.retyped.sort_unstable_by_key(|retyped| retyped.column);
        diff.retain_entries(|entry| match self.effects[entry.action as usize] {
            Effect::Add { .. } | Effect::Edit { edit: Edit::Retype(_), .. } => shown.contains(&entry.action),
            _ => true,
        });
        Ok(drift)
    }

    /// Nothing if the cell is gone, or is of that type anyway.
    fn retyped(
        &self,
        (chunk, row): (&dyn Chunk, usize),
        diff: &Diff,
        index: usize,
        to: Type,
    ) -> Result<Option<Retyped>, Fault> {
        let (column, mut clean) = (&self.columns[index], Vec::new());
        let touched = diff.cells.iter().find(|cell| cell.column == index);
        let shape_and_text =
            |cell: &Touched| cell.renamed.map_or((cell.shape, cell.text), |(_, shape, text)| (shape, text));
        let cell = match touched.map(shape_and_text).filter(|(shape, _)| *shape != Shape::Clean) {
            Some((Shape::Absent, _)) => return Ok(None),
            Some((Shape::Null, _)) => None,
            Some((_, text)) => Some(diff.get(text)),
            None => {
                chunk.cell(row, index, &mut clean);
                Some(&clean[..]).filter(|cell| !chunk.is_null(row, index, column, cell))
            }
        };
        let misfit = |cell: &[u8]| {
            let (place, name) = (chunk.place(row), column_source(&column.name));
            let help = match (column.ty, to) {
                (Type::Float, Type::Int) => format!("put `round on {name}` before the rule"),
                (Type::Time, _) => format!("put `reformat(\"unix\") on {name}` before the rule"),
                _ => "keep the rule from such rows with `when`".to_owned(),
            };
            let cell = quote(&excerpt(cell));
            Fault::new(format!("{place}: {cell} in column {} cannot be written as {to}", quote(&column.name)))
                .help(help)
        };
        let value = cell.map(|cell| respelled(cell, column, to).ok_or_else(|| misfit(cell))).transpose()?;
        let is_quoted = match (&self.outline, chunk.stored(row, index)) {
            (Outline::Batches(_) | Outline::Records, _) => {
                return Ok((self.types[index] != Some(to)).then_some(Retyped { column: index, to, value }));
            }
            (Outline::Delimited(_), _) => return Ok(value.is_some().then_some(Retyped { column: index, to, value })),
            (Outline::Objects { is_spliced: true }, Stored::Text) => true,
            (Outline::Objects { is_spliced: true }, Stored::Int | Stored::Float | Stored::Bool | Stored::Nested) => {
                false
            }
            _ => !matches!(column.ty, Type::Int | Type::Float | Type::Bool) && !chunk.is_json(row, index),
        };
        let is_same = is_quoted == (to == Type::Text) && value.as_deref() == cell;
        Ok((value.is_some() && !is_same).then_some(Retyped { column: index, to, value }))
    }

    /// Takes back the `retype` of a cell that is written that way anyway.
    pub fn forget(&self, column: usize, diff: &mut Diff) {
        let is_its =
            |effect| matches!(effect, Effect::Edit { column: other, edit: Edit::Retype(_) } if other == column);
        diff.retain_entries(|entry| !is_its(self.effects[entry.action as usize]));
    }

    /// How the row's columns differ from the input's, in a format that has a schema.
    pub fn changes(&self, diff: &Diff, drift: &RowDrift) -> Vec<SchemaChange> {
        let name = |column: usize| self.columns[column].name.clone();
        let is_typed = matches!(self.outline, Outline::Batches(_) | Outline::Records);
        let retyped = drift.retyped.iter().filter(|_| is_typed).map(|it| SchemaChange::Retype(name(it.column), it.to));
        let moved = diff.cells.iter().filter_map(|cell| match cell.renamed {
            Some((new, ..)) => Some(SchemaChange::Rename(
                self.places[cell.column],
                name(cell.column),
                String::from_utf8_lossy(diff.get(new)).into(),
            )),
            None => {
                (cell.shape == Shape::Absent).then(|| SchemaChange::Omit(self.places[cell.column], name(cell.column)))
            }
        });
        let added = drift.added.iter().map(|&(field, _)| &self.added[field]);
        retyped.chain(moved).chain(added.map(|field| SchemaChange::Add(field.name.clone(), field.ty))).collect()
    }
}

/// The cell of a diff in this column, which is added as a clean one if no rule has changed it.
pub fn touch(cells: &mut Vec<Touched>, column: usize) -> &mut Touched {
    let at = cells.binary_search_by_key(&column, |cell| cell.column).unwrap_or_else(|at| {
        let text = Piece::default();
        cells.insert(at, Touched { column, shape: Shape::Clean, value: NULL, text, clean_text: text, renamed: None });
        at
    });
    &mut cells[at]
}
