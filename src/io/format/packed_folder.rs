//! A folder as one run of bytes, for copies that are made and compared in memory.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::outlet::Captured;
use super::{FolderOutlet, Outlet};
use crate::error::Fault;

#[derive(Default)]
pub struct PackedFolder(Mutex<Vec<(String, Captured)>>);

impl PackedFolder {
    /// All that has been written.
    pub fn take(&self) -> Vec<u8> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let files = Vec::from_iter(files.drain(..).map(|(name, bytes)| (name, bytes.take())));
        postcard::to_stdvec(&files).expect("writing to memory cannot fail")
    }

    /// The paths and contents of the files in what [`PackedFolder::take`] gave.
    pub fn files(bytes: &[u8]) -> Vec<(&str, &[u8])> {
        postcard::from_bytes(bytes).expect("these bytes were packed")
    }
}

impl FolderOutlet for PackedFolder {
    fn create(&self, relative: &Path) -> Result<Outlet, Fault> {
        let (name, bytes) = (relative.to_string_lossy(), Captured::default());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((name.to_string(), bytes.clone()));
        Outlet::new(&name, Box::new(bytes))
    }

    fn replaced_files(&self) -> Result<Vec<PathBuf>, Fault> {
        Ok(Vec::new())
    }
}
