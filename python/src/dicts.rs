//! Dicts as rows of cells, and back.

use std::sync::Arc;

use polc::embed::{Cell, Emitted, Polluted};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};

use crate::cells;

/// A row as it came.
pub type Given = Arc<Py<PyDict>>;
/// The columns of the log.
type Record<'py> = (Bound<'py, PyAny>, Option<u64>, String, String, String, String, String, String, Option<String>);
pub type Output<'py> = (Vec<Bound<'py, PyDict>>, Vec<Record<'py>>);

pub struct Dicts {
    /// Of each column.
    keys: Vec<Py<PyAny>>,
    has_declared_id: bool,
}

/// All of a row's cells, each with the name of its column.
pub fn named_cells(row: &Bound<'_, PyDict>) -> PyResult<Vec<(String, Cell)>> {
    row.iter().map(|(key, value)| Ok((key.str()?.to_string_lossy().into_owned(), cells::read(&value)?))).collect()
}

pub fn finished() -> PyErr {
    PyValueError::new_err("the stream has ended")
}

impl Dicts {
    /// `names` are those of all columns, which begin with the keys of `first`.
    pub fn new(first: &Bound<'_, PyDict>, names: &[String], has_declared_id: bool) -> Self {
        let others = names[first.len()..].iter().map(|name| PyString::new(first.py(), name).into_any());
        Self { keys: first.keys().into_iter().chain(others).map(Bound::unbind).collect(), has_declared_id }
    }

    pub fn cells(&self, row: &Bound<'_, PyDict>, columns: impl Iterator<Item = usize>) -> PyResult<Vec<Cell>> {
        columns
            .map(|column| row.get_item(&self.keys[column])?.map_or(Ok(Cell::Null), |value| cells::read(&value)))
            .collect()
    }

    pub fn output<'py>(&self, py: Python<'py>, left: Emitted<Polluted<Given>>) -> PyResult<Output<'py>> {
        let row = |(_, _, Polluted { clean, changes }): (_, _, Polluted<Given>)| {
            let row = clean.bind(py).copy()?;
            for (column, cell) in changes {
                let key = &self.keys[column];
                row.set_item(key, cells::write(py, cell, row.get_item(key)?)?)?;
            }
            Ok(row)
        };
        let record = |polc::Record { id, row, stream, rule, error, column, before, after, key, .. }| {
            let id = match id.parse::<i64>() {
                Ok(place) if !self.has_declared_id => PyInt::new(py, place).into_any(),
                _ => PyString::new(py, &id).into_any(),
            };
            (id, row, stream, rule, error, column.unwrap_or_default(), before, after, key)
        };
        Ok((left.rows.into_iter().map(row).collect::<PyResult<_>>()?, left.records.into_iter().map(record).collect()))
    }
}
