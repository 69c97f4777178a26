//! Python's values as cells, and back.

use polc::embed::Cell;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDate, PyDateTime, PyDelta, PyFloat, PyInt, PyString, PyTzInfo};
use pyo3::{IntoPyObjectExt, intern};

const DAY: i64 = 86_400_000_000;

pub fn read(value: &Bound<'_, PyAny>) -> PyResult<Cell> {
    let py = value.py();
    Ok(if value.is_none() {
        Cell::Null
    } else if let Ok(float) = value.cast::<PyFloat>() {
        Cell::Float(float.value())
    } else if let Ok(Ok(text)) = value.cast::<PyString>().map(|text| text.to_str()) {
        Cell::Text(text.to_owned())
    } else if let Ok(truth) = value.cast::<PyBool>() {
        Cell::Bool(truth.is_true())
    } else if let Ok(Ok(int)) = value.cast::<PyInt>().map(|int| int.extract()) {
        Cell::Int(int)
    } else if matches!(value.get_type().name()?.to_str()?, "NAType" | "NaTType") {
        // The nulls of pandas. The second claims to be a datetime.
        Cell::Null
    } else if value.is_instance_of::<PyDateTime>() {
        if value.call_method0(intern!(py, "utcoffset"))?.is_none() {
            Cell::Wall(micros(value, epoch(py, None)?.as_any())?)
        } else {
            Cell::Instant(micros(value, epoch(py, Some(&*PyTzInfo::utc(py)?))?.as_any())?)
        }
    } else if value.is_instance_of::<PyDate>() {
        Cell::Date(micros(value, PyDate::new(py, 1970, 1, 1)?.as_any())?)
    } else {
        match other_number(value)? {
            Some(number) => number,
            None => Cell::Other(value.repr()?.to_string_lossy().into_owned()),
        }
    })
}

/// NumPy's scalars, and decimals. A narrow float means its shortest decimal, as it does in a table.
fn other_number(value: &Bound<'_, PyAny>) -> PyResult<Option<Cell>> {
    if let Ok(cell) = value.extract().map(Cell::Bool).or_else(|_| value.extract().map(Cell::Int)) {
        return Ok(Some(cell));
    }
    let is_fraction = value.hasattr("__float__")? && !value.hasattr("__index__")?;
    Ok(if is_fraction { value.str()?.to_string_lossy().parse().ok().map(Cell::Float) } else { None })
}

fn epoch<'py>(py: Python<'py>, zone: Option<&Bound<'py, PyTzInfo>>) -> PyResult<Bound<'py, PyDateTime>> {
    PyDateTime::new(py, 1970, 1, 1, 0, 0, 0, 0, zone)
}

fn micros(time: &Bound<'_, PyAny>, epoch: &Bound<'_, PyAny>) -> PyResult<i64> {
    time.sub(epoch)?.floor_div(delta(time.py(), 1)?)?.extract()
}

fn delta(py: Python<'_>, micros: i64) -> PyResult<Bound<'_, PyDelta>> {
    let (days, rest) = (micros.div_euclid(DAY), micros.rem_euclid(DAY));
    PyDelta::new(py, days as i32, (rest / 1_000_000) as i32, (rest % 1_000_000) as i32, false)
}

/// An instant takes the zone of the value that it replaces, and otherwise UTC.
pub fn write<'py>(py: Python<'py>, cell: Cell, replaced: Option<Bound<'py, PyAny>>) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Cell::Null => Ok(py.None().into_bound(py)),
        Cell::Int(int) => int.into_bound_py_any(py),
        Cell::Float(float) => float.into_bound_py_any(py),
        Cell::Bool(truth) => truth.into_bound_py_any(py),
        Cell::Text(text) | Cell::Other(text) => text.into_bound_py_any(py),
        Cell::Wall(time) => epoch(py, None)?.add(delta(py, time)?),
        Cell::Date(time) => PyDate::new(py, 1970, 1, 1)?.add(delta(py, time)?),
        Cell::Instant(time) => {
            let instant = epoch(py, Some(&*PyTzInfo::utc(py)?))?.add(delta(py, time)?)?;
            match replaced.and_then(|old| old.getattr(intern!(py, "tzinfo")).ok()).filter(|zone| !zone.is_none()) {
                Some(zone) => instant.call_method1(intern!(py, "astimezone"), (zone,)),
                None => Ok(instant),
            }
        }
    }
}
