//! The columns of rows that bring no schema, and the way from their cells to values and back.

use super::cell::Cell;
use crate::compiler::check::{Declarations, match_schema};
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, Doubt, Type};
use crate::data::text::quote;
use crate::engine::pollute::Diff;
use crate::error::Fault;
use crate::io::format::arrow::described;

pub struct Layout {
    /// Of all columns, as the rows spell them.
    pub names: Vec<String>,
    /// For each column, its latest cell that was not null, whose kind a changed cell takes.
    models: Vec<Cell>,
}

/// A row as it came, and the cells that are to change in it, each with its column.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Polluted<T> {
    pub clean: T,
    pub changes: Vec<(usize, Cell)>,
}

impl Layout {
    /// The columns are those of the first row, and then any others that the schema names.
    pub fn new(first: Vec<(String, Cell)>, declarations: &Declarations) -> (Self, Vec<Column>) {
        let (mut names, mut models): (Vec<String>, Vec<Cell>) = first.into_iter().unzip();
        let trimmed: Vec<String> = names.iter().map(|name| name.trim().to_owned()).collect();
        let matched = match_schema(&trimmed, declarations.declared());
        let is_absent = |name: &String| !matched.iter().flatten().any(|entry| entry.name == *name);
        names.extend(declarations.declared().iter().map(|entry| entry.name.clone()).filter(is_absent));
        models.resize(names.len(), Cell::Null);

        let describe = |(name, cell): (&String, &Cell)| (name.trim().to_owned(), cell.data_type(), cell.text().into());
        let mut columns = described(names.iter().zip(&models).map(describe), declarations);
        for (column, model) in columns.iter_mut().zip(&models) {
            if let Cell::Other(shown) = model {
                let (name, shown) = (quote(&column.name), quote(shown));
                let problem = format!("the column {name} holds {shown}, which is copied but cannot be used in rules");
                column.doubt = Some(Doubt { problem, declarations: Vec::new() });
            }
        }
        (Self { names, models }, columns)
    }

    pub fn note(&mut self, column: usize, cell: Cell) {
        if !cell.is_null() {
            self.models[column] = cell;
        }
    }

    pub fn edited<T>(&self, clean: T, diff: &Diff, columns: &[Column]) -> Polluted<T> {
        let changes = diff.cells.iter().map(|cell| {
            (cell.column, self.models[cell.column].changed(cell, diff.get(cell.text), &columns[cell.column]))
        });
        Polluted { clean, changes: changes.collect() }
    }
}

pub fn misfit(row: i64, cell: &Cell, column: &Column) -> Fault {
    let (text, name) = (quote(&cell.text()), quote(&column.name));
    let origin = if column.declared { "the schema" } else { "the first row" };
    let what = if matches!(cell, Cell::Text(_)) { "the text " } else { "" };
    let fault = Fault::new(format!(
        "row {row}: {what}{text} in column {name} does not fit the type {}, which it has from {origin}",
        column.ty
    ));
    let declare = |ty| format!("declare `schema {{ {}: {ty} }}`", column_source(&column.name));
    fault.help(match cell {
        Cell::Other(_) => "convert it to a number, a bool, a text or a time".to_owned(),
        Cell::Float(x) if x.is_infinite() => "replace it by a null".to_owned(),
        Cell::Float(_) if column.ty == Type::Int => declare("float"),
        _ => format!("mend the value, or {}", declare("text")),
    })
}
