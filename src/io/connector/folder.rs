//! A folder that one run at a time saves its progress in: that of `--state`, or the journal of its output files.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::Fault;

pub struct Folder {
    path: PathBuf,
    /// The system releases it however the process ends.
    lock: File,
}

fn cannot(action: &str, path: &Path) -> impl Fn(io::Error) -> Fault {
    move |cause| Fault::io(action, &path.display().to_string(), &cause)
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Fault> {
        fs::create_dir_all(path).map_err(cannot("create", path))?;
        let busy = Fault::new(format!("another pol is using {}", path.display()));
        Self::lock(path, busy.help("stop it, or give each run a folder of its own"))
    }

    /// One that stands for `file`, whose own folder must be there.
    pub fn beside(file: &Path, name: &str) -> Result<Self, Fault> {
        let path = file.with_file_name(name);
        if !path.is_dir() {
            fs::create_dir(&path).map_err(cannot("write", file))?;
        }
        let busy = Fault::new(format!("another pol is writing {}", file.display()));
        Self::lock(&path, busy.help("give each member of a group files of its own"))
    }

    fn lock(path: &Path, busy: Fault) -> Result<Self, Fault> {
        let lock = OpenOptions::new().create(true).append(true).open(path.join("lock")).map_err(cannot("use", path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), lock }),
            Err(TryLockError::Error(cause)) => Err(cannot("lock", path)(cause)),
            Err(TryLockError::WouldBlock) => Err(busy),
        }
    }

    pub fn remove(self) -> Result<(), Fault> {
        drop(self.lock);
        fs::remove_dir_all(&self.path).map_err(cannot("remove", &self.path))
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
}
