//! The folder of `--state`, and the output files that go back to a saved length along with it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::{Kind, Outlet};
use crate::fault::Fault;

pub struct Folder {
    path: PathBuf,
    files: Vec<(PathBuf, Resumed)>,
    /// The system releases it however the process ends.
    _lock: File,
}

/// Takes what is written and drops it, until it is opened.
#[derive(Clone, Default)]
struct Resumed(Arc<OnceLock<File>>);

impl Write for Resumed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.get().map_or(Ok(bytes.len()), |mut file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> Fault {
    move |cause| Fault::io(action, &path.display().to_string(), &cause)
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        fs::create_dir_all(path).map_err(cannot("create", path))?;
        let lock = OpenOptions::new().create(true).append(true).open(path.join("lock")).map_err(cannot("use", path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), files: Vec::new(), _lock: lock }),
            Err(TryLockError::Error(cause)) => Err(cannot("lock", path)(cause)),
            Err(TryLockError::WouldBlock) => Err(Fault::new(format!("another pol is using {}", path.display()))
                .help("stop it, or give each run a folder of its own")),
        }
    }

    /// Why its state cannot be used.
    pub fn refusal(&self, reason: &str) -> Fault {
        Fault::new(format!("cannot go on from the state in {}: {reason}", self.path.display()))
            .help("run it as it was, or start anew with another folder")
    }

    /// Nothing before the first save.
    pub fn read(&self) -> Result<Option<Vec<u8>>, Fault> {
        let path = self.path.join("state");
        match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some).map_err(cannot("read", &path)),
        }
    }

    /// After a crash at any point, the folder has either the old state or the new.
    pub fn save(&self, bytes: &[u8]) -> Result<(), Fault> {
        let (draft, place) = (self.path.join("state.new"), self.path.join("state"));
        let replace = || {
            let mut file = File::create(&draft)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            fs::rename(&draft, &place)?;
            if cfg!(unix) { File::open(&self.path)?.sync_all() } else { Ok(()) }
        };
        replace().map_err(cannot("write", &place))
    }

    /// An output file, which is not touched before [`Folder::open_files`].
    pub fn outlet(&mut self, path: &Path) -> Result<Outlet, Fault> {
        let (name, resumed) = (path.display().to_string(), Resumed::default());
        let is_compressed = [".gz", ".zst"].iter().any(|end| name.to_lowercase().ends_with(end));
        if is_compressed
            || Kind::of_path(path).is_some_and(|kind| !kind.is_lines())
            || (path.exists() && !path.is_file())
        {
            let fault = Fault::new(format!("--state cannot go back to a saved place in {name}"));
            return Err(fault.help("write to a topic, or to a plain file of CSV or JSON Lines").in_usage());
        }
        self.files.push((path.to_owned(), resumed.clone()));
        Outlet::new(&name, Box::new(resumed))
    }

    /// Cuts the files back to their saved lengths, or to nothing, and writes on from there.
    pub fn open_files(&self, lengths: &[u64]) -> Result<(), Fault> {
        for ((path, _), &length) in self.files.iter().zip(lengths) {
            if path.metadata().map_or(0, |metadata| metadata.len()) < length {
                return Err(self.refusal(&format!("{} had {length} bytes, and is now shorter or gone", path.display())));
            }
        }
        for (index, (path, resumed)) in self.files.iter().enumerate() {
            // Windows does not let a handle that only appends change the length.
            let file = OpenOptions::new().create(true).write(true).truncate(false).open(path);
            let cut = file.and_then(|file| file.set_len(lengths.get(index).copied().unwrap_or(0)));
            let file = cut.and_then(|()| OpenOptions::new().append(true).open(path)).map_err(cannot("write", path))?;
            resumed.0.get_or_init(|| file);
        }
        Ok(())
    }

    /// Puts the files on the disk, and gives their lengths.
    pub fn settle_files(&self) -> Result<Vec<u64>, Fault> {
        let settle = |file: &File| file.sync_data().and_then(|()| Ok(file.metadata()?.len()));
        let files = self.files.iter();
        files.map(|(path, resumed)| resumed.0.get().map_or(Ok(0), settle).map_err(cannot("write", path))).collect()
    }
}
