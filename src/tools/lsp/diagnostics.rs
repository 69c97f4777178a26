//! The checker's diagnostics for an editor.

use lsp_types as lsp;
use lsp_types::{DiagnosticSeverity, Uri};

use super::analysis::{Analysis, OWN};
use super::definition::location;
use super::text::bytes;
use super::workspace::Workspace;
use crate::compiler::diagnostic::{Diagnostic, Span};
use crate::compiler::syntax::ast::Item;

/// A data file that is opened as a scenario has a fault on every line.
const MOST_DIAGNOSTICS: usize = 500;

/// For a document that has been closed, it clears what was reported.
pub fn report(workspace: &mut Workspace, uri: &Uri) -> lsp::PublishDiagnosticsParams {
    let mut diagnostics = Vec::new();
    if let Some(analysis) = workspace.analysis(uri) {
        diagnostics.extend(unread_sample(&analysis));
        diagnostics.extend(shown(&analysis).map(|diagnostic| convert(&analysis, diagnostic)));
    }
    lsp::PublishDiagnosticsParams::new(uri.clone(), diagnostics, workspace.version(uri))
}

pub fn shown(analysis: &Analysis) -> impl Iterator<Item = &Diagnostic> {
    let of_kind = |is_error| analysis.checked.diagnostics.iter().filter(move |found| found.is_error() == is_error);
    of_kind(true).chain(of_kind(false)).take(MOST_DIAGNOSTICS)
}

fn unread_sample(analysis: &Analysis) -> Option<lsp::Diagnostic> {
    let fault = analysis.sample.as_ref()?.columns.as_ref().err()?;
    let help = fault.help.as_deref().unwrap_or("the columns are not checked against it");
    Some(lsp::Diagnostic {
        range: analysis.text.range(analysis.sample_source.as_ref()?.place.clone()),
        severity: Some(DiagnosticSeverity::WARNING),
        source: Some("pol".to_owned()),
        message: format!("{}\nhelp: {help}", fault.message),
        ..Default::default()
    })
}

/// A fault in another file is shown at the call that ran into it, or else at the import.
pub fn anchor(analysis: &Analysis, diagnostic: &Diagnostic) -> Span {
    let mut places = [diagnostic.span].into_iter().chain(diagnostic.related.iter().map(|(span, _)| *span));
    places.find(|span| span.file == OWN).unwrap_or_else(|| {
        let imports = analysis.scenario.modules.main().items.iter().filter_map(|item| match &item.value {
            Item::Import(name) => Some((analysis.imported(&name.value)?, name.span)),
            _ => None,
        });
        // Files are numbered as they are met, so those that an import brings along come right after it.
        imports.filter(|(file, _)| *file <= diagnostic.span.file).max().map(|(_, span)| span).unwrap_or_default()
    })
}

pub fn convert(analysis: &Analysis, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let (anchor, sources) = (anchor(analysis, diagnostic), &analysis.checked.sources);
    let help = diagnostic.advice(sources);
    let mut message = diagnostic.message.clone() + &help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    if diagnostic.span.file != OWN {
        message = format!("in {}: {message}", analysis.place(diagnostic.span));
    }
    let related = diagnostic.related.iter().map(|(span, note)| (*span, note.as_str()));
    let related = [(diagnostic.span, diagnostic.code.title)].into_iter().chain(related);
    let related = related.filter(|(span, _)| *span != anchor).filter_map(|(span, note)| {
        Some(lsp::DiagnosticRelatedInformation { location: location(analysis, span)?, message: note.to_owned() })
    });
    lsp::Diagnostic {
        range: analysis.text.range(bytes(anchor)),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.id.to_owned())),
        source: Some("pol".to_owned()),
        message,
        related_information: Some(Vec::from_iter(related)).filter(|related| !related.is_empty()),
        ..Default::default()
    }
}
