//! The grade of a detector or a repair.

use std::collections::HashMap;
use std::path::PathBuf;

use polc::embed::{Given, ScoreJob};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};

use crate::errors::raised;
use crate::serving::serve;
use crate::table;

fn given(value: &Bound<'_, PyAny>) -> PyResult<Given> {
    if value.is_instance_of::<PyString>() {
        value.extract::<PathBuf>().map(Given::Path)
    } else if value.is_instance_of::<PyList>() {
        value.extract().map(Given::Numbers)
    } else {
        table::import(value).map(Given::Table)
    }
}

/// The score as JSON, and the warnings. Each input is a path, a table or a list of numbers.
#[pyfunction]
#[pyo3(signature = (inputs, *, key, by, step, buffer))]
pub fn score(
    py: Python<'_>,
    inputs: HashMap<String, Bound<'_, PyAny>>,
    key: Option<Vec<String>>,
    by: Vec<String>,
    step: Option<String>,
    buffer: Option<i64>,
) -> PyResult<(String, Vec<String>)> {
    let longest = ScoreJob::LONGEST_BUFFER;
    if let Some(buffer) = buffer.filter(|buffer| !(0..=longest as i64).contains(buffer)) {
        return Err(PyValueError::new_err(format!("buffer is from 0 to {longest} rows, not {buffer}")));
    }
    let input = |name: &str| inputs.get(name).map(given).transpose();
    let job = ScoreJob {
        log: input("log")?.ok_or_else(|| PyTypeError::new_err("there is no log"))?,
        data: input("data")?,
        episodes: input("episodes")?,
        found: input("flags")?,
        scores: input("scores")?,
        repaired: input("repaired")?,
        key,
        by,
        step,
        buffer: buffer.map(|buffer| buffer as usize),
    };
    serve(py, |_| job.run(), |_| Ok(()), || ())?.map_err(raised)
}
