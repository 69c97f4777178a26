//! The names of the files in an output folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::io::connector::{SUCCESS, split_extension};
use crate::io::format::Kind;

/// Before the number of the file that rows have left for another partition.
const MOVED: &str = "from-";

fn renamed(path: &Path, rename: impl FnOnce(&str, &str) -> String) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = split_extension(&name);
    path.with_file_name(rename(stem, extension))
}

/// Text stays compressed if it stays text.
pub fn converted(path: &Path, from: Kind, to: Kind) -> PathBuf {
    let Some(format) = to.to_possible_value().filter(|_| from != to) else { return path.to_owned() };
    renamed(path, |stem, extension| {
        let compression = extension.rfind('.').filter(|&at| at > 0 && to.is_lines()).map_or("", |at| &extension[at..]);
        format!("{stem}.{}{compression}", format.get_name())
    })
}

/// The file that goes on from another where the schema changes.
pub fn sequel(path: &Path, number: usize) -> PathBuf {
    renamed(path, |stem, extension| format!("{stem}.{number}{extension}"))
}

/// Files of different partitions often have one name, so this has the index of the file that its rows come from.
pub fn moved(path: &Path, home: usize) -> PathBuf {
    renamed(path, |stem, extension| format!("{stem}.{MOVED}{}{extension}", home + 1))
}

/// Whether a run that writes `paths` could have left this file, or a program that read them.
pub fn is_of_earlier_run(path: &Path, paths: &HashSet<&Path>) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let first_piece = renamed(path, |stem, extension| {
        let stem = stem.rsplit_once('.').filter(|(_, last)| is_number(last)).map_or(stem, |(stem, _)| stem);
        format!("{stem}{extension}")
    });
    let name = first_piece.file_name().unwrap_or_default().to_string_lossy();
    let is_moved = split_extension(&name).0.rsplit('.').next().and_then(|last| last.strip_prefix(MOVED));
    let is_clutter = name == SUCCESS || name == ".DS_Store" || (name.starts_with('.') && name.ends_with(".crc"));
    paths.contains(path) || paths.contains(&*first_piece) || is_moved.is_some_and(is_number) || is_clutter
}
