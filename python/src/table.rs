//! Tables, in and out, over Arrow's C stream interface.

use std::ffi::CStr;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatchIterator, RecordBatchReader};
use arrow_ipc::reader::StreamReader;
use arrow_schema::ArrowError;
use polc::embed;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::{DataError, raised};

const CAPSULE: &CStr = c"arrow_array_stream";

/// Record batches that any Arrow library can take, any number of times.
#[pyclass(frozen, module = "polc._polc")]
pub struct Table(pub embed::Table);

#[pymethods]
impl Table {
    #[staticmethod]
    fn from_ipc(py: Python<'_>, stream: &[u8]) -> PyResult<Self> {
        read(py, StreamReader::try_new(stream, None).map_err(unreadable)?).map(Self)
    }

    /// The interface lets a producer give its own schema whatever is requested.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let (schema, batches) = self.0.clone();
        let reader = RecordBatchIterator::new(batches.into_iter().map(Ok), schema);
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), CAPSULE)
    }
}

/// Takes hold of all of a table's batches, without copying them.
pub fn import(table: &Bound<'_, PyAny>) -> PyResult<embed::Table> {
    let imported = import_unchecked(table)?;
    table.py().detach(|| embed::validate(&imported)).map_err(raised)?;
    Ok(imported)
}

/// For a job that checks what it reads.
pub fn import_unchecked(table: &Bound<'_, PyAny>) -> PyResult<embed::Table> {
    let (py, capsule) = (table.py(), table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?);
    let pointer = capsule.pointer_checked(Some(CAPSULE))?;
    // SAFETY: A capsule of this name holds a stream. This moves it out and leaves a released one, as is required.
    #[allow(unsafe_code)]
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
    read(py, RecordBatchStreamReader::try_new(stream).map_err(unreadable)?)
}

fn read(py: Python<'_>, mut reader: impl RecordBatchReader + Send) -> PyResult<embed::Table> {
    let mut batches = Vec::new();
    // The producer may be a query that takes its time.
    while let Some(batch) = py.detach(|| reader.next()) {
        py.check_signals()?;
        batches.push(batch.map_err(unreadable)?);
    }
    Ok((reader.schema(), batches))
}

fn unreadable(cause: ArrowError) -> PyErr {
    DataError::new_err(format!("error: cannot read the table: {cause}"))
}
