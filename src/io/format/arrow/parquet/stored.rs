//! A Parquet input that several threads read at once.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_schema::SchemaRef;
use bytes::Bytes;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::SchemaDescPtr;

use super::footer::Annotation;

pub struct Stored {
    pub(super) name: String,
    pub(super) file: Shared,
    /// With the types that are decoded, which then become those of `schema`.
    pub(super) metadata: ArrowReaderMetadata,
    pub schema: SchemaRef,
    /// Whether the file has Arrow's schema beside its own.
    pub(super) is_hinted: bool,
    /// The types that the file has.
    pub(super) descriptor: SchemaDescPtr,
    pub(super) annotations: Vec<Option<Annotation>>,
}

/// Each clone has its own position, which clones of a `File` do not.
#[derive(Clone)]
pub(super) struct Shared {
    file: Arc<Mutex<File>>,
    length: u64,
    position: u64,
}

impl Shared {
    pub fn new(file: File) -> Self {
        Self { length: file.len(), file: Arc::new(Mutex::new(file)), position: 0 }
    }
}

impl Read for Shared {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Length for Shared {
    fn len(&self) -> u64 {
        self.length
    }
}

impl ChunkReader for Shared {
    type T = BufReader<Self>;

    fn get_read(&self, position: u64) -> Result<Self::T> {
        Ok(BufReader::with_capacity(16 << 10, Self { position, ..self.clone() }))
    }

    fn get_bytes(&self, position: u64, length: usize) -> Result<Bytes> {
        if position.saturating_add(length as u64) > self.length {
            return Err(ParquetError::General("a page lies beyond its end".into()));
        }
        let mut bytes = vec![0; length];
        Self { position, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
