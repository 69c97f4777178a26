//! The steps of a preparation, for dicts.

use std::sync::{Arc, Mutex, PoisonError};

use polc::embed::{Polluted, RowCleaner, Settled};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::dicts::{Dicts, Given, Output, finished, named_cells};
use crate::errors::{of_cleaning, raised};
use crate::scenario::{Options, Scenario};

#[pyclass(module = "polc._polc")]
pub struct Cleaner {
    /// Nothing once it has finished. The lock is never taken; a class must be `Sync`.
    cleaner: Mutex<Option<RowCleaner<Given>>>,
    dicts: Dicts,
    found: Vec<(u64, String)>,
    warnings: Vec<String>,
}

#[pymethods]
impl Cleaner {
    /// Makes ready for rows like `model`, which is not pushed.
    #[new]
    fn new(scenario: &Scenario, model: &Bound<'_, PyDict>, options: Options, choice: Option<&str>) -> PyResult<Self> {
        let (row, options) = (named_cells(model)?, options.with_choice(choice));
        let cleaner = model.py().detach(|| RowCleaner::new(&scenario.0, row, &options)).map_err(of_cleaning)?;
        let (dicts, warnings) =
            (Dicts::new(model, cleaner.names(), cleaner.has_declared_id()), cleaner.warnings.clone());
        Ok(Self { cleaner: Mutex::new(Some(cleaner)), dicts, found: Vec::new(), warnings })
    }

    /// The keys of `model` whose type neither it nor the schema tells.
    #[staticmethod]
    fn untyped<'py>(scenario: &Scenario, model: &Bound<'py, PyDict>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (columns, keys) = (RowCleaner::<Given>::untyped(&scenario.0, named_cells(model)?), model.keys());
        columns.into_iter().map(|column| keys.get_item(column)).collect()
    }

    /// The rows and log records that leave. It may keep `row`, so nobody else must change that.
    fn push<'py>(&mut self, row: Bound<'py, PyDict>) -> PyResult<Output<'py>> {
        let cleaner = self.cleaner.get_mut().unwrap_or_else(PoisonError::into_inner).as_mut().ok_or_else(finished)?;
        let (py, cells) = (row.py(), self.dicts.cells(&row, cleaner.used())?);
        let settled = cleaner.push(Arc::new(row.unbind()), cells).map_err(raised)?;
        self.output(py, settled)
    }

    /// All that still waits.
    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Output<'py>> {
        let cleaner = self.cleaner.get_mut().unwrap_or_else(PoisonError::into_inner).take().ok_or_else(finished)?;
        self.output(py, py.detach(|| cleaner.finish()))
    }

    /// What was flagged since the last call, and the warnings since then.
    fn take_news(&mut self) -> (Vec<(u64, String)>, Vec<String>) {
        (std::mem::take(&mut self.found), std::mem::take(&mut self.warnings))
    }
}

impl Cleaner {
    fn output<'py>(&mut self, py: Python<'py>, settled: Settled<Polluted<Given>>) -> PyResult<Output<'py>> {
        self.found.extend(settled.found.into_iter().map(|flag| (flag.row, flag.column.unwrap_or_default())));
        self.warnings.extend(settled.warnings);
        self.dicts.output(py, settled.left)
    }
}
