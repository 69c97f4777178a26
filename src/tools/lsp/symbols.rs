//! The outline: declarations and statements, each within the one that holds it.

use lsp_types::{DocumentSymbol, SymbolKind};

use super::reading::{Entry, Reading, Role};
use super::text::Text;
use crate::compiler::syntax::{Place, TokenKind};
use crate::data::text::truncated;

/// Each level is two of JSON, whose readers often stop at 128.
const DEEPEST: usize = 32;
const LONGEST: usize = 60;

pub fn outline(text: &Text) -> Vec<DocumentSymbol> {
    let reading = Reading::new(&text.source);
    let mut depths = Vec::new();
    for entry in &reading.entries {
        depths.push(entry.parent.map_or(0, |parent| depths[parent] + 1));
    }
    // From the back, so that each entry's children are complete. Those of the file come last.
    let mut children = vec![Vec::new(); reading.entries.len() + 1];
    for (index, entry) in reading.entries.iter().enumerate().rev().filter(|&(index, _)| depths[index] < DEEPEST) {
        let own = children[index].drain(..).rev().collect();
        children[entry.parent.unwrap_or(reading.entries.len())].extend(symbol(text, &reading, entry, own));
    }
    children.pop().into_iter().flatten().rev().collect()
}

fn symbol(text: &Text, reading: &Reading<'_>, entry: &Entry, children: Vec<DocumentSymbol>) -> Option<DocumentSymbol> {
    let (start, end) = (entry.marks.start, entry.marks.end);
    let head_end = (start + 1..end).find(|&at| reading.marks[at].kind == TokenKind::OpenBrace).unwrap_or(end);
    let label = (start..head_end).find(|&at| reading.roles[at] == Role::Label);
    // Which mark names it, if one does.
    let (kind, name) = match (entry.place, reading.opener(entry)) {
        (Place::Input | Place::Test | Place::Experiment, _) => return None,
        (Place::Prepare, _) => (SymbolKind::EVENT, label),
        (Place::Schema, _) => (SymbolKind::FIELD, Some(start)),
        (_, Some("def")) => (SymbolKind::FUNCTION, Some(start + 1)),
        (_, Some("param")) => (SymbolKind::CONSTANT, Some(start + 1)),
        (_, Some("let")) => (SymbolKind::VARIABLE, Some(start + 1)),
        (_, Some("import")) => (SymbolKind::MODULE, Some(start + 1)),
        (_, Some("stream")) => (SymbolKind::NAMESPACE, label),
        (_, Some("prepare" | "experiment")) => (SymbolKind::CLASS, Some(start + 1)),
        (_, Some("test")) => (SymbolKind::METHOD, None),
        (_, Some("when" | "one") | None) => (SymbolKind::EVENT, label),
        (_, Some(_)) => (SymbolKind::KEY, None),
    };
    let name = name.filter(|&name| name < head_end);
    let words = |marks| Some(short(&text.source[reading.bytes(marks)])).filter(|words| !words.is_empty());
    let rest = name.and_then(|name| (name + 1..head_end).find(|&at| reading.marks[at].kind != TokenKind::Colon));
    let name = name.map_or(start..head_end, |name| name..name + 1);
    #[expect(deprecated, reason = "the field cannot be left out")]
    Some(DocumentSymbol {
        name: words(name.clone())?,
        detail: rest.and_then(|rest| words(rest..head_end)),
        kind,
        tags: None,
        deprecated: None,
        range: text.range(reading.bytes(start..end)),
        selection_range: text.range(reading.bytes(name)),
        children: Some(children).filter(|children| !children.is_empty()),
    })
}

fn short(source: &str) -> String {
    truncated(&source.split_whitespace().take(LONGEST).collect::<Vec<_>>().join(" "), LONGEST)
}
