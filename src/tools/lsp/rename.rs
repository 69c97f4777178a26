//! Renaming. Each file is checked again with the edits in place, and must mean what it meant before.

use std::collections::{BTreeSet, HashMap};

use lsp_types as lsp;
use lsp_types::{OneOf, TextEdit};

use super::analysis::{Analysis, OWN};
use super::client::Client;
use super::names::{Kind, Names, Occurrence};
use super::references::{STAND_IN, Scenario, Search};
use super::text::bytes;
use super::workspace::Workspace;
use crate::compiler::builtins;
use crate::compiler::check::{LIBRARIES, column_named};
use crate::compiler::diagnostic::{Diagnostic, FileId, Fix, Span};
use crate::compiler::syntax::{self, RESERVED};
use crate::data::source_text::{continues_word, starts_word};
use crate::data::text::{listing, quote};
use crate::error::Fault;

/// The id of the note on edits that change draws.
const DRAWS: &str = "draws";

pub struct Renaming {
    pub edit: lsp::WorkspaceEdit,
    /// For an editor that cannot ask before it makes the edit.
    pub warning: Option<String>,
}

/// The part of the word at the cursor that a new name replaces.
pub fn prepare(analysis: &Analysis, offset: usize) -> Result<Option<lsp::PrepareRenameResponse>, Fault> {
    expect_whole(analysis)?;
    let names = Names::of(&analysis.scenario.modules);
    let Some(found) = names.at(offset) else { return Ok(None) };
    let Some(declared) = found.declaration.and_then(|span| names.declared_at(span)) else { return Ok(None) };
    expect_renamable(analysis, declared)?;
    let written = bytes(found.span);
    let start = written.start + usize::from(analysis.text.source[written.clone()].starts_with('$'));
    let (range, placeholder) = (analysis.text.range(start..written.end), found.name.clone());
    Ok(Some(lsp::PrepareRenameResponse::RangeWithPlaceholder { range, placeholder }))
}

pub fn to(typed: &str, search: &Search, workspace: &Workspace, client: &Client) -> Result<Renaming, Fault> {
    let Search { declared, scenarios } = search;
    expect_renamable(&scenarios[0].analysis, declared)?;
    let name = new_name(typed, declared.kind)?;
    if name == declared.name {
        return Ok(Renaming { edit: lsp::WorkspaceEdit::default(), warning: None });
    }
    for scenario in scenarios {
        if scenario.analysis.text.source.contains(&declared.name) {
            expect_whole(&scenario.analysis)?;
        }
        expect_free(name, declared.kind, scenario)?;
    }

    let mut new_names = search.patterns(workspace);
    new_names.iter_mut().flat_map(HashMap::values_mut).for_each(|made| *made = made.replace(STAND_IN, name));
    let edits_of = |(scenario, new_names): (&Scenario, &HashMap<String, String>)| {
        let made = scenario.made_names().filter(|found| found.span.file == OWN);
        let made = made.filter_map(|found| Some(scenario.edit(found, new_names.get(&found.name)?)));
        let mut edits: Vec<_> = scenario.edits(name).into_iter().chain(made).collect();
        edits.sort_by_key(|edit| edit.span);
        edits
    };
    let edits: Vec<_> = scenarios.iter().zip(&new_names).map(edits_of).collect();

    let mut redrawn = Vec::new();
    for ((scenario, new_names), after) in scenarios.iter().zip(&new_names).zip(search.after(workspace, &edits)) {
        expect_same_meaning(scenario, &after, new_names)
            .map_err(|cause| Fault::new(format!("cannot rename to {}: {cause}", quote(name))))?;
        let is_lost = |site: &&(String, String)| new_names.contains_key(&site.0) || !after.checked.draws.contains(site);
        let lost = scenario.analysis.checked.draws.iter().filter(is_lost);
        let statements: BTreeSet<_> = lost.map(|(statement, _)| quote(statement)).collect();
        let file = if scenarios.len() > 1 { format!(" in {}", after.file_name(OWN)) } else { String::new() };
        redrawn.extend(statements.into_iter().map(|statement| statement + &file));
    }
    let warning = (!redrawn.is_empty()).then(|| {
        format!("Names seed the random draws, so the same seed gives other data from {}.", listing(redrawn, "and"))
    });
    Ok(workspace_edit(scenarios, &edits, warning, workspace, client))
}

fn new_name(typed: &str, kind: Kind) -> Result<&str, Fault> {
    let is_variable = matches!(kind, Kind::Param | Kind::Variable);
    let name = typed.trim().strip_prefix('$').filter(|_| is_variable).unwrap_or(typed.trim());
    if !name.starts_with(starts_word) || !name.chars().all(continues_word) {
        let rule = "letters, digits and `_`, with no digit first";
        return Err(Fault::new(format!("{} is no name, which is made of {rule}", quote(typed))));
    }
    if !is_variable && RESERVED.contains(&name) {
        return Err(Fault::new(format!("`{name}` is a reserved word")));
    }
    Ok(name)
}

fn expect_renamable(analysis: &Analysis, declared: &Occurrence) -> Result<(), Fault> {
    let file = &analysis.checked.sources.get(declared.span.file).name;
    let is_read_only = analysis.identity(declared.span.file).metadata().is_ok_and(|it| it.permissions().readonly());
    let reason = if declared.kind == Kind::Stream {
        "a stream's name is also a text, in the output and in `@stream`".to_owned()
    } else if LIBRARIES.iter().any(|(library, _)| library == file) {
        format!("it belongs to the built-in library {file}")
    } else if is_read_only {
        format!("{} is read-only", analysis.file_name(declared.span.file))
    } else {
        return Ok(());
    };
    Err(Fault::new(format!("cannot rename {}: {reason}", quote(&declared.name))))
}

fn syntax_fault(analysis: &Analysis) -> Option<&Diagnostic> {
    let faults = &analysis.scenario.modules.diagnostics;
    faults.iter().find(|fault| fault.span.file == OWN && syntax::CODES.contains(&fault.code))
}

/// The tree lacks an entry that does not parse, and so any use within it.
fn expect_whole(analysis: &Analysis) -> Result<(), Fault> {
    let Some(fault) = syntax_fault(analysis) else { return Ok(()) };
    Err(Fault::new(format!("cannot rename while {} does not parse: {}", analysis.place(fault.span), fault.message)))
}

/// What a statement or a def may not be called, even where nothing would change its meaning yet.
fn expect_free(name: &str, kind: Kind, Scenario { analysis, names, declaration }: &Scenario) -> Result<(), Fault> {
    let taken = |by: String| Err(Fault::new(format!("cannot rename to {}: {by}", quote(name))));
    let modules = &analysis.scenario.modules;
    let known = analysis.columns.iter().chain(analysis.sampled_columns()).map(|column| &column.name);
    let is_column = known.chain(&names.columns).any(|column| column_named(name, [column].into_iter()).is_some());
    if matches!(kind, Kind::Statement | Kind::Def) && is_column {
        return taken(format!("that is a column in {}", analysis.file_name(OWN)));
    }
    if kind != Kind::Def {
        return Ok(());
    }
    if builtins::errors().any(|error| error.name == name) {
        return taken("that is a built-in error".to_owned());
    }
    let files = (0..modules.files.len() as u32).map(FileId);
    let seeing = files.filter(|&file| modules.visible_defs(file).any(|def| def.name.span == *declaration));
    match seeing.flat_map(|file| modules.visible_defs(file)).find(|def| def.name.value == name) {
        Some(def) => taken(format!("the def at {} has that name", analysis.place(def.name.span))),
        None => Ok(()),
    }
}

/// For each occurrence, which others it stands for and hides.
fn links(names: &Names) -> Vec<[Option<usize>; 2]> {
    let index: HashMap<Span, usize> = names.occurrences.iter().map(|found| found.span).zip(0..).collect();
    let link = |found: &Occurrence| [found.declaration, found.hides].map(|span| index.get(&span?).copied());
    names.occurrences.iter().map(link).collect()
}

fn expect_same_meaning(before: &Scenario, after: &Analysis, new_names: &HashMap<String, String>) -> Result<(), String> {
    let (analysis, names) = (&before.analysis, Names::of(&after.scenario.modules));
    let (old, new) = (&before.names.occurrences, &names.occurrences);
    if old.len() != new.len() {
        return Err("it would be read as a keyword".to_owned());
    }
    let expected = |name: &String| new_names.get(name).unwrap_or(name).clone();
    let pairs = || links(&before.names).into_iter().zip(links(&names)).enumerate();
    for (index, ([_, hid], [_, hides])) in pairs() {
        if let Some(hidden) = hides.filter(|_| hides != hid) {
            let other = if old[index].span == before.declaration { &old[hidden] } else { &old[index] };
            return Err(format!("that name is declared at {}", analysis.place(other.span)));
        }
    }
    for (index, ([meant, _], [means, _])) in pairs() {
        let is_made = old[index].kind == Kind::Statement && meant.is_none();
        if meant != means || is_made && new[index].name != expected(&old[index].name) {
            let (written, place) = (analysis.checked.sources.text(old[index].span), analysis.place(old[index].span));
            return Err(format!("{} at {place} would no longer mean what it does", quote(written)));
        }
    }
    // `let`s in different blocks may share a name. The later gets a number, which matters only to its draws.
    let drawing: BTreeSet<_> = analysis.checked.draws.iter().map(|(statement, _)| statement).collect();
    let is_let = |name: &str| name.rsplit('.').next().is_some_and(|last| last.starts_with('$'));
    let must_stay = |name: &String| !is_let(name) || drawing.contains(name) && !new_names.contains_key(name);
    let mut statements = analysis.checked.statements.iter().zip(&after.checked.statements);
    if let Some((name, _)) = statements.find(|(name, got)| must_stay(name) && expected(name) != **got) {
        return Err(format!(
            "two statements in {} would be called {}",
            analysis.file_name(OWN),
            quote(&expected(name))
        ));
    }
    let errors = |analysis: &Analysis, code| analysis.checked.diagnostics.iter().filter(|it| it.code == code).count();
    let mut faults = after.checked.diagnostics.iter().filter(|fault| fault.is_error());
    let mut seen = BTreeSet::new();
    match faults.find(|fault| seen.insert(fault.code.id) && errors(after, fault.code) > errors(analysis, fault.code)) {
        Some(fault) => Err(format!("at {}, {}", after.place(fault.span), fault.message)),
        None => Ok(()),
    }
}

fn workspace_edit(
    scenarios: &[Scenario],
    edits: &[Vec<Fix>],
    warning: Option<String>,
    workspace: &Workspace,
    client: &Client,
) -> Renaming {
    let files = scenarios.iter().zip(edits).filter(|(_, edits)| !edits.is_empty()).map(|(scenario, edits)| {
        let edit = |fix: &Fix| TextEdit::new(scenario.analysis.text.range(bytes(fix.span)), fix.replacement.clone());
        (scenario.analysis.uri.clone(), edits.iter().map(edit).collect::<Vec<_>>())
    });
    if !client.takes_versioned_edits {
        return Renaming { edit: lsp::WorkspaceEdit::new(files.collect()), warning };
    }
    let (question, warning) = if client.confirms_edits { (warning, None) } else { (None, warning) };
    let annotated = |text_edit| match question {
        Some(_) => OneOf::Right(lsp::AnnotatedTextEdit { text_edit, annotation_id: DRAWS.to_owned() }),
        None => OneOf::Left(text_edit),
    };
    let versioned = files.map(|(uri, edits)| lsp::TextDocumentEdit {
        text_document: lsp::OptionalVersionedTextDocumentIdentifier { version: workspace.version(&uri), uri },
        edits: edits.into_iter().map(annotated).collect(),
    });
    let document_changes = Some(lsp::DocumentChanges::Edits(versioned.collect()));
    let change_annotations = question.map(|description| {
        let (label, description) = ("Changes the polluted data".to_owned(), Some(description));
        [(DRAWS.to_owned(), lsp::ChangeAnnotation { label, description, needs_confirmation: Some(true) })].into()
    });
    Renaming { edit: lsp::WorkspaceEdit { changes: None, document_changes, change_annotations }, warning }
}
