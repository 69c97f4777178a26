//! Where bytes come from: files, pipes and memory, compressed or not.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::InputFolder;
use crate::error::Fault;
use crate::io::bytes::{BrokenInput, Follower, InputHandle, Pipe, WaitingReader};
use crate::io::format::{Batches, Input, Kind};

#[derive(Clone, Debug)]
pub enum Origin {
    Path(PathBuf),
    /// A file that is read as it grows.
    Followed(PathBuf),
    /// All its files, which only `io::dataset` opens.
    Folder(Arc<InputFolder>),
    Stdin,
    Memory {
        name: String,
        bytes: Arc<[u8]>,
    },
    Batches(Batches),
}

impl Origin {
    /// The file or the folder at a path.
    pub fn at(path: &Path) -> Self {
        if path.is_dir() { Origin::Folder(Arc::new(InputFolder::new(path))) } else { Origin::Path(path.to_owned()) }
    }

    pub fn name(&self) -> String {
        match self {
            Origin::Path(path) | Origin::Followed(path) => path.display().to_string(),
            Origin::Folder(folder) => folder.path.display().to_string(),
            Origin::Stdin => "standard input".to_owned(),
            Origin::Memory { name, .. } => name.clone(),
            Origin::Batches(_) => Batches::NAME.to_owned(),
        }
    }

    /// Its size, if it can be read more than once.
    pub fn size(&self) -> Option<u64> {
        match self {
            Origin::Path(path) => {
                path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
            }
            Origin::Folder(folder) => {
                Some(folder.listing().map_or(0, |all| all.files.iter().map(|(_, size)| size).sum()))
            }
            Origin::Followed(_) | Origin::Stdin => None,
            Origin::Memory { bytes, .. } => Some(bytes.len() as u64),
            Origin::Batches(batches) => Some(batches.size()),
        }
    }

    /// Whether it may go on for good, as a pipe may and a file that the shell has redirected does not.
    pub fn is_endless(&self) -> bool {
        self.size().is_none() && !(matches!(self, Origin::Stdin) && Path::new("/dev/stdin").is_file())
    }

    /// Fails for a file that is not there, which is better known before the inputs ahead of it are read.
    pub fn find(&self) -> Result<(), Fault> {
        if let Origin::Folder(folder) = self {
            return folder.listing().map(drop);
        }
        let (Origin::Path(path) | Origin::Followed(path)) = self else { return Ok(()) };
        if super::Address::of(path)?.is_some() {
            let fault = Fault::new("only `pol run`, `clean`, `profile`, `check` and `init` read a topic").in_usage();
            return Err(fault.help("copy it to a file with `pol run -e '' kafka://… --until-end -o FILE`"));
        }
        let metadata = path.metadata().map_err(|cause| Fault::io("read", &self.name(), &cause))?;
        if metadata.is_dir() { Err(Fault::new(format!("cannot read {}: it is a folder", self.name()))) } else { Ok(()) }
    }

    /// Reads it to its end, so that it can be read any number of times.
    pub fn in_memory(&self) -> Result<Self, Fault> {
        if matches!(self, Origin::Memory { .. } | Origin::Batches(_) | Origin::Folder(_)) {
            return Ok(self.clone());
        }
        Self::read_whole(self.open(&InputHandle::default())?)
    }

    pub fn read_whole(input: Input) -> Result<Self, Fault> {
        let mut bytes = Vec::new();
        let read = WaitingReader::new(input.bytes).read_to_end(&mut bytes);
        read.map_err(|cause| Fault::io("read", &input.name, &cause))?;
        Ok(Origin::Memory { name: input.name, bytes: bytes.into() })
    }

    pub fn open(&self, handle: &InputHandle) -> Result<Input, Fault> {
        let name = self.name();
        let fault = |cause| Fault::io("read", &name, &cause);
        let mut file = None;
        handle.set_endless(self.is_endless());
        let raw: Box<dyn Read + Send> = match self {
            Origin::Batches(batches) => {
                let (bytes, batches) = (Box::new(io::empty()), Some(batches.clone()));
                return Ok(Input { name, kind: Kind::Arrow, bytes, file, batches, is_last: true, resumes: false });
            }
            Origin::Folder(_) => return Err(Fault::new(format!("cannot read {name}: it is a folder"))),
            Origin::Memory { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
            Origin::Followed(path) => Box::new(Follower::open(path, handle.clone()).map_err(fault)?),
            Origin::Stdin if !self.is_endless() => Box::new(io::stdin()),
            Origin::Stdin => Box::new(Pipe::new(io::stdin(), handle.clone())),
            Origin::Path(path) if self.size().is_some() => {
                file = Some(File::open(path).map_err(fault)?);
                Box::new(File::open(path).map_err(fault)?)
            }
            Origin::Path(path) => Box::new(Pipe::new(File::open(path).map_err(fault)?, handle.clone())),
        };
        let (mut start, mut bytes) = peek(Box::new(handle.on(raw))).map_err(fault)?;
        if let Some(format) = compression(&start) {
            let inner: Box<dyn Read + Send> = match format {
                "gzip" => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
                _ => Box::new(zstd_decoder(bytes).map_err(fault)?),
            };
            // After a small read, a decoder would wait for more input before it gave the rest of its output.
            let plain = BufReader::with_capacity(1 << 16, Decompressed { inner, format, handle: handle.clone() });
            (start, bytes) = peek(Box::new(plain)).map_err(fault)?;
            file = None;
        }
        let kind = Kind::of_path(name.as_ref()).unwrap_or_else(|| Kind::of_content(&start));
        Ok(Input { name, kind, bytes, file, batches: None, is_last: true, resumes: false })
    }
}

/// It allows the largest window of `zstd --long`, and takes only as much memory as the data ask for.
fn zstd_decoder(bytes: Box<dyn Read + Send>) -> io::Result<impl Read + Send> {
    let mut decoder = zstd::Decoder::new(bytes)?;
    decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
    Ok(decoder)
}

fn compression(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x1f, 0x8b, ..] => Some("gzip"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some("zstd"),
        _ => None,
    }
}

/// The first bytes, and a reader that still starts with them.
fn peek(mut input: Box<dyn Read + Send>) -> io::Result<(Vec<u8>, Box<dyn Read + Send>)> {
    const ENOUGH: usize = 64;
    let (mut start, mut filled) = (vec![0; ENOUGH], 0);
    // No format's mark holds a line feed, so a live input is not kept waiting beyond its first line.
    while filled < ENOUGH
        && !start[..filled].trim_ascii_start().contains(&b'\n')
        && compression(&start[..filled]).is_none()
    {
        match input.read(&mut start[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(pause) if matches!(pause.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
            // The next read meets it again.
            Err(broken) if BrokenInput::of(&broken).is_some() => break,
            Err(fault) => return Err(fault),
        }
    }
    start.truncate(filled);
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}

/// Says in plain words what a decoder's errors mean.
struct Decompressed {
    inner: Box<dyn Read + Send>,
    format: &'static str,
    handle: InputHandle,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|cause| {
            let problem = match cause.kind() {
                _ if cause.raw_os_error().is_some() || self.handle.check().is_err() => return cause,
                _ if BrokenInput::of(&cause).is_some() => return cause,
                ErrorKind::TimedOut | ErrorKind::Interrupted => return cause,
                ErrorKind::UnexpectedEof => "is cut off",
                _ => "is damaged or cut off",
            };
            io::Error::other(format!("its {} data {problem}; copy or download the file again", self.format))
        })
    }
}
