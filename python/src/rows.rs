//! The engine for dicts.

use std::sync::{Arc, Mutex, PoisonError};

use polc::embed::RowEngine;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::dicts::{Dicts, Given, Output, finished, named_cells};
use crate::errors::raised;
use crate::scenario::{Options, Scenario};

#[pyclass(module = "polc._polc")]
pub struct Rows {
    /// Nothing once it has finished. The lock is never taken; a class must be `Sync`.
    engine: Mutex<Option<RowEngine<Given>>>,
    dicts: Dicts,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Rows {
    /// Compiles a scenario for rows like `first`, which is not yet pushed.
    #[new]
    fn new(scenario: &Scenario, first: &Bound<'_, PyDict>, options: Options) -> PyResult<Self> {
        let row = named_cells(first)?;
        let engine = first.py().detach(|| RowEngine::new(&scenario.0, row, &options.into())).map_err(raised)?;
        let (dicts, warnings) = (Dicts::new(first, engine.names(), engine.has_declared_id()), engine.warnings.clone());
        Ok(Self { engine: Mutex::new(Some(engine)), dicts, warnings })
    }

    /// The rows and log records that leave. The engine may keep `row`, so nobody else must change it.
    fn push<'py>(&mut self, row: Bound<'py, PyDict>) -> PyResult<Output<'py>> {
        let engine = self.engine.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut().ok_or_else(finished)?;
        let (py, cells) = (row.py(), self.dicts.cells(&row, engine.used())?);
        self.dicts.output(py, engine.push(Arc::new(row.unbind()), cells).map_err(raised)?)
    }

    /// All that still waits.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Output<'py>> {
        let engine = self.engine.get_mut().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(finished)?;
        self.dicts.output(py, engine.finish())
    }
}
