//! Paths as `file:` URIs, and back.

use std::path::{Path, PathBuf};

use lsp_types::Uri;

/// Nothing for a buffer that was never saved, or a file on another machine.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let is_local = uri.authority().is_none_or(|authority| matches!(authority.as_str(), "" | "localhost"));
    if !(is_local && uri.scheme()?.eq_lowercase("file")) {
        return None;
    }
    path_of(&uri.path().as_estr().decode().into_bytes())
}

#[cfg(unix)]
fn path_of(bytes: &[u8]) -> Option<PathBuf> {
    Some(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into())
}

/// A drive's letter comes after a slash.
#[cfg(not(unix))]
fn path_of(bytes: &[u8]) -> Option<PathBuf> {
    Some(str::from_utf8(bytes).ok()?.trim_start_matches('/').into())
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let path = match cfg!(windows) {
        true => format!("/{}", path.to_str()?.replace('\\', "/")).into_bytes(),
        false => path.as_os_str().as_encoded_bytes().to_vec(),
    };
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.into_iter().map(encode).collect::<String>()).parse().ok()
}

/// The same however a file is named, even for one that was never saved.
pub fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| tidied(path))
}

/// Takes out each `..` by the letter, since editors would show the file as a second one.
pub fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path {
        if part != ".." || !tidy.pop() {
            tidy.push(part);
        }
    }
    // After a link, `..` leads elsewhere.
    if tidy.canonicalize().ok() == path.canonicalize().ok() { tidy } else { path.to_owned() }
}
