//! The engine for a task of Flink.

use std::path::PathBuf;

use polc::Value;
use polc::embed::Emitted;
use polc::embed::keyed::{self, Bundle, Field, Parts, Payload};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyFloat, PyList, PyString, PyType};
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::{of_scenario, raised};
use crate::scenario::{Options, Scenario};

/// A [`Bundle`] in a form that can be pickled.
type Files = (String, String, Vec<(PathBuf, PathBuf, String)>);
/// The pickled clean row unless it is the one in hand, its changes, its id, its stream and its number.
type Row<'py> = (Option<Bound<'py, PyBytes>>, Vec<(usize, Bound<'py, PyAny>)>, String, String, u64);
/// The columns of the log.
type Record = (String, Option<u64>, String, String, String, String, String, String);
type Output<'py> = (Vec<Row<'py>>, Vec<Record>);

#[pyclass(module = "polc._polc")]
pub struct Worker {
    engine: keyed::Worker,
    names: Vec<String>,
}

#[pyclass(module = "polc._polc")]
pub struct Part(keyed::Part);

#[pymethods]
impl Worker {
    /// Each field is a name, its type as messages call it, and its Arrow type if rules can use it.
    #[new]
    fn new(
        py: Python<'_>,
        files: Files,
        fields: Vec<(String, String, Option<String>)>,
        options: Options,
        divide: bool,
    ) -> PyResult<Self> {
        let names = fields.iter().map(|(name, ..)| name.clone()).collect();
        let field = |(name, type_name, arrow): (_, _, Option<String>)| {
            let data_type = arrow.map(|arrow| arrow.parse::<arrow_schema::DataType>()).transpose();
            let data_type = data_type.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
            Ok(Field { name, type_name, data_type })
        };
        let fields = fields.into_iter().map(field).collect::<PyResult<_>>()?;
        let (name, text, imports) = files;
        let engine = py.detach(|| keyed::Worker::new(&Bundle { name, text, imports }, fields, &options.into(), divide));
        Ok(Self { engine: engine.map_err(of_scenario)?, names })
    }

    #[staticmethod]
    fn files(scenario: &Scenario) -> PyResult<Files> {
        let Bundle { name, text, imports } = Bundle::of(&scenario.0).map_err(of_scenario)?;
        Ok((name, text, imports))
    }

    #[getter]
    fn parts(&self) -> &'static str {
        match self.engine.parts {
            Parts::Tuples => "tuples",
            Parts::Keys => "keys",
            Parts::Whole => "whole",
        }
    }

    #[getter]
    fn is_ordered(&self) -> bool {
        self.engine.is_ordered
    }

    #[getter]
    fn holds(&self) -> bool {
        self.engine.holds
    }

    #[getter]
    fn used(&self) -> Vec<usize> {
        self.engine.used.clone()
    }

    #[getter]
    fn key_fields(&self) -> Vec<usize> {
        self.engine.key_fields.clone()
    }

    #[getter]
    fn retyped(&self) -> Vec<(usize, bool)> {
        self.engine.retyped()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.engine.warnings.clone()
    }

    fn compile(&mut self, py: Python<'_>) {
        py.detach(|| self.engine.compile());
    }

    fn key(&mut self, values: &Bound<'_, PyList>) -> PyResult<String> {
        let cells = self.cells(values, &self.engine.key_fields)?;
        self.engine.key(cells).map_err(raised)
    }

    fn start(&self) -> Part {
        Part(self.engine.start())
    }

    fn resume(&self, saved: &[u8]) -> PyResult<Part> {
        self.engine.resume(saved).map(Part).map_err(of_scenario)
    }

    /// `values` are what the rules read, and `clean` is what is pickled if the row has to wait.
    fn push<'py>(
        &mut self,
        part: &mut Part,
        values: &Bound<'py, PyList>,
        clean: &Bound<'py, PyAny>,
    ) -> PyResult<Output<'py>> {
        const PROTOCOL: u8 = 4;
        let (py, cells, before) = (values.py(), self.cells(values, &self.engine.used)?, part.0.rows_out());
        let pickled = || py.import(intern!(py, "pickle"))?.call_method1("dumps", (clean, PROTOCOL))?.extract();
        let left = self.engine.push(&mut part.0, cells, || pickled().map_err(Raised));
        output(py, left.map_err(|Raised(error)| error)?, before)
    }

    fn finish<'py>(&mut self, py: Python<'py>, part: &mut Part) -> PyResult<Output<'py>> {
        let before = part.0.rows_out();
        output(py, self.engine.finish(&mut part.0), before)
    }
}

impl Worker {
    fn cells(&self, values: &Bound<'_, PyList>, wanted: &[usize]) -> PyResult<Vec<(usize, Value)>> {
        let cell = |&index: &usize| {
            let value = values.get_item(index)?;
            let unknown = |_| PyTypeError::new_err(format!("the field `{}` cannot hold {value:?}", self.names[index]));
            Ok((index, read(&value).map_err(unknown)?))
        };
        wanted.iter().map(cell).collect()
    }
}

#[pymethods]
impl Part {
    /// It is pickled as plain bytes, so a checkpoint names no class of ours.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<PyBytes>(), (PyBytes::new(py, &self.0.save()),))
    }
}

struct Raised(PyErr);

impl From<polc::Error> for Raised {
    fn from(error: polc::Error) -> Self {
        Self(raised(error))
    }
}

fn read(value: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if value.is_none() {
        Value::Null
    } else if let Ok(float) = value.cast::<PyFloat>() {
        Value::Float(float.value())
    } else if let Ok(text) = value.cast::<PyString>() {
        Value::Text(text.to_str()?.to_owned())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Value::Bool(truth.is_true())
    } else {
        value.extract().map(Value::Int).or_else(|_| value.extract().map(Value::Float))?
    })
}

fn output(py: Python<'_>, left: Emitted<Payload>, rows_before: u64) -> PyResult<Output<'_>> {
    let change = |(index, cell)| {
        let value = match cell {
            Value::Null => Ok(py.None().into_bound(py)),
            Value::Int(int) => int.into_bound_py_any(py),
            Value::Float(float) => float.into_bound_py_any(py),
            Value::Bool(truth) => truth.into_bound_py_any(py),
            Value::Text(text) => text.into_bound_py_any(py),
            _ => unreachable!("a time is changed as an int"),
        };
        Ok((index, value?))
    };
    let rows =
        left.rows.into_iter().zip(rows_before + 1..).map(|((id, stream, Payload { packed, changes }), number)| {
            let changes = changes.into_iter().map(change).collect::<PyResult<_>>()?;
            Ok((packed.map(|packed| PyBytes::new(py, &packed)), changes, id, stream, number))
        });
    let record = |polc::Record { id, row, stream, rule, error, column, before, after, .. }| {
        (id, row, stream, rule, error, column.unwrap_or_default(), before, after)
    };
    Ok((rows.collect::<PyResult<_>>()?, left.records.into_iter().map(record).collect()))
}
