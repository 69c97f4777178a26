//! Files that appear whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use super::staged_folder::StagedFolder;
use crate::error::Fault;
use crate::io::bytes::{waits, was_aborted};
use crate::io::format::{FolderOutlet, Outlet};

/// Outputs that are written beside their places and moved there together. Dropping it removes them.
#[derive(Default)]
pub struct Staged {
    files: Vec<(TempPath, PathBuf)>,
    folders: Vec<Arc<StagedFolder>>,
    in_place: bool,
}

impl Staged {
    /// For a run that may never end, whose files are read while they grow.
    pub fn in_place() -> Self {
        Self { files: Vec::new(), folders: Vec::new(), in_place: true }
    }

    /// A device or a named pipe is written in place, and `-` is standard output.
    pub fn create(&mut self, path: &Path) -> Result<Outlet, Fault> {
        if path == Path::new("-") {
            return Outlet::stdout();
        }
        let name = path.display().to_string();
        if self.in_place && (!path.exists() || (path.is_file() && !is_descriptor(path))) {
            return Outlet::new(&name, Box::new(CreatedLate { path: path.to_owned(), file: None })).map(Outlet::live);
        }
        let file = self.file(path).map_err(|cause| Fault::io("write", &name, &cause))?;
        let is_live = is_descriptor(path) || file.metadata().is_ok_and(|metadata| !metadata.is_file());
        if is_live {
            return Outlet::new(&name, Box::new(waits::WatchedWriter(file))).map(Outlet::live);
        }
        Outlet::new(&name, Box::new(file))
    }

    pub fn create_folder(&mut self, path: &Path) -> Result<Outlet, Fault> {
        let (name, mut unfinished) = (path.display().to_string(), unfinished());
        let folder = StagedFolder::new(path, resolved(path)).map_err(|cause| Fault::io("write", &name, &cause))?;
        unfinished.hidden.push(folder.hidden.path().to_owned());
        let folder = Arc::new(folder);
        self.folders.push(folder.clone());
        Ok(Outlet::of_folder(name, folder))
    }

    fn file(&mut self, path: &Path) -> io::Result<File> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| is_descriptor(path) || !existing.is_file()) {
            return waits::noted(|| OpenOptions::new().append(true).open(path));
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let place = resolved(path);
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let folder = place.parent().unwrap_or(Path::new("."));
        let mut unfinished = unfinished();
        let (file, staged) = tempfile::Builder::new().prefix(".pol-").make_in(folder, create)?.into_parts();
        existing.iter().try_for_each(|existing| file.set_permissions(existing.permissions()))?;
        unfinished.hidden.push(staged.to_path_buf());
        self.files.push((staged, place));
        Ok(file)
    }

    pub fn commit(mut self) -> Result<(), Fault> {
        // Held to the end, so that a signal does not come between two of the files.
        let mut unfinished = unfinished();
        if was_aborted() {
            return Err(Fault::new("interrupted"));
        }
        for folder in self.folders.drain(..) {
            unfinished.hidden.retain(|hidden| hidden != folder.hidden.path());
            folder.commit()?;
        }
        self.files.drain(..).try_for_each(|(staged, place)| {
            unfinished.hidden.retain(|hidden| *hidden != *staged);
            staged.persist(&place).map_err(|failure| Fault::io("write", &place.display().to_string(), &failure.error))
        })
    }

    /// Removes the hidden files of a program that is about to exit. No thread can make or commit any afterwards.
    pub fn discard_all() {
        let unfinished = unfinished();
        unfinished.hidden.iter().for_each(|hidden| _ = fs::remove_file(hidden).or_else(|_| fs::remove_dir_all(hidden)));
        std::mem::forget(unfinished);
    }

    /// An older file that stands where an output was given up.
    pub fn stale_file() -> Option<PathBuf> {
        unfinished().stale.clone()
    }
}

impl FolderOutlet for StagedFolder {
    fn create(&self, relative: &Path) -> Result<Outlet, Fault> {
        // A signal must not remove the folder while a file is made in it.
        let _unfinished = unfinished();
        self.create_file(relative)
    }

    fn replaced_files(&self) -> Result<Vec<PathBuf>, Fault> {
        self.files_in_its_place()
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for folder in self.folders.drain(..) {
            let mut unfinished = unfinished();
            unfinished.hidden.retain(|hidden| hidden != folder.hidden.path());
            drop(folder);
        }
        for (staged, place) in self.files.drain(..) {
            let mut unfinished = unfinished();
            unfinished.hidden.retain(|hidden| *hidden != *staged);
            if place.exists() {
                unfinished.stale = Some(place);
            }
            drop(staged);
        }
    }
}

/// Of the whole program.
struct Unfinished {
    hidden: Vec<PathBuf>,
    stale: Option<PathBuf>,
}

fn unfinished() -> MutexGuard<'static, Unfinished> {
    static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { hidden: Vec::new(), stale: None });
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `/dev/stdout` leads to a regular file when the shell has redirected it, and that is the shell's to replace.
pub fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc") || path.parent() == Some(Path::new("/dev"))
}

/// A file that is written in place. An older one is kept until there is output, so a wrong scenario costs nothing.
struct CreatedLate {
    path: PathBuf,
    file: Option<File>,
}

impl CreatedLate {
    fn file(&mut self) -> io::Result<&mut File> {
        let file = self.file.take().map_or_else(|| File::create(&self.path), Ok)?;
        Ok(self.file.insert(file))
    }
}

impl Write for CreatedLate {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file()?.flush()
    }
}

/// Where a path leads, through links, even if there is no file yet.
pub fn resolved(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned());
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { break };
        path.pop();
        path.push(target);
    }
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map_or(path.clone(), |(folder, name)| folder.join(name))
}

/// Whether two paths lead to one regular file, be it through links.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
