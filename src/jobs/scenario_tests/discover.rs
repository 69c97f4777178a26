//! Finding scenario files.

use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::Fault;
use crate::io::connector::resolved;

/// By its name.
pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pol"))
}

/// The named files and the `.pol` files below the named folders, each once, in a stable order.
pub fn scenarios_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Fault> {
    let mut found = Vec::new();
    for path in paths {
        if path.metadata().map_err(|cause| unreadable(path, &cause))?.is_dir() {
            search(path, &mut found)?;
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(resolved(path)));
    Ok(found)
}

/// Links to folders are not followed, as they may lead in a circle.
fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), Fault> {
    let mut entries: Vec<DirEntry> =
        fs::read_dir(folder).and_then(Iterator::collect).map_err(|cause| unreadable(folder, &cause))?;
    entries.sort_by_key(DirEntry::file_name);
    for entry in entries {
        let (name, path) = (entry.file_name(), entry.path());
        if name.as_encoded_bytes().starts_with(b".") || name == "target" || name == "node_modules" {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            search(&path, found)?;
        } else if is_scenario(&path) && (path.is_file() || !path.exists()) {
            // A link that leads nowhere is kept, so that reading it fails.
            found.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(())
}

fn unreadable(path: &Path, cause: &io::Error) -> Fault {
    Fault::io("read", &path.display().to_string(), cause)
}
