//! A scenario, learned from a table's faults.

use polc::embed::LearnJob;
use pyo3::prelude::*;

use crate::errors::raised;
use crate::scenario::{Scenario, interruptibly};
use crate::table;

/// The scenario's text, and the page if it is wanted.
#[pyfunction]
#[pyo3(signature = (dirty, clean, declared, arrival, *, page))]
pub fn learn(
    dirty: &Bound<'_, PyAny>,
    clean: Option<&Bound<'_, PyAny>>,
    declared: Option<&Bound<'_, Scenario>>,
    arrival: Option<String>,
    page: bool,
) -> PyResult<(String, Option<String>)> {
    let (clean, declared) = (clean.map(table::import).transpose()?, declared.map(|scenario| &scenario.get().0));
    let job = LearnJob { dirty: table::import(dirty)?, clean, arrival, wants_page: page };
    interruptibly(dirty.py(), |cancel| job.run(declared, cancel))?.map_err(raised)
}
