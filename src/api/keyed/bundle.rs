//! A scenario with the files that it imports, for machines that do not have them.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api::{Error, Scenario};
use crate::compiler::check::{Declarations, Modules};
use crate::compiler::diagnostic::FileId;
use crate::compiler::scenario::{Parsed, read};
use crate::error::Fault;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
pub struct Bundle {
    name: String,
    text: String,
    /// For each import: the path that it gives, the file's true name, and its text.
    imports: Vec<(PathBuf, PathBuf, String)>,
}

impl Bundle {
    pub fn of(scenario: &Scenario) -> Result<Self, Error> {
        let modules = &scenario.0.modules;
        let import = |path: &PathBuf| read(path).map(|(true_name, text)| (path.clone(), true_name, text));
        let (main, imports) = (modules.sources.get(FileId(0)), modules.paths.iter().map(import));
        Ok(Self { name: main.name.clone(), text: main.text.clone(), imports: imports.collect::<Result<_, _>>()? })
    }

    /// For the way to a task, and not to be stored.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let unsent = |_| Fault::new("the name of an imported file is not UTF-8").help("rename the file or its folder");
        Ok(postcard::to_allocvec(&(VERSION, self)).map_err(unsent)?)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let damaged = |_| Fault::new("the scenario was damaged on its way");
        let (version, rest): (&str, _) = postcard::take_from_bytes(bytes).map_err(damaged)?;
        if version != VERSION {
            let fault = Fault::new(format!("the job was made by polc {version}, and is run by polc {VERSION}"));
            return Err(fault.help("use the same version everywhere, in Python and in the jar").into());
        }
        Ok(postcard::from_bytes(rest).map_err(damaged)?)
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
