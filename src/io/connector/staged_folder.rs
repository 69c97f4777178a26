//! A folder that is filled under a hidden name, and then takes its place whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::listing::SUCCESS;
use crate::error::Fault;
use crate::io::format::Outlet;

pub struct StagedFolder {
    /// As the user wrote it.
    name: PathBuf,
    place: PathBuf,
    /// Beside that, or inside it if it has to stay the same folder.
    pub hidden: TempDir,
}

const HIDDEN: &str = ".pol-";

fn hidden_in(folder: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(HIDDEN).tempdir_in(folder)
}

/// A mount point cannot be renamed, and a shell that stands in the folder would be left in the older one.
fn can_be_replaced(folder: &Path) -> bool {
    let probe = || {
        let (beside, inside) = (hidden_in(folder.parent()?).ok()?, hidden_in(folder).ok()?);
        fs::rename(beside.path(), inside.path().join("probe")).ok()
    };
    !std::env::current_dir().is_ok_and(|current| current.starts_with(folder)) && probe().is_some()
}

/// The mark of a complete folder is the first to go, or else the last to come.
fn move_entries(from: &Path, to: &Path, mark_first: bool) -> io::Result<()> {
    let mut names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.to_string_lossy().starts_with(HIDDEN));
    names.sort_by_key(|name| (name == SUCCESS) != mark_first);
    names.iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)))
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
        let is_filled = existing.is_some() && !can_be_replaced(&place);
        let hidden = hidden_in(place.parent().filter(|_| !is_filled).unwrap_or(&place))?;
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
                    if entry.file_name().to_string_lossy().starts_with(HIDDEN) {
                        continue;
                    }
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
        let (place, hidden) = (&self.place, self.hidden.path());
        let replace = || {
            if !place.exists() {
                return fs::rename(hidden, place);
            }
            let mut bin = hidden_in(hidden.parent().unwrap_or(place))?;
            if hidden.starts_with(place) {
                let moved = move_entries(place, bin.path(), true).and_then(|()| move_entries(hidden, place, false));
                return moved.inspect_err(|_| bin.disable_cleanup(true));
            }
            let older = bin.path().join("older");
            fs::rename(place, &older)?;
            fs::rename(hidden, place).inspect_err(|_| bin.disable_cleanup(fs::rename(&older, place).is_err()))
        };
        replace().map_err(|cause| Fault::io("write", &self.name.display().to_string(), &cause))
    }
}
