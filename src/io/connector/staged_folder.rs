//! A folder that is filled under a hidden name, and then takes its place whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::Fault;
use crate::io::format::Outlet;

pub struct StagedFolder {
    /// As the user wrote it.
    name: PathBuf,
    place: PathBuf,
    pub hidden: TempDir,
}

fn hidden_beside(place: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(".pol-").tempdir_in(place.parent().unwrap_or(place))
}

impl StagedFolder {
    /// `place` is where `name` leads.
    pub fn new(name: &Path, place: PathBuf) -> io::Result<Self> {
        let existing = place.metadata().ok();
        match &existing {
            Some(existing) if !existing.is_dir() => return Err(io::Error::other("it is a file, and not a folder")),
            Some(existing) if existing.permissions().readonly() => return Err(io::Error::other("it is read-only")),
            _ => {}
        }
        let hidden = hidden_beside(&place)?;
        existing.iter().try_for_each(|existing| fs::set_permissions(hidden.path(), existing.permissions()))?;
        Ok(Self { name: name.to_owned(), place, hidden })
    }

    pub fn create_file(&self, relative: &Path) -> Result<Outlet, Fault> {
        let (path, name) = (self.hidden.path().join(relative), self.name.join(relative).display().to_string());
        let file = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&path));
        Outlet::new(&name, Box::new(file.map_err(|cause| Fault::io("write", &name, &cause))?))
    }

    /// All that stands in its place now, hidden files and links too.
    pub fn files_in_its_place(&self) -> Result<Vec<PathBuf>, Fault> {
        let (mut files, mut folders) = (Vec::new(), Vec::from_iter(self.place.exists().then(PathBuf::new)));
        let mut list = || {
            while let Some(folder) = folders.pop() {
                for entry in fs::read_dir(self.place.join(&folder))? {
                    let entry = entry?;
                    let list = if entry.file_type()?.is_dir() { &mut folders } else { &mut files };
                    list.push(folder.join(entry.file_name()));
                }
            }
            Ok(())
        };
        list().map_err(|cause| Fault::io("read", &self.name.display().to_string(), &cause))?;
        files.sort();
        Ok(files)
    }

    /// An older folder is removed only once the new one stands in its place.
    pub fn commit(&self) -> Result<(), Fault> {
        let replace = || {
            if !self.place.exists() {
                return fs::rename(self.hidden.path(), &self.place);
            }
            let mut bin = hidden_beside(&self.place)?;
            let older = bin.path().join("older");
            fs::rename(&self.place, &older)?;
            fs::rename(self.hidden.path(), &self.place)
                .inspect_err(|_| bin.disable_cleanup(fs::rename(&older, &self.place).is_err()))
        };
        replace().map_err(|cause| Fault::io("write", &self.name.display().to_string(), &cause))
    }
}
