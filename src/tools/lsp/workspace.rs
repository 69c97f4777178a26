//! The documents that are open, each with what is known of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};

use super::analysis::Analysis;
use super::libraries::Libraries;
use super::sample::{self, Sample};
use super::text::Text;
use super::uri;
use crate::compiler::scenario;
use crate::error::Fault;

#[derive(Default)]
pub struct Workspace {
    /// By URI.
    documents: BTreeMap<String, Document>,
    /// The documents whose diagnostics the editor has yet to hear. The last is the most pressing.
    unreported: Vec<Uri>,
    libraries: Rc<Libraries>,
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
        let analysis = document.analysis.clone().unwrap_or_else(|| {
            let (text, libraries) = (document.text.clone(), self.libraries.clone());
            Rc::new(Analysis::new(uri, text, &|path| self.read(path), document.sample.clone(), libraries))
        });
        let document = self.documents.get_mut(uri.as_str())?;
        (document.analysis, document.sample) = (Some(analysis.clone()), analysis.sample.clone());
        Some(analysis)
    }

    /// What the editor shows of a file counts, saved or not.
    fn read(&self, path: &Path) -> Result<(PathBuf, String), Fault> {
        let identity = |path: &Path| path.canonicalize().unwrap_or_else(|_| uri::tidied(path));
        let wanted = identity(path);
        let holds_it = |document: &&Document| uri::to_path(&document.uri).is_some_and(|own| identity(&own) == wanted);
        match self.documents.values().find(holds_it) {
            Some(document) => Ok((wanted, document.text.source.clone())),
            None => sample::plain_file(path).and_then(|_| scenario::read(path)),
        }
    }
}
