//! `pol clean` on rows that come one by one and bring no schema.

use super::cell::Cell;
use super::layout::{Layout, Polluted, misfit};
use crate::api::cleaning::{Cleaning, Settled};
use crate::compiler::scenario::on_deep_stack;
use crate::data::table::Type;
use crate::{Error, Options, Scenario, Value};

/// `T` is the caller's own form of a row, which waits while its cells are with the steps.
pub struct RowCleaner<T> {
    cleaning: Cleaning<T>,
    layout: Layout,
    pub warnings: Vec<String>,
}

impl<T: Clone + Send> RowCleaner<T> {
    /// Where `first` has a null, and the schema gives no type either.
    pub fn untyped(scenario: &Scenario, first: Vec<(String, Cell)>) -> Vec<usize> {
        let nulls: Vec<_> = (0..first.len()).filter(|&column| first[column].1.is_null()).collect();
        let (_, columns) = Layout::new(first, &scenario.0.declarations);
        nulls.into_iter().filter(|&column| !columns[column].declared).collect()
    }

    /// The columns are those of the first row, and then any others that the schema names.
    pub fn new(scenario: &Scenario, first: Vec<(String, Cell)>, options: &Options) -> Result<Self, Error> {
        let (layout, columns) = Layout::new(first, &scenario.0.declarations);
        let (cleaning, findings) = on_deep_stack(|| Cleaning::new(&scenario.0, &columns, options))?;
        Ok(Self { cleaning, layout, warnings: findings.each_rendered() })
    }

    /// Of all columns, as the rows spell them.
    pub fn names(&self) -> &[String] {
        &self.layout.names
    }

    /// Whether ids are cells, and not places in the input.
    pub fn has_declared_id(&self) -> bool {
        self.cleaning.has_declared_id()
    }

    /// The columns whose cells [`RowCleaner::push`] takes.
    pub fn used(&self) -> impl Iterator<Item = usize> {
        self.cleaning.used.iter().copied()
    }

    /// A row that is refused is not taken, and the cleaner can go on.
    pub fn push(&mut self, row: T, cells: Vec<Cell>) -> Result<Settled<Polluted<T>>, Error> {
        let Self { cleaning, layout, .. } = self;
        let mut values = vec![Value::Null; cleaning.columns.len()];
        for (&index, cell) in cleaning.used.iter().zip(cells) {
            let column = &cleaning.columns[index];
            values[index] = match (cell.value(column), &cell) {
                (Some(value), _) => {
                    layout.note(index, cell);
                    value
                }
                // The value is good and the guess of its type was not, so no fill must replace it.
                (None, Cell::Float(x)) if x.is_finite() && column.ty == Type::Int && !column.declared => {
                    return Err(misfit(cleaning.rows_in + 1, &cell, column).into());
                }
                (None, _) => Value::Text(cell.text()),
            };
        }
        Ok(cleaning.push([(values, row)].into_iter(), |_, row, diff, columns| layout.edited(row, diff, columns))?)
    }

    /// Ends the stream, and gives all that still waits.
    pub fn finish(self) -> Settled<Polluted<T>> {
        self.cleaning.finish(|_, row, diff, columns| self.layout.edited(row, diff, columns))
    }
}
