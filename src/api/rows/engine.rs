//! The engine for rows that come one by one and bring no schema, such as Python's dicts.

use super::cell::Cell;
use super::layout::{Layout, Polluted, misfit};
use crate::api::driver::Driver;
use crate::api::emit::Emitted;
use crate::compiler::plan::Form;
use crate::compiler::scenario::on_deep_stack;
use crate::pipeline::Compiled;
use crate::{Error, Options, Scenario, Value};

/// `T` is the caller's own form of a row. It travels with its tuple, so columns that no rule uses are never read.
pub struct RowEngine<T> {
    driver: Driver<Polluted<T>>,
    layout: Layout,
    used: Vec<Used>,
    pub warnings: Vec<String>,
}

struct Used {
    column: usize,
    must_fit: bool,
}

impl<T: Clone> RowEngine<T> {
    /// The columns are those of the first row, and then any others that the schema names.
    pub fn new(scenario: &Scenario, first: Vec<(String, Cell)>, options: &Options) -> Result<Self, Error> {
        let (layout, columns) = Layout::new(first, &scenario.0.declarations);
        let Compiled { machine, findings, .. } = on_deep_stack(|| scenario.compiled(&columns, None, options))?;

        let plan = &machine.plan;
        let read = plan.inputs.iter().map(|input| input.column).chain(plan.key.iter().copied()).chain(plan.id);
        let must_fit = |column| plan.inputs.iter().any(|input| input.column == column && input.form == Form::Value);
        let used: std::collections::BTreeSet<usize> = read.chain(plan.edited()).collect();
        let used = used.into_iter().map(|column| Used { column, must_fit: must_fit(column) }).collect();
        Ok(Self { driver: Driver::new(machine), layout, used, warnings: findings.each_rendered() })
    }

    /// Of all columns, as the rows spell them.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether ids are cells, and not places in the input.
    pub fn has_declared_id(&self) -> bool {
        self.driver.has_declared_id()
    }

    /// The columns whose cells [`RowEngine::push`] takes.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.used.iter().map(|used| used.column)
    }

    /// A row that does not fit is not taken, and the engine can go on.
    pub fn push(&mut self, clean: T, cells: Vec<Cell>) -> Result<Emitted<Polluted<T>>, Error> {
        let columns = &self.driver.columns;
        let mut values = vec![Value::Null; columns.len()];
        for (&Used { column, must_fit }, cell) in self.used.iter().zip(cells) {
            values[column] = match cell.value(&columns[column]) {
                Some(value) => value,
                None if must_fit => return Err(misfit(self.driver.stream.rows_in + 1, &cell, &columns[column]).into()),
                // No rule needs its value, and the log shows its text.
                None => Value::Text(cell.text()),
            };
            self.layout.note(column, cell);
        }
        Ok(self.driver.push(vec![values], |_, diff, columns| self.layout.edited(clean.clone(), diff, columns))?)
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Emitted<Polluted<T>> {
        self.driver.finish()
    }
}
