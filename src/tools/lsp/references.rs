//! Where a name is used, in its own file and in those that import it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::Location;

use super::analysis::{Analysis, OWN, file_with};
use super::definition::locations;
use super::names::{Kind, Names, Occurrence};
use super::text::{Text, bytes};
use super::workspace::Workspace;
use crate::compiler::check::Modules;
use crate::compiler::diagnostic::{Fix, Span};
use crate::compiler::syntax::{column_source, text_source};
use crate::error::Fault;

/// Stands for the name in hand within the names that are made from it. No scenario has it.
pub const STAND_IN: &str = "Xq7RenamedKz";

/// A file, with all that it imports, to which the declaration in hand matters.
pub struct Scenario {
    pub analysis: Rc<Analysis>,
    pub names: Names,
    /// Files are numbered anew in each scenario.
    pub declaration: Span,
}

pub struct Search {
    pub declared: Occurrence,
    /// The first is the one that was asked about.
    pub scenarios: Vec<Scenario>,
}

impl Scenario {
    /// The declaration and the uses that spell its name alone.
    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.names.occurrences.iter().filter(|found| found.declaration == Some(self.declaration))
    }

    /// The places that ask about a statement by a name that was made for it, such as `update.scale_temp`.
    pub fn made_names(&self) -> impl Iterator<Item = &Occurrence> {
        self.names.occurrences.iter().filter(|found| found.kind == Kind::Statement && found.declaration.is_none())
    }

    /// Those that give the occurrences in its own file another name.
    pub fn edits(&self, name: &str) -> Vec<Fix> {
        self.occurrences().filter(|found| found.span.file == OWN).map(|found| self.edit(found, name)).collect()
    }

    /// Spells a name as this place needs it.
    pub fn edit(&self, found: &Occurrence, name: &str) -> Fix {
        let replacement = match (self.analysis.checked.sources.text(found.span).chars().next(), found.kind) {
            (Some('$'), _) => format!("${name}"),
            (Some('"'), _) => text_source(name),
            (_, Kind::Statement) => column_source(name),
            _ => name.to_owned(),
        };
        Fix { span: found.span, replacement }
    }
}

impl Search {
    /// Nothing unless the cursor is on a name that has a declaration.
    pub fn at(workspace: &Workspace, analysis: Rc<Analysis>, offset: usize) -> Result<Option<Self>, Fault> {
        let names = Names::of(&analysis.scenario.modules);
        let declared = names.at(offset).and_then(|found| names.declared_at(found.declaration?)).cloned();
        let Some(declared) = declared else { return Ok(None) };
        let asked = Scenario { analysis, names, declaration: declared.span };
        // An import brings only defs, and their files' params stay out of sight.
        let is_shared = declared.kind == Kind::Def
            || declared.kind != Kind::Param && asked.occurrences().any(|found| found.is_in_def);
        let others = if is_shared { sharing(workspace, &asked)? } else { Vec::new() };
        Ok(Some(Self { declared, scenarios: [asked].into_iter().chain(others).collect() }))
    }

    /// What the checker makes of each scenario, once each has had its edits.
    pub fn after(&self, workspace: &Workspace, edits: &[Vec<Fix>]) -> Vec<Analysis> {
        let analyses = || self.scenarios.iter().map(|scenario| &scenario.analysis);
        let edited = |(analysis, edits): (&Rc<Analysis>, &Vec<Fix>)| {
            (analysis.identity(OWN), Rc::new(Text::new(applied(&analysis.text.source, edits))))
        };
        let texts: Vec<_> = analyses().zip(edits).map(edited).collect();
        let analyse = |(before, (_, text)): (&Rc<Analysis>, &(PathBuf, Rc<Text>))| {
            workspace.analyse(&before.uri, text.clone(), &texts, before.sample.clone())
        };
        analyses().zip(&texts).map(analyse).collect()
    }

    /// For each scenario, the statements that renaming gives another name, and that name around [`STAND_IN`].
    pub fn patterns(&self, workspace: &Workspace) -> Vec<HashMap<String, String>> {
        let edits: Vec<_> = self.scenarios.iter().map(|scenario| scenario.edits(STAND_IN)).collect();
        let changed = |(scenario, after): (&Scenario, Analysis)| {
            let pairs = scenario.analysis.checked.statements.iter().cloned().zip(after.checked.statements);
            pairs.filter(|(old, new)| old != new).collect()
        };
        self.scenarios.iter().zip(self.after(workspace, &edits)).map(changed).collect()
    }

    pub fn locations(&self, workspace: &Workspace, with_declaration: bool) -> Vec<Location> {
        let (mut seen, mut places) = (HashSet::new(), Vec::new());
        for (scenario, patterns) in self.scenarios.iter().zip(self.patterns(workspace)) {
            let holds_it = |found: &&Occurrence| patterns.get(&found.name).is_some_and(|new| new.contains(STAND_IN));
            let spans = scenario.occurrences().chain(scenario.made_names().filter(holds_it)).map(|found| found.span);
            let mut spans: Vec<_> = spans.filter(|&span| with_declaration || span != scenario.declaration).collect();
            spans.sort_unstable();
            for in_file in spans.chunk_by(|a, b| a.file == b.file) {
                let identity = scenario.analysis.identity(in_file[0].file);
                let new = in_file.iter().filter(|span| seen.insert((identity.clone(), span.start)));
                places.extend(locations(&scenario.analysis, &Vec::from_iter(new.copied())).into_iter().flatten());
            }
        }
        places
    }
}

/// The other scenarios that have the declaration: its own file, and each that imports that, however indirectly.
fn sharing(workspace: &Workspace, asked: &Scenario) -> Result<Vec<Scenario>, Fault> {
    let home = asked.analysis.identity(asked.declaration.file);
    let mut found = Vec::new();
    for (uri, path) in workspace.other_scenarios(&asked.analysis, &home)? {
        let Ok((identity, text)) = workspace.read(&path) else { continue };
        let imports_it = |path: &Path| file_with(&Modules::load(path, &text, &|path| workspace.read(path)), &home);
        let file =
            if identity == home { Some(OWN) } else { text.contains("import").then(|| imports_it(&path)).flatten() };
        if let Some(file) = file {
            let analysis = Rc::new(workspace.analyse(&uri, Rc::new(Text::new(text)), &[], None));
            let names = Names::of(&analysis.scenario.modules);
            found.push(Scenario { analysis, names, declaration: Span { file, ..asked.declaration } });
        }
    }
    Ok(found)
}

fn applied(text: &str, edits: &[Fix]) -> String {
    let mut edits: Vec<_> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let (mut result, mut done) = (String::new(), 0);
    for edit in edits {
        let replaced = bytes(edit.span);
        result.extend([&text[done..replaced.start], &edit.replacement]);
        done = replaced.end;
    }
    result + &text[done..]
}
