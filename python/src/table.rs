//! Tables, in and out, over Arrow's C stream interface.

use std::ffi::CStr;

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_ipc::reader::StreamReader;
use arrow_schema::ArrowError;
use polc::embed;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::errors::DataError;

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
    let (py, capsule) = (table.py(), table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?);
    let pointer = capsule.pointer_checked(Some(CAPSULE))?;
    // SAFETY: A capsule of this name holds a stream. This moves it out and leaves a released one, as is required.
    #[allow(unsafe_code)]
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
    let (schema, batches) = read(py, RecordBatchStreamReader::try_new(stream).map_err(unreadable)?)?;
    py.detach(|| batches.iter().try_for_each(validate))?;
    Ok((schema, batches))
}

/// The C interface checks nothing, and Arrow then trusts offsets to be in bounds and text to be UTF-8.
fn validate(batch: &RecordBatch) -> PyResult<()> {
    for (field, column) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        if column.as_string_view_opt().is_some_and(|text| text.views().iter().copied().all(is_inline_ascii)) {
            continue;
        }
        column.to_data().validate_full().map_err(|cause| {
            let help = "text must be UTF-8; decode the column, cast it to binary or drop it";
            DataError::new_err(format!("error: the column `{}` is damaged: {cause}\n help: {help}", field.name()))
        })?;
    }
    Ok(())
}

/// A view has its length in the low four bytes, and then a text of up to twelve. Most text of Polars is like this, and
/// Arrow's own check would take a good share of a run's time over it.
fn is_inline_ascii(view: u128) -> bool {
    const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]);
    view as u32 <= 12 && view & HIGH_BITS == 0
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
