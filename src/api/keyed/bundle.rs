//! A scenario with the files that it imports, for machines that do not have them.

use std::path::{Path, PathBuf};

use crate::api::{Error, Scenario};
use crate::compiler::check::{Declarations, Modules};
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::{Parsed, read};
use crate::error::Fault;

pub struct Bundle {
    pub name: String,
    pub text: String,
    /// For each import: the path that it gives, the file's true name, and its text.
    pub imports: Vec<(PathBuf, PathBuf, String)>,
}

impl Bundle {
    pub fn of(scenario: &Scenario) -> Result<Self, Error> {
        let modules = &scenario.0.modules;
        let import = |path: &PathBuf| read(path).map(|(true_name, text)| (path.clone(), true_name, text));
        let (main, imports) = (modules.sources.get(FileId(0)), modules.paths.iter().map(import));
        Ok(Self { name: main.name.clone(), text: main.text.clone(), imports: imports.collect::<Result<_, _>>()? })
    }

    pub(super) fn parse(&self) -> Parsed {
        let read = |wanted: &Path| match self.imports.iter().find(|(path, ..)| path == wanted) {
            Some((_, true_name, text)) => Ok((true_name.clone(), text.clone())),
            None => Err(Fault::new(format!("{} was not imported when the scenario was loaded", wanted.display()))),
        };
        let modules = Modules::load(Path::new(&self.name), &self.text, &read);
        Parsed { declarations: Declarations::of(modules.main()), modules }
    }
}
