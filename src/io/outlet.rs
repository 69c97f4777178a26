//! Where bytes go, compressed if the name asks for it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::write::GzEncoder;

use super::Kind;
use super::arrow::Collector;
use super::kafka::Outbox;
use crate::fault::Fault;

type Destination = Box<dyn Write + Send>;

pub struct Outlet {
    pub name: String,
    stream: Stream,
    /// Whether someone may be reading along, so that nothing is to wait in a buffer.
    is_live: bool,
    /// A topic takes messages in place of bytes.
    outbox: Option<Arc<Outbox>>,
    /// Takes record batches in place of bytes.
    pub collector: Option<Collector>,
}

enum Stream {
    Plain(Destination),
    /// A gzip encoder writes even when it is dropped unused, so it is made at the first use.
    GzipToBe(Destination),
    Gzip(GzEncoder<Destination>),
    Zstd(zstd::Encoder<'static, Destination>),
}

impl Outlet {
    pub fn new(name: &str, destination: Destination) -> Result<Self, Fault> {
        let extension = Path::new(name).extension().map(|extension| extension.to_ascii_lowercase());
        let stream = match extension.as_ref().and_then(|extension| extension.to_str()) {
            Some("gz") => Stream::GzipToBe(destination),
            Some("zst") => {
                Stream::Zstd(zstd::Encoder::new(destination, 0).map_err(|cause| Fault::io("write", name, &cause))?)
            }
            _ => Stream::Plain(destination),
        };
        Ok(Self { name: name.to_owned(), stream, is_live: false, outbox: None, collector: None })
    }

    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// An outlet into memory, and the way to its bytes.
    pub fn memory(name: &str) -> (Self, Captured) {
        let captured = Captured::default();
        let stream = Stream::Plain(Box::new(captured.clone()));
        (Self { name: name.to_owned(), stream, is_live: false, outbox: None, collector: None }, captured)
    }

    pub fn topic(outbox: Arc<Outbox>) -> Self {
        let stream = Stream::Plain(Box::new(io::sink()));
        Self { name: outbox.address().to_string(), stream, is_live: false, outbox: Some(outbox), collector: None }
    }

    pub fn batches(collector: &Collector) -> Self {
        Self { collector: Some(collector.clone()), ..Self::memory("the result").0 }
    }

    pub fn outbox(&self) -> Option<&Arc<Outbox>> {
        self.outbox.as_ref()
    }

    /// The format that its name stands for.
    pub fn kind(&self) -> Option<Kind> {
        let named = Kind::of_path(Path::new(&self.name)).filter(|_| self.outbox.is_none());
        self.collector.as_ref().map(|_| Kind::Arrow).or(named)
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        let written = self.write_all(bytes).and_then(|()| if self.is_live { self.flush() } else { Ok(()) });
        written.map_err(|cause| Fault::io("write", &self.name, &cause))
    }

    pub fn finish(self) -> Result<(), Fault> {
        let destination = match self.stream {
            Stream::Plain(destination) => Ok(destination),
            Stream::GzipToBe(destination) => gzip(destination).finish(),
            Stream::Gzip(encoder) => encoder.finish(),
            Stream::Zstd(encoder) => encoder.finish(),
        };
        destination
            .and_then(|mut destination| destination.flush())
            .map_err(|cause| Fault::io("write", &self.name, &cause))
    }

    fn writer(&mut self) -> &mut dyn Write {
        if let Stream::GzipToBe(destination) = &mut self.stream {
            self.stream = Stream::Gzip(gzip(std::mem::replace(destination, Box::new(io::sink()))));
        }
        match &mut self.stream {
            Stream::Plain(destination) | Stream::GzipToBe(destination) => destination,
            Stream::Gzip(encoder) => encoder,
            Stream::Zstd(encoder) => encoder,
        }
    }
}

fn gzip(destination: Destination) -> GzEncoder<Destination> {
    GzEncoder::new(destination, flate2::Compression::new(3))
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
