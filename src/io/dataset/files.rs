//! Which files of a folder are data.

use std::path::{Path, PathBuf};

use super::hive;
use crate::data::text::counted;
use crate::error::Fault;
use crate::io::connector::{Listing, Origin};
use crate::io::format::Kind;

/// Compressions that are not read. Leaving such a file out would lose rows.
const PACKED: [&str; 7] = ["bz2", "xz", "lz4", "lzo", "snappy", "deflate", "zip"];

pub struct DataFile {
    pub path: PathBuf,
    /// Below its folder.
    pub relative: PathBuf,
    pub size: u64,
    /// The names and values of the partitions that it lies in.
    pub parts: Vec<(String, Option<String>)>,
}

#[derive(Default)]
pub struct Selection {
    pub files: Vec<DataFile>,
    pub markers: Vec<PathBuf>,
    /// What the user should know of the files that are left out.
    pub notices: Vec<String>,
}

impl Selection {
    /// `from` is the format that the user has named.
    pub fn of(inputs: &[Origin], from: Option<Kind>) -> Result<Self, Fault> {
        let mut selection = Self::default();
        for input in inputs {
            match (input, input.size()) {
                (Origin::Folder(folder), _) => selection.add(folder.listing()?, from)?,
                (Origin::Path(path), Some(size)) => {
                    let relative = path.file_name().unwrap_or_default().into();
                    selection.files.push(DataFile { path: path.clone(), relative, size, parts: Vec::new() });
                }
                _ => {
                    let message = format!("a folder is read twice, and {} cannot be read along with it", input.name());
                    return Err(Fault::new(message)
                        .help("save it to a file first, and go without --follow")
                        .in_usage());
                }
            }
        }
        Ok(selection)
    }

    fn add(&mut self, listing: &Listing, from: Option<Kind>) -> Result<(), Fault> {
        let paths = || listing.files.iter().map(|(relative, _)| relative.as_path());
        let mut named = paths().filter_map(|path| Some((Kind::of_path(path)?, path)));
        let chosen = named.find(|(kind, _)| from.is_none_or(|from| from == *kind));
        if let Some(((kind, one), None)) = chosen.map(|chosen| (chosen, from))
            && let Some((other_kind, other)) = named.find(|(other, _)| *other != kind)
        {
            let [one, other] = [one, other].map(|path| listing.root.join(path).display().to_string());
            return Err(Fault::new(format!("{one} is {kind}, and {other} is {other_kind}"))
                .help("a folder is one stream, so choose the files of one format with --from"));
        }
        let is_data = |path: &Path| match (Kind::of_path(path), chosen) {
            (Some(kind), Some((chosen, _))) => kind == chosen,
            (None, Some(_)) => is_named_like_part(path),
            (_, None) => !is_document(path),
        };
        let (count, mut left_out) = (self.files.len(), Vec::new());
        for (relative, size) in &listing.files {
            let path = listing.root.join(relative);
            if is_packed(relative) {
                return Err(Fault::new(format!("cannot read {}: only gzip and zstd are unpacked", path.display()))
                    .help("unpack it, or move it out of the folder"));
            } else if is_data(relative) {
                let parts = parts_of(relative, &path)?;
                self.files.push(DataFile { path, relative: relative.clone(), size: *size, parts });
            } else if *size > 0 && !is_document(relative) {
                left_out.push(path);
            }
        }
        if self.files.len() == count {
            return Err(Fault::new(format!("cannot read {}: the folder has no file of data", listing.root.display()))
                .help("files and folders whose names start with `.` or `_` are left out"));
        }
        self.markers.extend_from_slice(&listing.markers);
        self.notices.extend(left_out.first().map(|first| {
            let others = (left_out.len() > 1).then(|| format!(", as are {}", counted(left_out.len() - 1, "other")));
            format!(
                "{} is not named like the folder's data, and is left out{}",
                first.display(),
                others.unwrap_or_default()
            )
        }));
        Ok(())
    }
}

fn parts_of(relative: &Path, path: &Path) -> Result<Vec<(String, Option<String>)>, Fault> {
    let parts: Vec<_> = relative.parent().into_iter().flatten().filter_map(hive::parse).collect();
    let is_repeated = |at: &usize| parts[..*at].iter().any(|(name, _)| name.eq_ignore_ascii_case(&parts[*at].0));
    match (0..parts.len()).find(is_repeated) {
        Some(at) => Err(Fault::new(format!("{} lies in two partitions named `{}`", path.display(), parts[at].0))
            .help("name the inner folder as the input")),
        None => Ok(parts),
    }
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Hive and Trino write `000000_0`, and Hadoop `part-00000`.
fn is_named_like_part(path: &Path) -> bool {
    let name = lowercase_name(path);
    !name.trim_end_matches(".gz").trim_end_matches(".zst").contains('.')
        && (name.starts_with("part-") || name.starts_with(|first: char| first.is_ascii_digit()))
}

fn is_document(path: &Path) -> bool {
    let name = lowercase_name(path);
    ["readme", "license", "licence"].iter().any(|start| name.starts_with(start))
        || [".md", ".pol"].iter().any(|end| name.ends_with(end))
}

fn is_packed(path: &Path) -> bool {
    let is_packing = path.extension().is_some_and(|last| PACKED.iter().any(|one| last.eq_ignore_ascii_case(one)));
    let inner = path.with_extension("");
    is_packing && (Kind::of_path(&inner).is_some() || is_named_like_part(&inner))
}
