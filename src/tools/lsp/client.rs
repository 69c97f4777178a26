//! What an editor says of itself at the start.

use std::path::PathBuf;

use serde_json::Value;

use super::uri;

#[derive(Default)]
pub struct Client {
    pub takes_versioned_edits: bool,
    /// Whether it can ask the user before it makes an edit.
    pub confirms_edits: bool,
    pub refreshes_hints: bool,
}

impl Client {
    /// Picks from the JSON, so that a part that is not needed cannot fail the session.
    pub fn new(params: &Value) -> Self {
        let workspace = &params["capabilities"]["workspace"];
        let confirms_edits = workspace["workspaceEdit"]["changeAnnotationSupport"].is_object();
        Self {
            // Only such edits can carry a question, and Neovim takes them without saying so.
            takes_versioned_edits: confirms_edits || workspace["workspaceEdit"]["documentChanges"] == true,
            confirms_edits,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
        }
    }
}

/// The folders of its project.
pub fn roots(params: &Value) -> Vec<PathBuf> {
    folders(&params["workspaceFolders"]).chain(path(&params["rootUri"])).collect()
}

pub fn folders(list: &Value) -> impl Iterator<Item = PathBuf> {
    list.as_array().into_iter().flatten().filter_map(|folder| path(&folder["uri"]))
}

fn path(uri: &Value) -> Option<PathBuf> {
    uri::to_path(&uri.as_str()?.parse().ok()?)
}
