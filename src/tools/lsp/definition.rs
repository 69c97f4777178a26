//! Where a name comes from.

use std::path::Path;
use std::rc::Rc;

use lsp_types::{Location, Range};

use super::analysis::{Analysis, OWN};
use super::callable::Callable;
use super::reading::{Reading, Role};
use super::sample::plain_file;
use super::text::{Text, bytes};
use super::uri;
use crate::compiler::check::{LIBRARIES, column_named};
use crate::compiler::diagnostic::Span;
use crate::compiler::syntax::ast::Literal;
use crate::compiler::syntax::{self, Place};
use crate::io::connector::Origin;

pub fn at(analysis: &Analysis, offset: usize) -> Option<Location> {
    let whole_file = |path: &Path| {
        plain_file(path).ok()?;
        Some(Location::new(uri::from_path(&uri::tidied(path))?, Range::default()))
    };
    if let Some(sample_source) =
        analysis.sample_source.as_ref().filter(|sample_source| sample_source.place.contains(&offset))
        && let Origin::Path(path) = &sample_source.origin
    {
        return whole_file(path);
    }
    let reading = Reading::new(&analysis.text.source);
    let at = reading.mark_at(offset)?;
    let own = |mark| Some(Location::new(analysis.uri.clone(), analysis.text.range(reading.bytes(mark..mark + 1))));
    match (reading.roles[at], reading.keyword_before(at)) {
        (Role::Error | Role::Def, _) => location(analysis, Callable::named(analysis, &reading, at).first()?.place?),
        (Role::Argument, _) => location(analysis, Callable::parameter(analysis, &reading, at)?.place?),
        (Role::Variable, _) => own(reading.resolve(at)?.mark),
        (Role::Statement, _) => own(statement(&reading, at)?),
        (Role::Compared, _) => own(reading.preparations().find(|&mark| reading.name(mark) == reading.name(at))?),
        (Role::Column, _) => {
            let is_declared = |&mark: &usize| reading.entry(mark).is_some_and(|entry| entry.place == Place::Schema);
            let declared: Vec<usize> = reading.all(Role::Column).filter(is_declared).collect();
            own(declared[column_named(&reading.name(at), declared.iter().map(|&mark| reading.name(mark)))?])
        }
        (_, Some("import")) => {
            let file = analysis.imported(&string(reading.marks[at].text)?)?;
            location(analysis, Span { file, start: 0, end: 0 })
        }
        (_, Some("data")) => whole_file(&analysis.folder.join(string(reading.marks[at].text)?)),
        _ => None,
    }
}

/// Each def has names of its own, which come before those of the file.
fn statement(reading: &Reading<'_>, at: usize) -> Option<usize> {
    let def_around = |mark| {
        reading.entries.iter().position(|entry| entry.marks.contains(&mark) && reading.opener(entry) == Some("def"))
    };
    let labels: Vec<usize> = reading.all(Role::Label).filter(|&mark| reading.name(mark) == reading.name(at)).collect();
    [def_around(at), None].into_iter().find_map(|def| labels.iter().copied().find(|&mark| def_around(mark) == def))
}

fn string(source: &str) -> Option<String> {
    if let Literal::Text(text) = syntax::parse_literal(source)? { Some(text) } else { None }
}

/// A place in any of the scenario's files.
pub fn location(analysis: &Analysis, span: Span) -> Option<Location> {
    locations(analysis, &[span])?.pop()
}

/// Places that are all in one file.
pub fn locations(analysis: &Analysis, spans: &[Span]) -> Option<Vec<Location>> {
    let id = spans.first()?.file;
    let (uri, text) = if id == OWN {
        (analysis.uri.clone(), analysis.text.clone())
    } else {
        let file = analysis.checked.sources.get(id);
        let path = match LIBRARIES.iter().find(|(name, _)| *name == file.name) {
            Some((name, text)) => analysis.libraries.file(name, text)?,
            None => uri::tidied(&analysis.path(id)),
        };
        (uri::from_path(&path)?, Rc::new(Text::new(file.text.clone())))
    };
    Some(spans.iter().map(|&span| Location::new(uri.clone(), text.range(bytes(span)))).collect())
}
