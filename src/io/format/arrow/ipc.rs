//! Arrow's own two formats: the stream, and the file, which is a stream with an index at its end.

use std::io::{BufReader, BufWriter, Cursor, Read};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchReader, StructArray};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_ipc::writer::{FileWriter, StreamWriter};
use arrow_schema::{ArrowError, DataType, SchemaRef};

use super::dictionaries::Spool;
use super::guard::{decoding, seekable, write_fault};
use super::{Arrays, Source, Style};
use crate::error::Fault;
use crate::io::bytes::{BrokenInput, WaitingReader};
use crate::io::format::{ByteSink, Input, Kind, Outlet, Portion};

const FILE_MARK: &[u8] = b"ARROW1";

enum Batches {
    File(FileReader<BufReader<std::fs::File>>),
    Stream(StreamReader<WaitingReader>),
}

struct IpcSource {
    name: String,
    batches: Batches,
    is_live: bool,
    has_ended: bool,
}

pub fn open(Input { name, bytes, file, .. }: Input) -> Result<(Box<dyn Source>, Style), Fault> {
    let (mut bytes, mut start) = (WaitingReader::new(bytes), Vec::new());
    (&mut bytes)
        .take(FILE_MARK.len() as u64)
        .read_to_end(&mut start)
        .map_err(|cause| Fault::io("read", &name, &cause))?;
    let has_footer = start == FILE_MARK;
    let is_live = !has_footer && file.is_none();
    let bytes = Box::new(Cursor::new(start).chain(bytes));
    let batches = if has_footer {
        let file = seekable(&name, file, bytes)?;
        Batches::File(decoding(&name, Kind::Arrow, || FileReader::try_new_buffered(file, None))?)
    } else {
        Batches::Stream(decoding(&name, Kind::Arrow, || StreamReader::try_new(WaitingReader::new(bytes), None))?)
    };
    Ok((Box::new(IpcSource { name, batches, is_live, has_ended: false }), Style { has_footer, ..Style::default() }))
}

impl Source for IpcSource {
    fn schema(&self) -> SchemaRef {
        match &self.batches {
            Batches::File(file) => RecordBatchReader::schema(file),
            Batches::Stream(stream) => stream.schema(),
        }
    }

    fn is_live(&self) -> bool {
        self.is_live
    }

    fn next(&mut self) -> Result<Option<Arrays>, Fault> {
        if self.has_ended {
            return Ok(None);
        }
        let batch = decoding(&self.name, Kind::Arrow, || match &mut self.batches {
            Batches::File(file) => file.next().transpose(),
            Batches::Stream(stream) => next_of_stream(stream, &self.name),
        })?;
        self.has_ended = batch.is_none();
        Ok(batch.map(|batch| Arrays {
            fields: batch.columns().iter().cloned().map(Some).collect(),
            rows: batch.num_rows(),
        }))
    }
}

fn next_of_stream(stream: &mut StreamReader<WaitingReader>, name: &str) -> Result<Option<RecordBatch>, ArrowError> {
    let start = stream.get_ref().position;
    let batch = stream.next().transpose();
    let WaitingReader { position, has_ended, .. } = *stream.get_ref();
    match &batch {
        // The mark of its end is optional.
        Ok(None) if has_ended && position > start => Err(ArrowError::IpcError("it ends inside a record batch".into())),
        Err(ArrowError::IoError(_, cause)) if let Some(broken) = BrokenInput::of(cause) => {
            if position > start {
                broken.leave_out_batch(name);
            }
            Ok(None)
        }
        _ => batch,
    }
}

enum Encoder {
    File(FileWriter<BufWriter<Outlet>>, Option<Box<Spool>>),
    Stream(StreamWriter<BufWriter<Outlet>>),
}

struct IpcSink {
    name: String,
    encoder: Encoder,
}

/// The name decides between file and stream, and otherwise the input does.
pub fn sink(outlet: Outlet, schema: &SchemaRef, style: &Style) -> Result<Box<dyn ByteSink>, Fault> {
    let name = outlet.name.clone();
    let names_a_stream = name.to_lowercase().trim_end_matches(".gz").trim_end_matches(".zst").ends_with(".arrows");
    let has_footer = if outlet.kind() == Some(Kind::Arrow) { !names_a_stream } else { style.has_footer };
    let encoder = if has_footer {
        let spool = Spool::for_schema(schema)?.map(Box::new);
        FileWriter::try_new_buffered(outlet, schema).map(|file| Encoder::File(file, spool))
    } else {
        StreamWriter::try_new_buffered(outlet, schema).map(Encoder::Stream)
    };
    let sink = Box::new(IpcSink { encoder: encoder.map_err(|cause| write_fault(&name, &cause))?, name });
    // Whoever reads a stream cannot wait for a batch to fill.
    Ok(if has_footer { style.rebatched(sink) } else { sink })
}

impl Encoder {
    fn write(&mut self, batch: &RecordBatch) -> Result<(), ArrowError> {
        match self {
            Encoder::File(_, Some(spool)) => spool.add(batch),
            Encoder::File(file, None) => file.write(batch),
            // Whoever reads a stream may be waiting for this batch.
            Encoder::Stream(stream) => stream.write(batch).and_then(|()| stream.flush()),
        }
    }

    fn finish(self) -> Result<Outlet, ArrowError> {
        let buffered = match self {
            Encoder::File(mut file, spool) => {
                spool.into_iter().try_for_each(|spool| spool.drain(|batch| file.write(batch)))?;
                file.into_inner()?
            }
            Encoder::Stream(stream) => stream.into_inner()?,
        };
        Ok(buffered.into_inner().map_err(|failure| failure.into_error())?)
    }
}

impl ByteSink for IpcSink {
    fn write(&mut self, portion: &mut Portion) -> Result<(), Fault> {
        let Some(batch) = portion.batch.take() else { return Ok(()) };
        self.encoder.write(&compacted(batch)).map_err(|cause| write_fault(&self.name, &cause))
    }

    fn finish(self: Box<Self>, _: &[u8]) -> Result<(), Fault> {
        self.encoder.finish().map_err(|cause| write_fault(&self.name, &cause))?.finish()
    }
}

/// A slice of an array of views still has all the texts of the whole, and each slice would write them again.
fn compacted(batch: RecordBatch) -> RecordBatch {
    fn compact(array: &ArrayRef) -> ArrayRef {
        match array.data_type() {
            DataType::Utf8View => Arc::new(array.as_string_view().gc()),
            DataType::BinaryView => Arc::new(array.as_binary_view().gc()),
            DataType::Struct(fields) if !fields.is_empty() => {
                let members = array.as_struct().columns().iter().map(compact).collect();
                Arc::new(StructArray::new(fields.clone(), members, array.nulls().cloned()))
            }
            _ => array.clone(),
        }
    }
    RecordBatch::try_new(batch.schema(), batch.columns().iter().map(compact).collect()).unwrap_or(batch)
}
