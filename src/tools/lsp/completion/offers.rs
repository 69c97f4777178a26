//! Each sort of name that completion knows, in the order in which it is offered.

use std::path::Path;

use lsp_types::{CompletionItem, CompletionItemKind as Kind, TextEdit};

use super::item;
use crate::compiler::builtins;
use crate::compiler::check::methods::Sort;
use crate::compiler::check::{AGGREGATES, SETTINGS};
use crate::compiler::syntax::keywords::{KEYWORDS, Keyword};
use crate::compiler::syntax::{Place, column_source, text_source};
use crate::data::time;
use crate::io::format;
use crate::tools::lsp::analysis::{Analysis, OWN};
use crate::tools::lsp::callable::Callable;
use crate::tools::lsp::markdown;
use crate::tools::lsp::reading::{COUNT, Reading, Role};
use crate::tools::lsp::vocabulary::{CONTEXT, COUNT_DOC, TYPES, type_of};
use crate::tools::manual::library;

pub struct Offers<'a> {
    pub analysis: &'a Analysis,
    pub reading: &'a Reading<'a>,
    /// The mark of the cursor's stand-in.
    pub at: usize,
    pub items: Vec<CompletionItem>,
}

impl Offers<'_> {
    pub fn keywords(&mut self, fits: impl Fn(&Keyword) -> bool) {
        let fitting = KEYWORDS.iter().filter(|keyword| fits(keyword));
        self.items.extend(fitting.map(|keyword| item(keyword.word, Kind::KEYWORD, None, keyword.doc)));
    }

    pub fn openers(&mut self, place: Place) {
        self.keywords(|keyword| keyword.opens.contains(&place));
    }

    /// Defs, the built-ins that they do not hide, and the defs of the libraries along with their import.
    pub fn errors(&mut self) {
        let modules = &self.analysis.scenario.modules;
        let is_free = |name: &str| modules.defs_named(OWN, name).is_empty();
        self.callables(modules.visible_defs(OWN).map(|def| Callable::def(def, &modules.sources)));
        self.callables(builtins::errors().filter(|error| is_free(error.name)).map(Callable::builtin));
        let is_error = |name: &str| builtins::errors().any(|error| error.name == name);
        for library in library::all() {
            for def in library.defs.iter().filter(|def| is_free(&def.name) && !is_error(&def.name)) {
                self.items.push(self.with_import(def, library.name));
            }
        }
    }

    fn with_import(&self, def: &library::Def, library: &str) -> CompletionItem {
        let import = format!("import {}", text_source(library));
        let item = item(&def.name, Kind::FUNCTION, Some(format!("{}  # {import}", def.signature)), &def.doc);
        let first = self.reading.entries.iter().find(|entry| self.reading.opener(entry) == Some("import"));
        let first = first.map(|entry| entry.marks.start).filter(|&first| first < self.at);
        let place = first.map_or(0, |first| self.reading.marks[first].start);
        // Two edits may not start at one place.
        if place == self.reading.marks[self.at].start {
            return CompletionItem { insert_text: Some(format!("{import}\n{}", def.name)), ..item };
        }
        let edit = TextEdit::new(self.analysis.text.range(place..place), format!("{import}\n"));
        CompletionItem { additional_text_edits: Some(vec![edit]), ..item }
    }

    pub fn context_and_functions(&mut self) {
        self.items.extend(CONTEXT.map(|(name, ty, doc)| item(name, Kind::VARIABLE, Some(ty.to_owned()), doc)));
        self.callables(builtins::functions().map(Callable::builtin));
    }

    pub fn methods(&mut self, sort: Sort) {
        self.callables(sort.members().map(Callable::method));
    }

    pub fn preparations(&mut self) {
        let names = self.reading.preparations().map(|mark| self.reading.marks[mark].text);
        self.items.extend(names.map(|name| item(name, Kind::CLASS, None, "")));
    }

    pub fn count(&mut self) {
        self.items.push(item(COUNT, Kind::FUNCTION, None, COUNT_DOC));
        self.items.extend(AGGREGATES.map(|(name, _, doc)| item(name, Kind::FUNCTION, None, doc)));
    }

    fn callables(&mut self, callables: impl Iterator<Item = Callable>) {
        self.items.extend(callables.map(|found| item(found.name, Kind::FUNCTION, Some(found.signature), &found.page)));
    }

    /// Those that the call does not give yet.
    pub fn argument_names(&mut self, suffix: &str) {
        let Some(call) = self.reading.call_around(self.at) else { return };
        for callable in Callable::named(self.analysis, self.reading, call.callee) {
            let open = callable.parameters.iter().enumerate().filter(|(index, open)| !call.gives(*index, &open.name));
            self.items.extend(open.map(|(_, parameter)| CompletionItem {
                insert_text: Some(format!("{}{suffix}", parameter.name)),
                filter_text: Some(parameter.name.clone()),
                ..item(format!("{}:", parameter.name), Kind::PROPERTY, None, &parameter.doc)
            }));
        }
    }

    /// With no schema and no sample, those that the scenario names elsewhere.
    pub fn columns(&mut self) {
        let known = &self.analysis.columns;
        let named = known.iter().filter(|column| !column.name.is_empty());
        self.items
            .extend(named.map(|column| item(column_source(&column.name), Kind::FIELD, Some(type_of(column)), "")));
        let elsewhere = self.reading.all(Role::Column).filter(|&mark| known.is_empty() && mark != self.at);
        self.items.extend(elsewhere.map(|mark| item(self.reading.marks[mark].text, Kind::FIELD, None, "")));
    }

    /// The sample's columns that the schema lacks, as whole entries.
    pub fn undeclared_columns(&mut self) {
        let has_type = self.reading.marks.get(self.at + 1).is_some_and(|next| next.text == ":");
        for column in self.analysis.sampled_columns().iter().filter(|column| !column.declared) {
            let (name, ty) = (column_source(&column.name), type_of(column));
            let insert_text = (!has_type).then(|| format!("{name}: {ty}"));
            self.items.push(CompletionItem { insert_text, ..item(name, Kind::FIELD, Some(ty), "") });
        }
    }

    pub fn variables(&mut self) {
        for variable in self.reading.variables(self.at) {
            let ty = variable.type_name(self.reading, self.analysis).map(str::to_owned);
            let name = self.reading.marks[variable.mark].text;
            self.items.push(item(name, Kind::VARIABLE, ty, &format!("{}.", variable.sort.in_words())));
        }
    }

    pub fn statements(&mut self) {
        let names = self.reading.all(Role::Label).map(|mark| self.reading.marks[mark].text);
        self.items.extend(names.map(|name| item(name, Kind::EVENT, None, "")));
    }

    pub fn types(&mut self, place: Place) {
        let fitting = TYPES.iter().filter(|(.., of_columns)| *of_columns || place != Place::Schema);
        self.items.extend(fitting.map(|(name, doc, _)| item(*name, Kind::TYPE_PARAMETER, None, doc)));
    }

    pub fn settings(&mut self) {
        let doc = |takes: &str| markdown::prose(&format!("Takes {takes}."));
        self.items.extend(SETTINGS.map(|(name, takes)| item(name, Kind::PROPERTY, None, &doc(takes))));
    }
}

/// What the string after `keyword` may hold, given its text so far.
pub fn in_string(keyword: &str, so_far: &str, analysis: &Analysis) -> Vec<CompletionItem> {
    match keyword {
        "import" => {
            let libraries = library::all().map(|library| item(library.name, Kind::MODULE, None, &library.doc));
            let is_scenario = |path: &Path| path.extension().is_some_and(|extension| extension == "pol");
            libraries.chain(files(&analysis.folder, so_far, is_scenario)).collect()
        }
        "data" => files(&analysis.folder, so_far, |path| format::Kind::of_path(path).is_some()),
        "zone" => time::zone_names().map(|name| item(name, Kind::VALUE, None, "")).collect(),
        _ => Vec::new(),
    }
}

/// The folders and wanted files in the folder that has been typed.
fn files(base: &Path, so_far: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<CompletionItem> {
    let folder = &so_far[..so_far.rfind('/').map_or(0, |slash| slash + 1)];
    let entries = base.join(folder).read_dir().into_iter().flatten().flatten();
    let mut items = Vec::from_iter(entries.filter_map(|entry| {
        let name = text_source(entry.file_name().to_str().filter(|name| !name.starts_with('.'))?);
        let label = format!("{folder}{}", &name[1..name.len() - 1]);
        match entry.path() {
            path if path.is_dir() => Some(item(label + "/", Kind::FOLDER, None, "")),
            path => is_wanted(&path).then(|| item(label, Kind::FILE, None, "")),
        }
    }));
    items.sort_by(|a, b| a.label.cmp(&b.label));
    items
}
