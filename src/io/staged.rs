//! Files that appear whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::Outlet;
use crate::fault::Fault;

/// Outputs that are written beside their places and moved there together. Dropping it removes them.
#[derive(Default)]
pub struct Staged {
    files: Vec<(TempPath, PathBuf)>,
}

impl Staged {
    /// A device or a named pipe is written in place, and `-` is standard output.
    pub fn create(&mut self, path: &Path) -> Result<Outlet, Fault> {
        if path == Path::new("-") {
            return Outlet::new("standard output", Box::new(io::stdout()));
        }
        let name = path.display().to_string();
        let file = self.file(path).map_err(|cause| Fault::io("write", &name, &cause))?;
        Outlet::new(&name, Box::new(file))
    }

    fn file(&mut self, path: &Path) -> io::Result<File> {
        let existing = fs::metadata(path).ok();
        // `/dev/stdout` leads to a regular file when the shell has redirected it, and that is the shell's to replace.
        let is_descriptor =
            path.starts_with("/dev/fd") || path.starts_with("/proc") || path.parent() == Some(Path::new("/dev"));
        if existing.as_ref().is_some_and(|existing| is_descriptor || !existing.is_file()) {
            return OpenOptions::new().append(true).open(path);
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let place = resolved(path);
        let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let folder = place.parent().unwrap_or(Path::new("."));
        let (file, staged) = tempfile::Builder::new().prefix(".pol-").make_in(folder, create)?.into_parts();
        existing.iter().try_for_each(|existing| file.set_permissions(existing.permissions()))?;
        self.files.push((staged, place));
        Ok(file)
    }

    pub fn commit(self) -> Result<(), Fault> {
        self.files.into_iter().try_for_each(|(staged, place)| {
            staged.persist(&place).map_err(|failure| Fault::io("write", &place.display().to_string(), &failure.error))
        })
    }
}

/// Where a path leads, through links, even if there is no file yet.
pub fn resolved(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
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
