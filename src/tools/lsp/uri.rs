//! Paths as `file:` URIs, and back.

use std::path::{Path, PathBuf};

use lsp_types::Uri;

/// Nothing for a buffer that was never saved, or a file on another machine.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let is_local = uri.authority().is_none_or(|authority| matches!(authority.as_str(), "" | "localhost"));
    if !(is_local && uri.scheme()?.eq_lowercase("file")) {
        return None;
    }
    let path = uri.path().as_estr().decode().into_string().ok()?;
    // A drive's letter comes after a slash.
    Some(if cfg!(windows) { path.trim_start_matches('/') } else { &path }.into())
}

pub fn from_path(path: &Path) -> Option<Uri> {
    let path = path.to_str()?;
    let path = if cfg!(windows) { format!("/{}", path.replace('\\', "/")) } else { path.to_owned() };
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.bytes().map(encode).collect::<String>()).parse().ok()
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
