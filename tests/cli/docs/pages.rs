//! Reads the Markdown pages of the repository.

use std::fs;
use std::path::Path;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

/// The Markdown files in a folder and below it, as paths from the root.
fn pages_below(folder: &str) -> Vec<String> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap) {
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.path().is_dir() {
            pages.extend(pages_below(&path));
        } else if path.ends_with(".md") {
            pages.push(path);
        }
    }
    pages
}

/// The README and the manual.
pub fn pages() -> Vec<String> {
    [pages_below("docs"), vec!["README.md".to_owned()]].concat()
}

/// The fenced blocks of a page that are marked with a language.
pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let (text, opening) = (read(page), format!("\n```{language}\n"));
    text.split(&opening).skip(1).map(|rest| format!("{}\n", rest.split_once("\n```").unwrap().0)).collect()
}
