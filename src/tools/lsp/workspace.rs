//! The documents that are open, each with what is known of it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};

use super::analysis::{Analysis, OWN};
use super::libraries::Libraries;
use super::sample::{self, Sample};
use super::text::Text;
use super::{project, uri};
use crate::compiler::scenario;
use crate::error::Fault;

#[derive(Default)]
pub struct Workspace {
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents whose diagnostics the editor has yet to hear. The last is the most pressing.
    unreported: Vec<Uri>,
    libraries: Rc<Libraries>,
    /// The folders of the editor's project.
    pub roots: Vec<PathBuf>,
}

pub struct Document {
    uri: Uri,
    version: i32,
    text: Rc<Text>,
    analysis: Option<Rc<Analysis>>,
    /// It outlives an analysis, so that typing does not read the data again.
    sample: Option<Rc<Sample>>,
}

impl Workspace {
    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: opened }: DidOpenTextDocumentParams) {
        let (uri, text) = (opened.uri, Rc::new(Text::new(opened.text)));
        let document = Document { uri: uri.clone(), version: opened.version, text, analysis: None, sample: None };
        self.documents.insert(uri.to_string(), document);
        self.touch(uri);
    }

    pub fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Some(document) = self.documents.get_mut(text_document.uri.as_str()) else { return };
        for change in content_changes {
            let old = &document.text;
            document.text = Rc::new(Text::new(match change.range {
                Some(range) => {
                    let (start, end) = (old.offset(range.start), old.offset(range.end));
                    [&old.source[..start], &change.text, &old.source[end.max(start)..]].concat()
                }
                None => change.text,
            }));
        }
        (document.version, document.analysis) = (text_document.version, None);
        self.touch(text_document.uri);
    }

    pub fn close(&mut self, DidCloseTextDocumentParams { text_document }: DidCloseTextDocumentParams) {
        self.documents.remove(text_document.uri.as_str());
        self.touch(text_document.uri);
    }

    /// Has the chosen documents checked again.
    pub fn outdate(&mut self, chosen: impl Fn(&Document) -> bool) {
        for document in self.documents.values_mut().filter(|document| chosen(document)) {
            document.analysis = None;
            if !self.unreported.contains(&document.uri) {
                self.unreported.push(document.uri.clone());
            }
        }
    }

    fn touch(&mut self, uri: Uri) {
        self.outdate(|document| document.text.source.contains("import"));
        self.unreported.retain(|other| *other != uri);
        self.unreported.push(uri);
    }

    pub fn next_unreported(&mut self) -> Option<Uri> {
        self.unreported.pop()
    }

    pub fn version(&self, uri: &Uri) -> Option<i32> {
        Some(self.documents.get(uri.as_str())?.version)
    }

    pub fn analysis(&mut self, uri: &Uri) -> Option<Rc<Analysis>> {
        let document = self.documents.get(uri.as_str())?;
        let analyse = || Rc::new(self.analyse(uri, document.text.clone(), &[], document.sample.clone()));
        let analysis = document.analysis.clone().unwrap_or_else(analyse);
        let document = self.documents.get_mut(uri.as_str())?;
        (document.analysis, document.sample) = (Some(analysis.clone()), analysis.sample.clone());
        Some(analysis)
    }

    /// With its imports as they are now, as not every editor tells of files that change on disk.
    pub fn fresh_analysis(&self, uri: &Uri) -> Option<Rc<Analysis>> {
        let document = self.documents.get(uri.as_str())?;
        Some(Rc::new(self.analyse(uri, document.text.clone(), &[], document.sample.clone())))
    }

    /// Of any text, while the files in `edited`, by their identities, have other texts than they really do.
    pub fn analyse(
        &self,
        uri: &Uri,
        text: Rc<Text>,
        edited: &[(PathBuf, Rc<Text>)],
        earlier: Option<Rc<Sample>>,
    ) -> Analysis {
        let read = |path: &Path| {
            let (identity, text) = self.read(path)?;
            let edited = edited.iter().find(|(file, _)| *file == identity);
            Ok((identity, edited.map_or(text, |(_, text)| text.source.clone())))
        };
        Analysis::new(uri, text, &read, earlier, self.libraries.clone())
    }

    /// The open documents, the file `also`, and the project's other scenarios, each once and without `asked`.
    pub fn other_scenarios(&self, asked: &Analysis, also: &Path) -> Result<Vec<(Uri, PathBuf)>, Fault> {
        let own = asked.identity(OWN);
        let known: Vec<&Path> = [&own, also].into_iter().filter(|path| path.is_absolute() && path.is_file()).collect();
        let open = self.documents.values().filter_map(|open| Some((open.uri.clone(), uri::to_path(&open.uri)?)));
        let saved = project::scenarios(&self.roots, &known)?.into_iter().chain(known.iter().map(PathBuf::from));
        let all = open.chain(saved.filter_map(|path| Some((uri::from_path(&path)?, path))));
        let mut seen = HashSet::from([own.clone()]);
        Ok(all.filter(|(_, path)| seen.insert(uri::identity(path))).collect())
    }

    /// What the editor shows of a file counts, saved or not. So a byte order mark does not.
    pub fn read(&self, path: &Path) -> Result<(PathBuf, String), Fault> {
        let wanted = uri::identity(path);
        let holds_it = |open: &&Document| uri::to_path(&open.uri).is_some_and(|own| uri::identity(&own) == wanted);
        if let Some(document) = self.documents.values().find(holds_it) {
            return Ok((wanted, document.text.source.clone()));
        }
        let (_, text) = sample::plain_file(path).and_then(|_| scenario::read(path))?;
        Ok((wanted, text.trim_start_matches('\u{FEFF}').to_owned()))
    }
}
