//! The files below a folder, in the order in which they are one stream.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::error::Fault;
use crate::io::format::Kind;

const MOST_FILES: usize = 1_000_000;
/// What Spark and Hadoop leave in a folder once it is complete.
pub const SUCCESS: &str = "_SUCCESS";

/// A folder that is read. It is listed once, so every pass of a command sees the same files.
#[derive(Debug)]
pub struct InputFolder {
    /// As the user wrote it.
    pub path: PathBuf,
    listing: OnceLock<Result<Listing, Fault>>,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub root: PathBuf,
    /// All that are not hidden, with their sizes.
    pub files: Vec<(PathBuf, u64)>,
    /// Those named [`SUCCESS`].
    pub markers: Vec<PathBuf>,
}

impl InputFolder {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), listing: OnceLock::new() }
    }

    /// One that has just this file.
    pub fn of_file(path: &Path, size: u64) -> Self {
        let (root, name) = (path.parent().unwrap_or(path).to_owned(), path.file_name().unwrap_or_default());
        let listing = Listing { root, files: vec![(name.into(), size)], markers: Vec::new() };
        Self { path: path.to_owned(), listing: Ok(listing).into() }
    }

    pub fn listing(&self) -> Result<&Listing, Fault> {
        let list = || {
            let mut listing = Listing { root: self.path.clone(), ..Listing::default() };
            listing.add(Path::new(""), &mut Vec::new())?;
            listing.files.sort_by_cached_key(|(path, _)| PathOrder::of(path));
            listing.markers.sort();
            Ok(listing)
        };
        self.listing.get_or_init(list).as_ref().map_err(Fault::clone)
    }
}

impl Listing {
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|(relative, _)| self.root.join(relative))
    }

    /// `above` are the folders that lead here, as links resolve them.
    fn add(&mut self, relative: &Path, above: &mut Vec<PathBuf>) -> Result<(), Fault> {
        let folder = self.root.join(relative);
        let unreadable = |path: &Path, cause| Fault::io("read", &path.display().to_string(), &cause);
        let real = folder.canonicalize().map_err(|cause| unreadable(&folder, cause))?;
        if above.contains(&real) {
            return Err(Fault::new(format!("{} is a link to a folder above it", folder.display())).help("remove it"));
        }
        above.push(real);
        let names = fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> = names.map_err(|cause| unreadable(&folder, cause))?;
        for name in names {
            refuse_table(&folder, &name)?;
            let (path, relative) = (folder.join(&name), relative.join(&name));
            if name == SUCCESS {
                self.markers.push(relative);
            } else if !is_hidden(&name) {
                let metadata = path.metadata().map_err(|cause| unreadable(&path, cause))?;
                if metadata.is_dir() {
                    self.add(&relative, above)?;
                } else if metadata.is_file() {
                    self.files.push((relative, metadata.len()));
                }
            }
            if self.files.len() > MOST_FILES {
                let message = format!("{} has more files than the limit of 1,000,000", self.root.display());
                return Err(Fault::new(message).help("name a folder further down"));
            }
        }
        above.pop();
        Ok(())
    }
}

/// As in Spark, for which `_id=7` is a partition all the same.
pub fn is_hidden(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.starts_with(b".") || (name.starts_with(b"_") && !name.contains(&b'='))
}

/// The folder of such a table also has the files of its earlier versions.
fn refuse_table(folder: &Path, name: &OsStr) -> Result<(), Fault> {
    let table = match name.as_encoded_bytes() {
        b"_delta_log" => "a Delta Lake",
        b".hoodie" => "a Hudi",
        name if name.ends_with(b".metadata.json") && folder.ends_with("metadata") => "an Iceberg",
        _ => return Ok(()),
    };
    let message = format!("{} belongs to {table} table, whose log alone tells which files count", folder.display());
    Err(Fault::new(message).help("export the table as plain Parquet files"))
}

/// A file's name as its stem, and the extensions of its format and compression with their dots.
pub fn split_extension(name: &str) -> (&str, &str) {
    let Some((stem, last)) = name.rsplit_once('.').filter(|_| Kind::of_path(name.as_ref()).is_some()) else {
        return (name, "");
    };
    let is_compressed = ["gz", "zst"].iter().any(|compression| last.eq_ignore_ascii_case(compression));
    name.split_at(stem.rfind('.').filter(|_| is_compressed).unwrap_or(stem.len()))
}

/// Sorts paths part by part, with numbers by their value. A file goes by its stem, so converting it keeps its place.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct PathOrder(Vec<(Vec<u8>, Vec<u8>)>);

impl PathOrder {
    pub fn of(path: &Path) -> Self {
        let count = path.iter().count();
        let part = |(at, name): (usize, &OsStr)| {
            let text = name.to_string_lossy();
            let stem = if at + 1 == count { split_extension(&text).0 } else { &text };
            (with_lengths(stem.as_bytes()), name.as_encoded_bytes().to_vec())
        };
        Self(path.iter().enumerate().map(part).collect())
    }
}

/// The name with the length of each number before it, so that bytes sort as the numbers do.
fn with_lengths(name: &[u8]) -> Vec<u8> {
    let mut key = Vec::new();
    for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
        if run[0].is_ascii_digit() {
            key.extend([b'0', (run.len() - zeros).min(255) as u8]);
        }
        key.extend_from_slice(&run[zeros..]);
    }
    key
}
