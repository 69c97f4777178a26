//! Errors, as the exceptions that `polc._errors` defines.

use pyo3::prelude::*;

pyo3::import_exception!(polc._errors, DataError);
pyo3::import_exception!(polc._errors, ScenarioError);

/// Without diagnostics, it is the data that is at fault.
pub fn raised(error: polc::Error) -> PyErr {
    if error.diagnostics().is_empty() { DataError::new_err(error.to_string()) } else { of_scenario(error) }
}

/// A wrong choice of preparation has no diagnostics, and is no fault of the data.
pub fn of_cleaning(error: polc::Error) -> PyErr {
    if error.is_in_usage() { of_scenario(error) } else { raised(error) }
}

pub fn of_scenario(error: polc::Error) -> PyErr {
    let fields =
        |found: polc::Diagnostic| (found.code, found.file, found.line, found.column, found.message, found.help);
    ScenarioError::new_err((error.to_string(), error.diagnostics().iter().cloned().map(fields).collect::<Vec<_>>()))
}
