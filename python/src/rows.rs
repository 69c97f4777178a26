//! The engine for dicts.

use std::sync::{Arc, Mutex, PoisonError};

use polc::embed::{Cell, Left, Polluted, RowEngine};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};

use crate::cells;
use crate::errors::raised;
use crate::scenario::{Options, Scenario};

type Clean = Arc<Py<PyDict>>;
/// The columns of the log.
type Record<'py> = (Bound<'py, PyAny>, Option<u64>, String, String, String, String, String, String);
type Output<'py> = (Vec<Bound<'py, PyDict>>, Vec<Record<'py>>);

#[pyclass(module = "polc._polc")]
pub struct Rows {
    /// Nothing once it has finished. The lock is never taken; a class must be `Sync`.
    engine: Mutex<Option<RowEngine<Clean>>>,
    /// Of each column.
    keys: Vec<Py<PyAny>>,
    has_declared_id: bool,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Rows {
    /// Compiles a scenario for rows like `first`, which is not yet pushed.
    #[new]
    fn new(scenario: &Scenario, first: &Bound<'_, PyDict>, options: Options) -> PyResult<Self> {
        let py = first.py();
        let (mut keys, mut row) = (Vec::new(), Vec::new());
        for (key, value) in first {
            row.push((key.str()?.to_string_lossy().into_owned(), cells::read(&value)?));
            keys.push(key.unbind());
        }
        let engine = py.detach(|| RowEngine::new(&scenario.0, row, &options.into())).map_err(raised)?;
        keys.extend(engine.names()[keys.len()..].iter().map(|name| PyString::new(py, name).into_any().unbind()));
        let (has_declared_id, warnings) = (engine.has_declared_id(), engine.warnings.clone());
        Ok(Self { engine: Mutex::new(Some(engine)), keys, has_declared_id, warnings })
    }

    /// The rows and log records that leave. The engine may keep `row`, so nobody else must change it.
    fn push<'py>(&mut self, row: Bound<'py, PyDict>) -> PyResult<Output<'py>> {
        let py = row.py();
        let engine = self.engine.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut().ok_or_else(finished)?;
        let cell =
            |column: usize| row.get_item(&self.keys[column])?.map_or(Ok(Cell::Null), |value| cells::read(&value));
        let cells = engine.used().map(cell).collect::<PyResult<_>>()?;
        let left = engine.push(Arc::new(row.unbind()), cells).map_err(raised)?;
        self.output(py, left)
    }

    /// All that still waits.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Output<'py>> {
        let engine = self.engine.get_mut().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(finished)?;
        self.output(py, engine.finish())
    }
}

impl Rows {
    fn output<'py>(&self, py: Python<'py>, left: Left<Polluted<Clean>>) -> PyResult<Output<'py>> {
        let row = |(_, _, Polluted { clean, changes }): (_, _, Polluted<Clean>)| {
            let row = clean.bind(py).copy()?;
            for (column, cell) in changes {
                let key = &self.keys[column];
                row.set_item(key, cells::write(py, cell, row.get_item(key)?)?)?;
            }
            Ok(row)
        };
        let record = |polc::Record { id, row, stream, rule, error, column, before, after, .. }| {
            let id = match id.parse::<i64>() {
                Ok(place) if !self.has_declared_id => PyInt::new(py, place).into_any(),
                _ => PyString::new(py, &id).into_any(),
            };
            (id, row, stream, rule, error, column.unwrap_or_default(), before, after)
        };
        Ok((left.rows.into_iter().map(row).collect::<PyResult<_>>()?, left.records.into_iter().map(record).collect()))
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("the stream has ended")
}
