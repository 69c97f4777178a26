//! A scenario as it is before it meets an input.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::check::{self, Checked, Declarations, Environment, Modules, Override};
use super::diagnostic::{self, Diagnostic, Sources, Span};
use super::program::Program;
use super::syntax::MAX_BYTES;
use super::syntax::ast::{Item, Name, SchemaEntry, Spanned, TypeName};
use crate::data::table::Reach;
use crate::error::Fault;

/// The stack that compiling needs: the checker and the planner recurse as deep as a scenario may nest.
pub const STACK: usize = 64 << 20;

/// For callers whose own stack may be smaller.
pub fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(STACK, work)
}

pub struct Parsed {
    pub modules: Modules,
    pub declarations: Declarations,
}

/// Diagnostics, and the sources that they point into.
#[derive(Clone, Debug)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Findings {
    /// Each warning as `pol` prints it.
    pub fn each_rendered(&self) -> Vec<String> {
        let render = |one| diagnostic::render(std::slice::from_ref(one), &self.sources, false).trim_end().to_owned();
        self.diagnostics.iter().map(render).collect()
    }

    pub fn render(&self, colour: bool) -> String {
        diagnostic::render(&self.diagnostics, &self.sources, colour)
    }
}

impl Parsed {
    /// `name` is what messages call it, and the place from which its imports are found.
    pub fn new(name: &Path, text: &str) -> Self {
        let modules = Modules::load(name, text, &read);
        Self { declarations: Declarations::of(modules.main()), modules }
    }

    /// Takes bare steps among the declarations for one preparation, which is called `steps`.
    pub fn of_steps(name: &Path, text: &str) -> Self {
        let modules = Modules::of_steps(&name.to_string_lossy(), text);
        Self { declarations: Declarations::of(modules.main()), modules }
    }

    pub fn load(path: &Path) -> Result<Self, Fault> {
        Ok(Self::new(path, &read(path)?.1))
    }

    /// As if its `key` began with this column of whole numbers, and its `schema` had it.
    pub fn keyed_by(mut self, column: &str) -> Self {
        let span = Span::default();
        let name = |value: &str| Name { value: value.to_owned(), span };
        let items = &mut self.modules.files[0].tree.items;
        if !items.iter().any(|item| matches!(item.value, Item::Key(_))) {
            items.push(Spanned { value: Item::Key(Vec::new()), span });
        }
        for item in items {
            match &mut item.value {
                Item::Key(parts) if parts.iter().all(|part| part.value != column) => parts.insert(0, name(column)),
                Item::Schema(entries) if entries.iter().all(|entry| entry.column.value != column) => {
                    let kind = TypeName { name: name("int"), argument: None, span };
                    entries.push(SchemaEntry { column: name(column), kind });
                }
                _ => {}
            }
        }
        Self { declarations: Declarations::of(self.modules.main()), modules: self.modules }
    }

    /// For a job that describes its input, and so wants every key.
    pub fn with_late_keys(mut self) -> Self {
        self.declarations.reach.late_keys = true;
        self
    }

    /// The declarations with which to open an input, which also say what columns the rules ask for.
    pub fn for_reader(&self) -> Declarations {
        let (mentions, Declarations { reach, schema, .. }) = (self.modules.mentions(), &self.declarations);
        let names = [&reach.names[..], &mentions.names].concat();
        let late_keys = reach.late_keys || (mentions.has_all && schema.is_none());
        Declarations { reach: Reach { names, late_keys, ..reach.clone() }, ..self.declarations.clone() }
    }

    /// Whether it is at fault whatever the input.
    pub fn is_malformed(&self) -> bool {
        self.modules.diagnostics.iter().chain(&self.declarations.diagnostics).any(Diagnostic::is_error)
    }

    /// Fails with all its faults if it is malformed.
    pub fn expect_well_formed(&self, overrides: &[Override]) -> Result<(), Findings> {
        if self.is_malformed() {
            self.check(Environment { overrides, ..Environment::default() }).map(drop)
        } else {
            Ok(())
        }
    }

    /// The program and its warnings, or else its errors.
    pub fn check(&self, environment: Environment<'_>) -> Result<(Program, Findings), Findings> {
        self.check_part(&self.modules, environment)
    }

    /// Like [`Parsed::check`], but only for what cleaning needs: the declarations, and the `prepare` block with this
    /// name or else all of them.
    pub fn check_preparations(
        &self,
        block: Option<&str>,
        environment: Environment<'_>,
    ) -> Result<(Program, Findings), Findings> {
        self.check_part(&self.modules.for_cleaning(block), environment)
    }

    fn check_part(&self, modules: &Modules, environment: Environment<'_>) -> Result<(Program, Findings), Findings> {
        let Checked { program, diagnostics, sources, .. } = check::check(modules, &self.declarations, environment);
        let findings = Findings { diagnostics, sources };
        match program {
            Some(program) => Ok((program, findings)),
            None => Err(findings),
        }
    }
}

/// A file's true name, and its text.
pub fn read(path: &Path) -> Result<(PathBuf, String), Fault> {
    let name = path.display().to_string();
    let text = read_text(&name, File::open(path).map_err(|cause| Fault::io("read", &name, &cause))?)?;
    Ok((path.canonicalize().unwrap_or_else(|_| path.to_owned()), text))
}

pub fn read_text(name: &str, source: impl Read) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|cause| Fault::io("read", name, &cause))?;
    if bytes.len() > MAX_BYTES {
        let message = format!("{name} is over the limit of {} MiB for a scenario", MAX_BYTES >> 20);
        return Err(Fault::new(message).help("check that this is the scenario and not the data"));
    }
    String::from_utf8(bytes).map_err(|fault| {
        let valid = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        Fault::new(format!("{name}:{line}: this is not UTF-8")).help("save the scenario as UTF-8")
    })
}
