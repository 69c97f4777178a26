//! The engine for rows that come one by one and bring no schema, such as Python's dicts.

use super::{Cell, Left};
use crate::api::driver::Driver;
use crate::api::on_deep_stack;
use crate::check::match_schema;
use crate::engine::Account;
use crate::fault::{Fault, quote};
use crate::io::arrow::described;
use crate::plan::Form;
use crate::syntax::column_source;
use crate::table::{Column, Doubt, Type};
use crate::{Error, Options, Scenario, Value};

/// `T` is the caller's own form of a row. It travels with its tuple, so columns that no rule uses are never read.
pub struct RowEngine<T> {
    driver: Driver<Polluted<T>>,
    names: Vec<String>,
    used: Vec<Used>,
    /// For each column, its latest cell that was not null, whose kind a changed cell takes.
    models: Vec<Cell>,
    pub warnings: Vec<String>,
}

struct Used {
    column: usize,
    must_fit: bool,
}

/// A row as it came, and the cells that are to change in it, each with its column.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Polluted<T> {
    pub clean: T,
    pub changes: Vec<(usize, Cell)>,
}

impl<T: Clone> RowEngine<T> {
    /// The columns are those of the first row, and then any others that the schema names.
    pub fn new(scenario: &Scenario, first: Vec<(String, Cell)>, options: &Options) -> Result<Self, Error> {
        let declarations = &scenario.0.declarations;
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
        let (machine, findings) = on_deep_stack(|| scenario.machine(&columns, None, options))?;

        let plan = &machine.plan;
        let read = plan.inputs.iter().map(|input| input.column).chain(plan.key.iter().copied()).chain(plan.id);
        let must_fit = |column| plan.inputs.iter().any(|input| input.column == column && input.form == Form::Value);
        let used: std::collections::BTreeSet<usize> = read.chain(plan.edited()).collect();
        let used = used.into_iter().map(|column| Used { column, must_fit: must_fit(column) }).collect();
        Ok(Self { driver: Driver::new(machine), names, used, models, warnings: super::warnings(&findings) })
    }

    /// Of all columns, as the rows spell them.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether ids are cells, and not places in the input.
    pub fn has_declared_id(&self) -> bool {
        self.driver.machine.plan.id.is_some()
    }

    /// The columns whose cells [`RowEngine::push`] takes.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|used| used.column)
    }

    /// A row that does not fit is not taken, and the engine can go on.
    pub fn push(&mut self, clean: T, cells: Vec<Cell>) -> Result<Left<Polluted<T>>, Error> {
        let columns = &self.driver.machine.plan.columns;
        let mut values = vec![Value::Null; columns.len()];
        for (&Used { column, must_fit }, cell) in self.used.iter().zip(cells) {
            values[column] = match cell.value(&columns[column]) {
                Some(value) => value,
                None if must_fit => return Err(misfit(self.driver.rows_in + 1, &cell, &columns[column]).into()),
                // No rule needs its value, and the log shows its text.
                None => Value::Text(cell.text()),
            };
            if !cell.is_null() {
                self.models[column] = cell;
            }
        }
        let polluted = |_, account: &Account, columns: &[Column]| {
            let changes = account.cells.iter().map(|cell| {
                (cell.column, self.models[cell.column].changed(cell, account.get(cell.text), &columns[cell.column]))
            });
            Polluted { clean: clean.clone(), changes: changes.collect() }
        };
        Ok(self.driver.push(&[values], polluted)?)
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Left<Polluted<T>> {
        self.driver.finish()
    }
}

fn misfit(row: i64, cell: &Cell, column: &Column) -> Fault {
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
