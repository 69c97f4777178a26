//! Quick fixes: the edits that diagnostics carry beside their help.

use lsp_types as lsp;
use lsp_types::{CodeActionKind, TextEdit};

use super::analysis::{Analysis, OWN};
use super::declare;
use super::definition::location;
use super::diagnostics::{anchor, convert, shown};
use super::text::bytes;
use crate::compiler::check::LIBRARIES;
use crate::compiler::diagnostic::{Diagnostic, Fix, Offer};

/// Those of the diagnostics on the lines asked about, so that the cursor need not be on the very word.
pub fn at(analysis: &Analysis, params: &lsp::CodeActionParams) -> lsp::CodeActionResponse {
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.contains(&CodeActionKind::QUICKFIX)) {
        return Vec::new();
    }
    let is_asked_about = |diagnostic: &&Diagnostic| {
        let range = analysis.text.range(bytes(anchor(analysis, diagnostic)));
        params.range.start.line <= range.end.line && range.start.line <= params.range.end.line
    };
    let mut actions = Vec::new();
    for diagnostic in shown(analysis).filter(is_asked_about) {
        // Editors apply a preferred fix without a menu, which suits none that involves a choice.
        let sure = diagnostic.fix.clone().map(|fix| (Offer::Edit(fix), true));
        for (offer, is_sure) in sure.into_iter().chain(diagnostic.offers.iter().map(|offer| (offer.clone(), false))) {
            actions.extend(titled_edit(analysis, offer).map(|(title, edit)| {
                lsp::CodeActionOrCommand::from(lsp::CodeAction {
                    title,
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![convert(analysis, diagnostic)]),
                    edit: Some(edit),
                    is_preferred: Some(is_sure),
                    ..Default::default()
                })
            }));
        }
    }
    actions
}

fn titled_edit(analysis: &Analysis, offer: Offer) -> Option<(String, lsp::WorkspaceEdit)> {
    let sources = &analysis.checked.sources;
    let (mut title, fixes) = match offer {
        Offer::Edit(fix) => (fix.describe(sources), vec![fix]),
        Offer::Declare(source) => (format!("declare `{source}`"), declare::edits(analysis, &source)?),
    };
    title[..1].make_ascii_uppercase();
    let first = fixes.first()?.span;
    let file = sources.get(first.file);
    if LIBRARIES.iter().any(|(library, _)| *library == file.name) {
        return None;
    } else if first.file != OWN {
        title += &format!(" in {}", analysis.file_name(first.file));
    }
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let edit = |fix: &Fix| {
        let replacement = fix.replacement.replace("\r\n", "\n").replace('\n', line_end);
        Some(TextEdit::new(location(analysis, fix.span)?.range, replacement))
    };
    let edits = fixes.iter().map(edit).collect::<Option<_>>()?;
    Some((title, lsp::WorkspaceEdit::new([(location(analysis, first)?.uri, edits)].into())))
}
