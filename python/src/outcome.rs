//! What a run or a cleaning has made of a table.

use arrow_schema::DataType;
use polc::embed::{Tables, Truth};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::raised;
use crate::table::Table;

#[pyclass(frozen, module = "polc._polc")]
pub struct Outcome {
    /// It may lack the fields that no rule can change.
    #[pyo3(get)]
    data: Py<Table>,
    /// The place of each of its fields in the whole output: the ids, the input's fields, and then the index.
    #[pyo3(get)]
    places: Vec<usize>,
    /// As JSON.
    #[pyo3(get)]
    summary: String,
    #[pyo3(get)]
    warnings: Vec<String>,
    truth: Truth,
}

impl Outcome {
    pub fn new(py: Python<'_>, Tables { data, places, truth, summary, warnings }: Tables) -> PyResult<Self> {
        Ok(Self { data: Py::new(py, Table(data))?, places, summary, warnings, truth })
    }
}

#[pymethods]
impl Outcome {
    /// `text` names the Arrow type that the library takes without a conversion.
    fn log(&self, py: Python<'_>, text: &str) -> PyResult<Table> {
        let text_type = match text {
            "string" => DataType::Utf8,
            "large_string" => DataType::LargeUtf8,
            "string_view" => DataType::Utf8View,
            other => return Err(PyValueError::new_err(format!("{other:?} is no type of text"))),
        };
        py.detach(|| self.truth.log(text_type)).map(Table).map_err(raised)
    }

    fn mask(&self, py: Python<'_>) -> Table {
        Table(py.detach(|| self.truth.mask()))
    }
}
