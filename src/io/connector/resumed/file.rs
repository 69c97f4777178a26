//! One output file that a later run can add to.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::Fault;
use crate::io::connector::{Staged, resolved};
use crate::io::format::arrow::Part;
use crate::io::format::{Kind, Outlet};

/// So many bytes before a length show that a file is still the one that had it.
const TAIL: u64 = 4096;

pub struct OutputFile {
    pub flag: String,
    pub path: PathBuf,
    /// Its format, if its rows go to a temporary file that is joined to it at the end.
    pub joined_as: Option<Kind>,
    shared: Shared,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Writer>>);

#[derive(Default)]
struct Writer {
    /// What was written before the file was opened, which is its header.
    head: Vec<u8>,
    /// With the name that says how to compress.
    file: Option<(File, String)>,
    /// A gzip member or zstd frame. Each checkpoint ends one, so the file is whole at every saved length.
    member: Option<Outlet>,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Writer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Writer { head, file, member } = &mut *self.lock();
        let Some((file, name)) = file else { return head.write(bytes) };
        let begin =
            || Outlet::new(name, Box::new(file.try_clone()?)).map_err(|fault| io::Error::other(fault.to_string()));
        let current = member.take().map_or_else(begin, Ok)?;
        member.insert(current).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.lock().member.as_mut().map_or(Ok(()), Outlet::flush)
    }
}

impl OutputFile {
    pub fn new(flag: &str, path: &Path) -> Result<(Self, Outlet), Fault> {
        let file = Self { flag: flag.to_owned(), path: path.to_owned(), joined_as: None, shared: Shared::default() };
        // It gets its name only afterwards, or it would compress too.
        let mut outlet = Outlet::new("", Box::new(file.shared.clone()))?;
        outlet.name = file.name();
        Ok((file, outlet))
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn cannot_write(&self, cause: &io::Error) -> Fault {
        Fault::io("write", &self.name(), cause)
    }

    pub fn cannot_extend(&self, reason: &str) -> Fault {
        Fault::new(format!("cannot add to {}: {reason}", self.name()))
            .help("the group goes on from its offsets, so the file is kept; name another file, or another group.id")
    }

    /// Its format, where that of `-o` is `to`.
    pub fn kind(&self, to: Kind) -> Kind {
        match self.flag.as_str() {
            "-o" => to,
            "--clean" => Kind::of_path(&self.path).unwrap_or(to),
            "--log" => Kind::of_path(&self.path).unwrap_or(Kind::Csv),
            _ => Kind::Csv,
        }
    }

    pub fn length(&self) -> u64 {
        self.path.metadata().map_or(0, |metadata| metadata.len())
    }

    /// The last bytes before `length`; nothing if the file is shorter.
    pub fn tail(&self, length: u64) -> Option<Vec<u8>> {
        let (mut file, mut tail) = (File::open(&self.path).ok()?, vec![0; length.min(TAIL) as usize]);
        file.seek(SeekFrom::Start(length - tail.len() as u64)).and_then(|_| file.read_exact(&mut tail)).ok()?;
        Some(tail)
    }

    pub fn cut(&self, length: u64) -> Result<(), Fault> {
        // Windows does not let a handle that only appends change the length.
        let file = OpenOptions::new().create(true).write(true).truncate(false).open(&self.path);
        file.and_then(|file| file.set_len(length)).map_err(|cause| self.cannot_write(&cause))
    }

    fn compression(&self) -> Option<&'static str> {
        ["gz", "zst"].into_iter().find(|name| self.path.extension().is_some_and(|end| end.eq_ignore_ascii_case(name)))
    }

    fn decompressed(&self) -> io::Result<Box<dyn Read>> {
        let file = File::open(&self.path)?;
        Ok(match self.compression() {
            Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
            Some(_) => Box::new(zstd::Decoder::new(file)?),
            None => Box::new(file),
        })
    }

    fn part(&self, file: io::Result<File>, kind: Kind) -> Result<Part, Fault> {
        let part = file.map_err(Into::into).and_then(|file| Part::open(file, kind));
        part.map_err(|cause| self.cannot_extend(&format!("it cannot be read as plain {kind} ({cause})")))
    }

    /// Fails unless what the file holds can be continued by this run's rows.
    pub fn check(&self, kind: Kind) -> Result<(), Fault> {
        if self.length() == 0 {
            return Ok(());
        }
        if !kind.is_lines() {
            return self.part(File::open(&self.path), kind).map(drop);
        }
        let (head, mut start) = (self.shared.lock().head.clone(), Vec::new());
        let read = self.decompressed().and_then(|mut bytes| {
            bytes.by_ref().take(head.len() as u64 + TAIL).read_to_end(&mut start)?;
            // Nothing could be read that follows a member that is cut off.
            self.compression().map_or(Ok(0), |_| io::copy(&mut bytes, &mut io::sink()))
        });
        read.map_err(|cause| self.cannot_extend(&format!("it cannot be read ({cause})")))?;
        if !Kind::of_content(&start).is_lines() {
            return Err(self.cannot_extend(&format!("it is not {kind}")));
        }
        if !start.starts_with(&head) {
            return Err(self.cannot_extend("it has another header than these messages give"));
        }
        Ok(())
    }

    /// The count of the rows that it holds.
    pub fn count_rows(&self, kind: Kind, delimiter: u8) -> Result<u64, Fault> {
        if self.length() == 0 {
            return Ok(0);
        }
        let head = self.shared.lock().head.len() as u64;
        let count_lines = || {
            let mut bytes = BufReader::new(self.decompressed()?);
            io::copy(&mut bytes.by_ref().take(head), &mut io::sink())?;
            if kind == Kind::Jsonl {
                return bytes.split(b'\n').map(|line| Ok(line.map(|_| 1_u64)?)).sum();
            }
            let records =
                csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(bytes);
            records.into_byte_records().map(|record| Ok(record.map(|_| 1_u64)?)).sum()
        };
        let count = if kind.is_lines() { count_lines() } else { self.part(File::open(&self.path), kind)?.count_rows() };
        count.map_err(|cause| self.cannot_extend(&format!("it cannot be read ({cause})")))
    }

    /// From here on, what is written follows what the file holds. Only an empty one gets the header.
    pub fn open(&mut self, kind: Kind) -> Result<(), Fault> {
        let length = self.length();
        self.joined_as = (length > 0 && !kind.is_lines()).then_some(kind);
        let file = if self.joined_as.is_some() {
            tempfile::tempfile_in(resolved(&self.path).parent().unwrap_or(Path::new(".")))
        } else {
            OpenOptions::new().create(true).append(true).open(&self.path)
        };
        let file = file.map_err(|cause| self.cannot_write(&cause))?;
        let head = std::mem::take(&mut self.shared.lock().head);
        self.shared.lock().file = Some((file, self.name()));

        let lacks_line_end = || self.tail(length).is_some_and(|tail| !matches!(tail.last(), Some(b'\n' | b'\r')));
        let written = if length == 0 || self.joined_as.is_some() {
            // Even without a header this begins a member, as a compressed file needs one.
            self.shared.write(b"").and_then(|_| self.shared.write_all(&head))
        } else if self.compression().is_none() && lacks_line_end() {
            self.shared.write_all(b"\n")
        } else {
            Ok(())
        };
        written.map_err(|cause| self.cannot_write(&cause))
    }

    /// Puts it on the disk, and gives its length.
    pub fn settle(&self) -> Result<u64, Fault> {
        let Writer { file, member, .. } = &mut *self.shared.lock();
        member.take().map_or(Ok(()), Outlet::finish)?;
        let sync = |(file, _): &(File, String)| file.sync_data().and_then(|()| Ok(file.metadata()?.len()));
        file.as_ref().map_or(Ok(0), sync).map_err(|cause| self.cannot_write(&cause))
    }

    /// Stages a file with the earlier rows and the new ones, if those went to a temporary file.
    pub fn join(&self, staged: &mut Staged) -> Result<(), Fault> {
        let Some(kind) = self.joined_as else { return Ok(()) };
        let Some((new, _)) = self.shared.lock().file.take() else { return Ok(()) };
        let (earlier, new) = (self.part(File::open(&self.path), kind)?, self.part(Ok(new), kind)?);
        earlier.join(new, staged.create(&self.path)?, |reason| self.cannot_extend(reason))
    }
}
