//! What the checker makes of one version of a document.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use lsp_types::Uri;

use super::libraries::Libraries;
use super::sample::{Sample, SampleSource};
use super::text::Text;
use super::uri;
use crate::compiler::check::{self, Checked, Declarations, Environment, Modules, ReadFile};
use crate::compiler::diagnostic::{FileId, Span};
use crate::compiler::scenario::Parsed;
use crate::data::table::{Column, Declared};

/// The document itself, among the files of its scenario.
pub const OWN: FileId = FileId(0);

pub struct Analysis {
    pub uri: Uri,
    path: PathBuf,
    /// From where its paths are found.
    pub folder: PathBuf,
    pub text: Rc<Text>,
    pub scenario: Arc<Parsed>,
    pub checked: Checked,
    pub sample_source: Option<SampleSource>,
    pub sample: Option<Rc<Sample>>,
    /// Those that its rules may name.
    pub columns: Vec<Column>,
    pub libraries: Rc<Libraries>,
}

impl Analysis {
    pub fn new(
        uri: &Uri,
        text: Rc<Text>,
        read: ReadFile<'_>,
        earlier: Option<Rc<Sample>>,
        libraries: Rc<Libraries>,
    ) -> Self {
        let path = uri::to_path(uri).or_else(|| std::path::absolute("untitled").ok()).unwrap_or_default();
        let folder = path.parent().unwrap_or(Path::new("")).to_owned();
        let modules = Modules::load(&path, &text.source, read);
        let scenario = Parsed { declarations: Declarations::of(modules.main()), modules };
        let Parsed { modules, declarations } = &scenario;

        let sample_source = SampleSource::find(&scenario, &folder);
        let sample = sample_source.as_ref().map(|sample_source| sample_source.load(&scenario, earlier));
        let sampled = sample.as_ref().and_then(|sample| sample.columns.as_deref().ok());
        let checked = check::check(modules, declarations, Environment { columns: sampled, ..Environment::default() });
        let of_schema = |entry: &Declared| Column::typed(&entry.name, entry.ty, entry.decimals, &declarations.zone);
        let columns = match &declarations.schema {
            Some(schema) => schema.iter().map(of_schema).collect(),
            None => sampled.unwrap_or_default().to_vec(),
        };
        let (uri, scenario) = (uri.clone(), Arc::new(scenario));
        Self { uri, path, folder, text, scenario, checked, sample_source, sample, columns, libraries }
    }

    /// All of the sample's, whether the schema has them or not.
    pub fn sampled_columns(&self) -> &[Column] {
        self.sample.as_ref().and_then(|sample| sample.columns.as_deref().ok()).unwrap_or_default()
    }

    /// A built-in library has its name for a path.
    pub fn path(&self, file: FileId) -> PathBuf {
        if file == OWN { self.path.clone() } else { path_of_import(&self.scenario.modules, file) }
    }

    /// A path that is the same however the file is named.
    pub fn identity(&self, file: FileId) -> PathBuf {
        identity_of(&self.path(file))
    }

    /// As a message shows it.
    pub fn file_name(&self, file: FileId) -> String {
        let name = Path::new(&self.checked.sources.get(file).name);
        name.strip_prefix(&self.folder).unwrap_or(name).display().to_string()
    }

    /// The file and the line.
    pub fn place(&self, span: Span) -> String {
        format!("{}:{}", self.file_name(span.file), self.checked.sources.line_column(span).0)
    }

    /// The file that `import "name"` brings.
    pub fn imported(&self, name: &str) -> Option<FileId> {
        let Modules { files, sources, .. } = &self.scenario.modules;
        let path = self.folder.join(name);
        (1..files.len() as u32).map(FileId).find(|&file| {
            let known = &sources.get(file).name;
            known == name || same_file::is_same_file(known, &path).unwrap_or(Path::new(known) == path)
        })
    }
}

/// The imported file that has this identity.
pub fn file_with(modules: &Modules, identity: &Path) -> Option<FileId> {
    (1..modules.files.len() as u32).map(FileId).find(|&file| identity_of(&path_of_import(modules, file)) == identity)
}

/// A file's name among the sources has lost any bytes that are not UTF-8.
fn path_of_import(modules: &Modules, file: FileId) -> PathBuf {
    let name = &modules.sources.get(file).name;
    modules.paths.iter().find(|path| path.to_string_lossy() == *name).map_or(name.into(), PathBuf::clone)
}

fn identity_of(path: &Path) -> PathBuf {
    if path.is_absolute() { uri::identity(path) } else { path.to_owned() }
}
