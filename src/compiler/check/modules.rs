//! A scenario's file and all that it imports, parsed.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use super::codes;
use crate::compiler::diagnostic::{Diagnostic, FileId, Sources, Span};
use crate::compiler::syntax::ast::{self, Item, Name};
use crate::compiler::syntax::{self, text_source};
use crate::data::text::{listing, nearest, quote};
use crate::error::Fault;

/// The libraries that are built into the program, by the name under which they are imported.
pub static LIBRARIES: &[(&str, &str)] = &[
    ("std/anomaly", include_str!("../std/anomaly.pol")),
    ("std/benchmark", include_str!("../std/benchmark.pol")),
    ("std/clock", include_str!("../std/clock.pol")),
    ("std/dependency", include_str!("../std/dependency.pol")),
    ("std/entry", include_str!("../std/entry.pol")),
    ("std/faults", include_str!("../std/faults.pol")),
    ("std/missing", include_str!("../std/missing.pol")),
    ("std/network", include_str!("../std/network.pol")),
    ("std/sensor", include_str!("../std/sensor.pol")),
];

const DEEPEST_IMPORT: usize = 128;

/// Gives a file's text, and a path that is the same however the file is named.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> Result<(PathBuf, String), Fault>;

#[derive(Default)]
pub struct Modules {
    pub sources: Sources,
    /// By [`FileId`]; the scenario's own is the first.
    pub files: Vec<Module>,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) lacks_an_import: bool,
    /// The files of users that were imported.
    pub paths: Vec<PathBuf>,
    loaded: HashMap<PathBuf, usize>,
}

#[derive(Default)]
pub struct Module {
    pub tree: ast::File,
    /// The index among the items of each of its own defs.
    defs: HashMap<String, usize>,
    imports: Vec<usize>,
}

fn describes_input(item: &Item) -> bool {
    use Item::{Id, Input, Key, Param, Schema, Seed, Span, Time, Zone};
    matches!(item, Seed(_) | Param { .. } | Schema(_) | Input(_) | Time(_) | Zone(_) | Key(_) | Id(_) | Span { .. })
}

impl Modules {
    /// `path` is the name that messages show, and the place from which imports are found.
    pub fn load(path: &Path, text: &str, read: ReadFile<'_>) -> Self {
        let mut modules = Self::default();
        let has_imports = text.contains("import");
        let identity =
            has_imports.then(|| read(path).ok()).flatten().map_or_else(PathBuf::new, |(identity, _)| identity);
        modules.add(path, identity, text, read, &mut Vec::new());
        modules
    }

    /// A text of declarations and bare steps, which imports nothing.
    pub fn of_steps(name: &str, text: &str) -> Self {
        let mut sources = Sources::default();
        let (tree, diagnostics) = syntax::parse_steps(text, sources.add(name, text));
        Self { sources, files: vec![Module { tree, ..Module::default() }], diagnostics, ..Self::default() }
    }

    /// The declarations that say how to read an input, and after them an empty block for each condition.
    pub fn with_conditions(&self, name: &str, conditions: &[String]) -> Self {
        let is_lent = |item: &&ast::Spanned<Item>| describes_input(&item.value) && !matches!(item.value, Item::Id(_));
        let mut items: Vec<_> = self.main().items.iter().filter(is_lent).cloned().collect();
        let (mut sources, mut diagnostics) = (self.sources.clone(), self.diagnostics.clone());
        for text in conditions {
            match syntax::parse_expression(text, sources.add(name, text)) {
                Ok(condition) => {
                    let (span, guard) = (condition.span, Some(ast::Guard { condition, episode: None }));
                    let kind = ast::StatementKind::Block { guard, body: Vec::new(), otherwise: None };
                    items
                        .push(ast::Spanned { value: Item::Statement(ast::Statement { name: None, kind, span }), span });
                }
                Err(fault) => diagnostics.push(fault),
            }
        }
        let files = vec![Module { tree: ast::File { items }, ..Module::default() }];
        Self { sources, files, diagnostics, ..Self::default() }
    }

    /// Some items of the scenario's own file.
    pub fn only(&self, is_kept: impl Fn(&Item) -> bool) -> Self {
        let tree = ast::File { items: self.main().items.iter().filter(|item| is_kept(&item.value)).cloned().collect() };
        let (sources, diagnostics) = (self.sources.clone(), self.diagnostics.clone());
        Self { sources, files: vec![Module { tree, ..Module::default() }], diagnostics, ..Self::default() }
    }

    /// Without what only pollutes or tests. If a `prepare` block has the name `block`, the others go too.
    pub fn for_cleaning(&self, block: Option<&str>) -> Self {
        use Item::Prepare;
        let is_chosen = |item: &Item| matches!(item, Prepare(prepare) if Some(prepare.name.value.as_str()) == block);
        let has_choice = self.main().items.iter().any(|item| is_chosen(&item.value));
        self.only(|item| match item {
            Prepare(_) => !has_choice || is_chosen(item),
            other => describes_input(other),
        })
    }

    /// The source of the declarations that say how the input is read.
    pub fn declarations_source(&self) -> String {
        let declarations = self.main().items.iter().filter(|item| describes_input(&item.value));
        declarations.map(|item| format!("{}\n", self.sources.text(item.span))).collect()
    }

    pub fn main(&self) -> &ast::File {
        &self.files[0].tree
    }

    /// The defs that a call of `name` in a file may mean: its own, or else those of its imports.
    pub fn defs_named(&self, file: FileId, name: &str) -> Vec<&ast::Def> {
        let own = self.files.get(file.0 as usize);
        match own.and_then(|own| own.def(name)) {
            Some(def) => vec![def],
            None => {
                own.iter().flat_map(|own| &own.imports).filter_map(|&import| self.files[import].def(name)).collect()
            }
        }
    }

    pub fn visible_defs(&self, file: FileId) -> impl Iterator<Item = &ast::Def> {
        let own = file.0 as usize;
        [own].into_iter().chain(self.files[own].imports.iter().copied()).flat_map(|file| self.files[file].defs())
    }

    /// `open` holds the files that are being loaded, the importing one last.
    fn add(&mut self, path: &Path, identity: PathBuf, text: &str, read: ReadFile<'_>, open: &mut Vec<usize>) -> usize {
        let index = self.files.len();
        let (tree, faults) = syntax::parse(text, self.sources.add(&path.to_string_lossy(), text));
        self.diagnostics.extend(faults);
        self.loaded.insert(identity, index);
        self.files.push(Module::default());
        open.push(index);
        let mut module = Module { tree, ..Module::default() };
        for (at, item) in module.tree.items.iter().enumerate() {
            match &item.value {
                Item::Import(name) => match self.import(path, name, read, open) {
                    Ok(imported) if module.imports.contains(&imported) => {}
                    Ok(imported) => module.imports.push(imported),
                    Err(fault) => {
                        self.lacks_an_import = true;
                        self.diagnostics.push(fault);
                    }
                },
                Item::Def(def) => match module.def(&def.name.value) {
                    Some(first) => self.diagnostics.push(repeated(
                        &format!("the def `{}`", def.name.value),
                        &def.name,
                        first.name.span,
                    )),
                    None => _ = module.defs.insert(def.name.value.clone(), at),
                },
                _ => {}
            }
        }
        open.pop();
        self.files[index] = module;
        index
    }

    fn import(
        &mut self,
        from: &Path,
        name: &Name,
        read: ReadFile<'_>,
        open: &mut Vec<usize>,
    ) -> Result<usize, Diagnostic> {
        let fault = |message: String| Diagnostic::new(&codes::BAD_IMPORT, name.span, message);
        let library = LIBRARIES.iter().find(|(library, _)| *library == name.value);
        let (path, (identity, text)) = match library {
            Some((library, text)) => (PathBuf::from(library), (PathBuf::from(library), (*text).to_owned())),
            None if name.value.starts_with("std/") && !name.value.ends_with(".pol") => {
                let names = || LIBRARIES.iter().map(|(library, _)| *library);
                return Err(fault(format!("there is no library {}", quote(&name.value)))
                    .suggest(name.span, nearest(&name.value, names()).map(text_source))
                    .or_help(|| format!("the libraries are {}", listing(names(), "and"))));
            }
            None => {
                let path = from.parent().unwrap_or(Path::new("")).join(&name.value);
                let file = read(&path)
                    .map_err(|cause| fault(cause.message).help("the path is relative to the importing file"))?;
                self.paths.push(path.clone());
                (path, file)
            }
        };
        match self.loaded.get(&identity) {
            Some(index) if open.contains(index) => {
                let cycle = open.iter().skip_while(|&file| file != index).chain([index]);
                let names: Vec<&str> = cycle.map(|&file| self.sources.get(FileId(file as u32)).name.as_str()).collect();
                Err(fault(format!("these files import each other: {}", names.join(" → ")))
                    .help("move the defs that they share into a file of their own"))
            }
            Some(&index) => Ok(index),
            None if open.len() > DEEPEST_IMPORT => {
                Err(fault(format!("imports are nested more than {DEEPEST_IMPORT} deep")))
            }
            None => Ok(self.add(&path, identity, &text, read, open)),
        }
    }
}

impl Module {
    /// The name and the default of each param.
    pub(super) fn params(&self) -> impl Iterator<Item = (&Name, &ast::Expr)> {
        self.tree.items.iter().filter_map(|item| match &item.value {
            Item::Param { name, default } => Some((name, default)),
            _ => None,
        })
    }

    fn def(&self, name: &str) -> Option<&ast::Def> {
        match &self.tree.items[*self.defs.get(name)?].value {
            Item::Def(def) => Some(def),
            _ => None,
        }
    }

    pub fn defs(&self) -> impl Iterator<Item = &ast::Def> {
        self.tree.items.iter().filter_map(|item| match &item.value {
            Item::Def(def) => Some(def),
            _ => None,
        })
    }
}

/// Notes that `key` stands at `span`, and gives its first place if that is another.
pub(super) fn seen_before<K: Hash + Eq>(seen: &mut HashMap<K, Span>, key: K, span: Span) -> Option<Span> {
    Some(*seen.entry(key).or_insert(span)).filter(|&first| first != span)
}

pub(super) fn repeated<T>(what: &str, again: &ast::Spanned<T>, first: Span) -> Diagnostic {
    Diagnostic::new(&codes::REPEATED_DECLARATION, again.span, format!("{what} is declared twice"))
        .related(first, "first here")
}
