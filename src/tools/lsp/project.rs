//! The scenario files among which an import is looked for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indicatif::HumanCount;

use crate::error::Fault;
use crate::jobs::scenario_tests::is_scenario;

const MOST_ENTRIES: u64 = 1_000_000;

/// Those below the editor's `roots`. For a file outside of them, also those below its folder and in the folders above.
pub fn scenarios(roots: &[PathBuf], files: &[&Path]) -> Result<BTreeSet<PathBuf>, Fault> {
    let real_roots: Vec<_> = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
    let outside = files.iter().filter(|file| !real_roots.iter().any(|root| file.starts_with(root)));
    let beside: Vec<&Path> = outside.filter_map(|file| file.parent()).collect();
    let deep: BTreeSet<&Path> = roots.iter().map(PathBuf::as_path).chain(beside.iter().copied()).collect();
    let above = beside.iter().flat_map(|folder| folder.ancestors().skip(1));

    let mut folders: Vec<_> = deep.iter().map(|folder| (folder.to_path_buf(), true)).collect();
    folders.extend(above.map(|folder| (folder.to_owned(), false)));
    let (mut found, mut entries) = (BTreeSet::new(), 0);
    while let Some((folder, is_deep)) = folders.pop() {
        // A folder that cannot be read holds nothing that could be edited.
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            entries += 1;
            if entries > MOST_ENTRIES {
                let message = format!("the project has over {} files to search", HumanCount(MOST_ENTRIES));
                return Err(Fault::new(message).help("open a smaller folder as the editor's project"));
            }
            let (name, path) = (entry.file_name(), entry.path());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                found.extend(is_scenario(&path).then_some(path));
            } else if is_deep
                && !name.as_encoded_bytes().starts_with(b".")
                && name != "target"
                && name != "node_modules"
            {
                folders.push((path, true));
            }
        }
    }
    Ok(found)
}
