//! Errors, as the exceptions that `polc._errors` defines.

use pyo3::prelude::*;

pyo3::import_exception!(polc._errors, DataError);
pyo3::import_exception!(polc._errors, ScenarioError);

/// Without diagnostics, it is the data that is at fault.
pub fn raised(error: polc::Error) -> PyErr {
    if error.diagnostics().is_empty() { DataError::new_err(error.to_string()) } else { of_scenario(error) }
}

pub fn of_scenario(error: polc::Error) -> PyErr {
    let fields =
        |found: polc::Diagnostic| (found.code, found.file, found.line, found.column, found.message, found.help);
    ScenarioError::new_err((error.to_string(), error.diagnostics().iter().cloned().map(fields).collect::<Vec<_>>()))
}
