//! Where bytes go, compressed if the name asks for it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::write::GzEncoder;

use super::Kind;
use crate::fault::Fault;

type Destination = Box<dyn Write + Send>;

pub struct Outlet {
    pub name: String,
    stream: Stream,
}

enum Stream {
    Plain(Destination),
    Gzip(GzEncoder<Destination>),
    Zstd(zstd::Encoder<'static, Destination>),
}

impl Outlet {
    pub fn new(name: &str, destination: Destination) -> Result<Self, Fault> {
        let extension = Path::new(name).extension().map(|extension| extension.to_ascii_lowercase());
        let stream = match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("gz") => Stream::Gzip(GzEncoder::new(destination, flate2::Compression::new(3))),
            Some("zst") => {
                Stream::Zstd(zstd::Encoder::new(destination, 0).map_err(|cause| Fault::io("write", name, &cause))?)
            }
            _ => Stream::Plain(destination),
        };
        Ok(Self { name: name.to_owned(), stream })
    }

    /// An outlet into memory, and the way to its bytes.
    pub fn memory(name: &str) -> (Self, Captured) {
        let captured = Captured::default();
        (Self { name: name.to_owned(), stream: Stream::Plain(Box::new(captured.clone())) }, captured)
    }

    /// The format that its name stands for.
    pub fn kind(&self) -> Option<Kind> {
        Kind::of_path(Path::new(&self.name))
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.write_all(bytes).map_err(|cause| Fault::io("write", &self.name, &cause))
    }

    pub fn finish(self) -> Result<(), Fault> {
        let destination = match self.stream {
            Stream::Plain(destination) => Ok(destination),
            Stream::Gzip(encoder) => encoder.finish(),
            Stream::Zstd(encoder) => encoder.finish(),
        };
        destination
            .and_then(|mut destination| destination.flush())
            .map_err(|cause| Fault::io("write", &self.name, &cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.stream {
            Stream::Plain(destination) => destination,
            Stream::Gzip(encoder) => encoder,
            Stream::Zstd(encoder) => encoder,
        }
    }
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

#[derive(Clone, Default)]
pub struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
