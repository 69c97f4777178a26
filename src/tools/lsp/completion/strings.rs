//! Completion within quotes: libraries, files and time zones.

use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind as Kind};

use super::item;
use crate::compiler::syntax::text_source;
use crate::data::time;
use crate::io::format;
use crate::tools::lsp::analysis::Analysis;
use crate::tools::manual::library;

/// What the string after `keyword` may hold, given its text so far.
pub fn after(keyword: &str, so_far: &str, analysis: &Analysis) -> Vec<CompletionItem> {
    match keyword {
        "import" => {
            let libraries = library::all().map(|library| item(library.name, Kind::MODULE, None, &library.doc));
            let is_scenario = |path: &Path| path.extension().is_some_and(|extension| extension == "pol");
            libraries.chain(files(&analysis.folder, so_far, is_scenario)).collect()
        }
        "data" => files(&analysis.folder, so_far, |path| format::Kind::of_path(path).is_some()),
        "zone" => time::zone_names().map(|name| item(name, Kind::VALUE, None, "")).collect(),
        _ => Vec::new(),
    }
}

/// The folders and wanted files in the folder that has been typed.
fn files(base: &Path, so_far: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<CompletionItem> {
    let folder = &so_far[..so_far.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = base.join(folder).read_dir().into_iter().flatten().flatten();
    let mut items = Vec::from_iter(entries.filter_map(|entry| {
        let name = text_source(entry.file_name().to_str().filter(|name| !name.starts_with('.'))?);
        let label = format!("{folder}{}", &name[1..name.len() - 1]);
        match entry.path() {
            path if path.is_dir() => Some(item(label + "/", Kind::FOLDER, None, "")),
            path => is_wanted(&path).then(|| item(label, Kind::FILE, None, "")),
        }
    }));
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items
}
