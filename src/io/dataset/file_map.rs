//! Between the columns of the stream and those of one file.

use std::sync::Arc;

use super::columns::ColumnNames;
use crate::compiler::plan::{Action, Effect, Form, Input, Plan};
use crate::data::table::{Column, Narrow, Type};
use crate::engine::pollute::{Diff, Touched};
use crate::io::format::{FileSchema, Kind, Reader, arrow};

pub struct FileMap {
    pub index: usize,
    /// For each column of the stream.
    pub in_file: Vec<Option<usize>>,
    /// For each column of the file.
    pub in_stream: Vec<Option<usize>>,
    /// The partitions that it lies in, by their columns.
    pub parts: Vec<(usize, Option<String>)>,
    /// Nothing for JSON, whose rows each have their own.
    pub schema: Option<Arc<FileSchema>>,
    pub own_columns: Vec<Column>,
}

impl FileMap {
    pub fn new(
        index: usize,
        reader: &dyn Reader,
        (names, kind): (&ColumnNames, Kind),
        parts: &[(String, Option<String>)],
    ) -> Self {
        let own = reader.columns();
        let in_stream = names.find(&Vec::from_iter(own.iter().map(|column| column.name.as_str())), kind);
        let mut in_file = vec![None; names.all.len()];
        for (own, column) in in_stream.iter().enumerate() {
            column.iter().for_each(|&column| in_file[column] = Some(own));
        }
        let parts = parts.iter().filter_map(|(name, value)| Some((names.of_partition(name)?, value.clone())));
        let parts: Vec<_> = parts.collect();
        let of_avro = || own.iter().filter(|_| kind == Kind::Avro).map(|column| avro_type(column).to_owned()).collect();
        let types = reader.downcast::<arrow::Table>().map_or_else(of_avro, arrow::Table::type_names);
        let entry = |(column, own): (usize, &Option<usize>)| match own {
            Some(own) => Some(types.get(*own).cloned().unwrap_or_default()),
            None => parts.iter().any(|(other, _)| *other == column).then(String::new),
        };
        let schema = (kind != Kind::Jsonl).then(|| in_file.iter().enumerate().map(entry).collect());
        Self { index, in_file, in_stream, parts, schema, own_columns: own.to_vec() }
    }

    /// The value that a folder's name gives to a column, which may be null.
    pub fn part(&self, column: usize) -> Option<Option<&str>> {
        self.parts.iter().find(|(other, _)| *other == column).map(|(_, value)| value.as_deref())
    }

    /// What the file's reader and writer need of a plan.
    pub fn plan(&self, plan: &Plan) -> Plan {
        let column = |(own, column): (&Column, &Option<usize>)| {
            column.map_or(own, |at| &plan.columns[at]).clone().at(own.location)
        };
        for_formats(plan, self.own_columns.iter().zip(&self.in_stream).map(column).collect(), |at| self.in_file[at])
    }

    /// Lends `write` the diff with the file's own columns. Cells in any other columns stay as they are.
    pub fn with_own_cells(&self, diff: &mut Diff, write: impl FnOnce(&mut Diff)) {
        let others: Vec<Touched> = diff.cells.extract_if(.., |cell| self.in_file[cell.column].is_none()).collect();
        let renumber = |cells: &mut Vec<Touched>, to: &[Option<usize>]| {
            cells.iter_mut().for_each(|cell| cell.column = to[cell.column].unwrap_or(cell.column));
        };
        renumber(&mut diff.cells, &self.in_file);
        diff.cells.sort_unstable_by_key(|cell| cell.column);
        write(diff);
        renumber(&mut diff.cells, &self.in_stream);
        diff.cells.extend(others);
        diff.cells.sort_unstable_by_key(|cell| cell.column);
        diff.cut_from = diff.cut_from.and_then(|first| self.in_stream.iter().skip(first).flatten().min().copied());
    }
}

fn avro_type(column: &Column) -> &'static str {
    match (column.ty, column.narrow) {
        _ if column.is_opaque => "nested",
        (Type::Int, Some(_)) => "int",
        (Type::Int, None) => "long",
        (Type::Float, Some(Narrow::Single)) => "float",
        (Type::Float, Some(_)) => "decimal",
        (Type::Float, None) => "double",
        (Type::Bool, _) => "boolean",
        (Type::Time, Some(Narrow::Days)) => "date",
        (Type::Time, Some(_)) => "timestamp",
        _ => "string",
    }
}

/// A copy of the parts of a plan that readers and writers use.
pub fn copied(plan: &Plan) -> Plan {
    for_formats(plan, plan.columns.clone(), Some)
}

/// Inputs and actions keep their places. Those on a column that `place` lacks do nothing.
fn for_formats(plan: &Plan, columns: Vec<Column>, place: impl Fn(usize) -> Option<usize>) -> Plan {
    let unused = Input { column: 0, form: Form::Unused };
    let input = |input: &Input| place(input.column).map_or(unused, |column| Input { column, ..*input });
    let action = |action: &Action| match action.effect {
        Effect::Edit { column, edit } => {
            Action { effect: place(column).map_or(Effect::Probe, |column| Effect::Edit { column, edit }), ..*action }
        }
        _ => *action,
    };
    let all = |columns: &[usize]| columns.iter().filter_map(|&column| place(column)).collect();
    Plan {
        inputs: if columns.is_empty() { Vec::new() } else { plan.inputs.iter().map(input).collect() },
        columns,
        actions: plan.actions.iter().map(action).collect(),
        lanes: plan.lanes.clone(),
        key: all(&plan.key),
        id: plan.id.and_then(&place),
        respelled: all(&plan.respelled),
        emptied: all(&plan.emptied),
        added: plan.added.clone(),
        sorts: plan.sorts,
        paced: plan.paced,
        ..Plan::default()
    }
}
