//! Copies of an input for another program to read, be it a file or a folder.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{InputFolder, resolved};
use crate::io::format::PackedFolder;

/// Writes a copy that was made in memory: a file, or a folder if its input is one.
pub fn write(place: &Path, bytes: &[u8], is_folder: bool) -> io::Result<()> {
    if !is_folder {
        return fs::write(place, bytes);
    }
    for (name, bytes) in PackedFolder::files(bytes) {
        let path = place.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, bytes))?;
    }
    Ok(())
}

/// That of a file or a folder, also of `.`.
pub fn name_of(input: &Path) -> OsString {
    input.file_name().map_or_else(|| resolved(input).file_name().unwrap_or("input".as_ref()).to_owned(), OsString::from)
}

/// Copies a file, or those of a folder that are not hidden.
pub fn copy(input: &Path, place: &Path) -> io::Result<()> {
    if !input.is_dir() {
        // `fs::copy` would pass on that an input is read-only.
        return io::copy(&mut File::open(input)?, &mut File::create(place)?).map(drop);
    }
    let folder = InputFolder::new(input);
    let listing = folder.listing().map_err(|fault| io::Error::other(fault.message))?;
    for name in listing.files.iter().map(|(name, _)| name).chain(&listing.markers) {
        let path = place.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| copy(&input.join(name), &path))?;
    }
    Ok(())
}
