//! Where bytes go, compressed if the name asks for it.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use flate2::write::GzEncoder;

use super::{Collector, Kind, MessageSink};
use crate::error::Fault;
use crate::io::bytes::waits;

type Destination = Box<dyn Write + Send>;

/// Makes the file that goes on from the last one.
pub type Sequel = Arc<dyn Fn() -> Result<Outlet, Fault> + Send + Sync>;

/// An output that takes files.
pub trait FolderOutlet: Send + Sync {
    fn create(&self, relative: &Path) -> Result<Outlet, Fault>;

    /// The files that are lost once it takes its place.
    fn replaced_files(&self) -> Result<Vec<PathBuf>, Fault>;
}

pub struct Outlet {
    pub name: String,
    stream: Stream,
    /// Whether someone may be reading along, so that nothing is to wait in a buffer.
    is_live: bool,
    /// Whether another output is cut short if the reader of this one goes away.
    is_side: bool,
    /// A topic takes messages in place of bytes.
    producer: Option<Arc<dyn MessageSink>>,
    /// Takes record batches in place of bytes.
    pub collector: Option<Collector>,
    /// Takes files in place of bytes.
    pub folder: Option<Arc<dyn FolderOutlet>>,
    /// If it is a file of such a folder.
    pub sequel: Option<Sequel>,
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
        Ok(Self::of(name.to_owned(), stream))
    }

    fn of(name: String, stream: Stream) -> Self {
        Self {
            name,
            stream,
            is_live: false,
            is_side: false,
            producer: None,
            collector: None,
            folder: None,
            sequel: None,
        }
    }

    pub fn stdout() -> Result<Self, Fault> {
        static IS_FILE: LazyLock<bool> = LazyLock::new(|| Path::new("/dev/stdout").is_file());
        let stdout: Destination =
            if *IS_FILE { Box::new(io::stdout()) } else { Box::new(waits::WatchedWriter(io::stdout())) };
        Self::new("standard output", stdout).map(Self::live)
    }

    /// The reader of the data may have seen enough. That of any other output cannot speak for it.
    pub fn beside(self, data: &Outlet) -> Self {
        Self { is_side: data.name != "/dev/null", ..self }
    }

    pub fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    /// An outlet into memory, and the way to its bytes.
    pub fn memory(name: &str) -> (Self, Captured) {
        let captured = Captured::default();
        let stream = Stream::Plain(Box::new(captured.clone()));
        (Self::of(name.to_owned(), stream), captured)
    }

    pub fn topic(name: String, producer: Arc<dyn MessageSink>) -> Self {
        let stream = Stream::Plain(Box::new(io::sink()));
        Self { producer: Some(producer), ..Self::of(name, stream) }
    }

    pub fn of_folder(name: String, folder: Arc<dyn FolderOutlet>) -> Self {
        Self { folder: Some(folder), ..Self::of(name, Stream::Plain(Box::new(io::sink()))) }
    }

    pub fn batches(collector: &Collector) -> Self {
        Self { collector: Some(collector.clone()), ..Self::memory("the result").0 }
    }

    pub fn producer(&self) -> Option<&Arc<dyn MessageSink>> {
        self.producer.as_ref()
    }

    /// The format that its name stands for.
    pub fn kind(&self) -> Option<Kind> {
        let named = Kind::of_path(Path::new(&self.name)).filter(|_| self.producer.is_none());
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
            .map_err(|cause| Fault::io("write", &self.name, &side_error(cause, self.is_side)))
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

/// A closed pipe is no fault, unless it is that of a side output.
fn side_error(cause: io::Error, is_side: bool) -> io::Error {
    if is_side && cause.kind() == ErrorKind::BrokenPipe {
        return io::Error::other("its reader has gone away, so the other outputs were not completed");
    }
    cause
}

fn gzip(destination: Destination) -> GzEncoder<Destination> {
    GzEncoder::new(destination, flate2::Compression::new(3))
}

impl Write for Outlet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes).map_err(|cause| side_error(cause, self.is_side))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush().map_err(|cause| side_error(cause, self.is_side))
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
