//! The hint behind each rule. A run can take seconds, so it has a thread, and requests wait for it and not the editor.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use indicatif::HumanCount;
use lsp_server::{ErrorCode, RequestId, Response};
use lsp_types::{InlayHint, InlayHintParams, Range, Uri};

use super::analysis::Analysis;
use super::hits::{self, Hits, WrittenRule};
use super::workspace::Workspace;
use crate::compiler::scenario::STACK;

/// Hands the result of a run to the server's own thread, which passes it to [`Hints::finish`].
pub type Report = Arc<dyn Fn(Option<Hits>) + Send + Sync>;

pub struct Hints {
    report: Report,
    /// Each with the version of the document that it is about.
    waiting: Vec<(RequestId, InlayHintParams, Option<i32>)>,
    run: Option<Run>,
    /// By URI, for each document as it was last checked. Nothing where the run failed.
    counted: HashMap<String, Option<Hits>>,
    /// By URI, the version whose hints the editor has.
    shown: HashMap<String, Option<i32>>,
}

struct Run {
    analysis: Rc<Analysis>,
    is_given_up: Arc<AtomicBool>,
}

impl Hints {
    pub fn new(report: Report) -> Self {
        Self { report, waiting: Vec::new(), run: None, counted: HashMap::new(), shown: HashMap::new() }
    }

    pub fn ask(&mut self, id: RequestId, params: InlayHintParams, workspace: &Workspace) {
        let version = workspace.version(&params.text_document.uri);
        self.waiting.push((id, params, version));
    }

    pub fn finish(&mut self, hits: Option<Hits>) {
        if let Some(run) = self.run.take().filter(|run| !run.is_given_up.load(Relaxed)) {
            self.counted.insert(run.analysis.uri.to_string(), hits);
        }
    }

    /// For a document that was checked again. Says whether the editor has hints of it, and no edit makes it ask anew.
    pub fn outdate(&mut self, uri: &Uri, workspace: &Workspace) -> bool {
        self.counted.remove(uri.as_str());
        self.run.iter().filter(|run| run.analysis.uri == *uri).for_each(|run| run.is_given_up.store(true, Relaxed));
        self.shown.remove(uri.as_str()) == Some(workspace.version(uri))
    }

    /// Answers the requests that can be answered, and sees to it that a run serves the others.
    pub fn advance(&mut self, workspace: &mut Workspace) -> Vec<Response> {
        let (mut responses, mut wanted) = (Vec::new(), Vec::new());
        for (id, params, version) in std::mem::take(&mut self.waiting) {
            let uri = &params.text_document.uri;
            if workspace.version(uri) != version {
                responses.push(Response::new_err(id, ErrorCode::ContentModified as i32, "the text has changed".into()));
                continue;
            }
            match workspace.analysis(uri) {
                Some(analysis) if !self.counted.contains_key(uri.as_str()) && can_run(&analysis) => {
                    wanted.push(analysis);
                    self.waiting.push((id, params, version));
                }
                analysis => {
                    self.shown.insert(uri.to_string(), version);
                    let hits = self.counted.get(uri.as_str()).and_then(Option::as_ref);
                    let hints = analysis.zip(hits).map(|(analysis, hits)| within(params.range, &analysis, hits));
                    responses.push(Response::new_ok(id, hints.unwrap_or_default()));
                }
            }
        }
        match (&self.run, wanted.first()) {
            (Some(run), _) if wanted.iter().any(|analysis| Rc::ptr_eq(analysis, &run.analysis)) => {}
            (Some(run), _) => run.is_given_up.store(true, Relaxed),
            (None, Some(analysis)) => self.start(analysis.clone()),
            (None, None) => {}
        }
        responses
    }

    fn start(&mut self, analysis: Rc<Analysis>) {
        let sample = analysis.sample_source.as_ref().map(|source| source.origin.clone());
        let (scenario, report, is_given_up) = (analysis.scenario.clone(), self.report.clone(), Arc::default());
        self.run = Some(Run { analysis, is_given_up: Arc::clone(&is_given_up) });
        let work = move || {
            let count = std::panic::AssertUnwindSafe(|| hits::count(&scenario, sample?, &is_given_up));
            report(std::panic::catch_unwind(count).ok().flatten());
        };
        if std::thread::Builder::new().stack_size(STACK).spawn(work).is_err() {
            (self.report)(None);
        }
    }
}

/// A sample that gave columns is also known to be no pipe.
fn can_run(analysis: &Analysis) -> bool {
    analysis.checked.program.is_some() && analysis.sample.as_ref().is_some_and(|sample| sample.columns.is_ok())
}

fn within(range: Range, analysis: &Analysis, hits: &Hits) -> Vec<InlayHint> {
    let Some(sample) = &analysis.sample_source else { return Vec::new() };
    let first = if hits.is_partial { "the first " } else { "" };
    let whole = format!("{first}{} {}", HumanCount(hits.rows), if hits.rows == 1 { "row" } else { "rows" });
    let tooltip = format!("The rows of {} that this rule changes with seed {}", sample.origin.name(), hits.seed);
    let hint = |rule: &WrittenRule| InlayHint {
        position: analysis.text.position(rule.span.end as usize),
        label: format!("{} of {whole}", HumanCount(rule.rows)).into(),
        tooltip: Some(tooltip.clone().into()),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    };
    hits.rules.iter().map(hint).filter(|hint| (range.start..=range.end).contains(&hint.position)).collect()
}
