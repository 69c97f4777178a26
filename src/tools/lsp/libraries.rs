//! Files for the built-in libraries.

use std::cell::OnceCell;
use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

/// Read-only copies of the built-in libraries, as an editor can open only files. They go when the server does.
#[derive(Default)]
pub struct Libraries(OnceCell<Option<TempDir>>);

impl Libraries {
    pub fn file(&self, name: &str, text: &str) -> Option<PathBuf> {
        let folder = self.0.get_or_init(|| TempDir::with_prefix("pol-").ok()).as_ref()?;
        let path = folder.path().join(format!("{name}.pol"));
        if !path.exists() {
            fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, text)).ok()?;
            let mut permissions = path.metadata().ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Some(path)
    }
}
