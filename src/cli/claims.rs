//! Keeps outputs off the files that are read, and off each other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::{Origin, is_same_file, resolved};
use crate::pipeline::Job;

/// Fails if the shell has sent standard output to one of these files, to the scenario's imports or to standard input.
pub fn protect_from_stdout<'a>(
    read: impl IntoIterator<Item = &'a PathBuf>,
    scenario: Option<&'a Parsed>,
) -> Result<(), Fault> {
    let imports = scenario.into_iter().flat_map(|scenario| &scenario.modules.paths);
    let mut files = read.into_iter().chain(imports).map(PathBuf::as_path).chain([Path::new("/dev/stdin")]);
    files.find(|file| is_same_file(file, Path::new("/dev/stdout"))).map_or(Ok(()), |file| {
        let fault = Fault::new(format!("standard output goes to {}, which this command reads", file.display()));
        Err(fault.help("write to another file"))
    })
}

pub struct Claims {
    read: Vec<PathBuf>,
    /// Each with its flag.
    written: HashMap<PathBuf, &'static str>,
}

impl Claims {
    /// `paths` are those of the scenario and the inputs.
    pub fn new(paths: &[PathBuf], scenario: &Parsed, job: &Job) -> Self {
        let stdin = job.inputs.iter().any(|input| matches!(input, Origin::Stdin)).then(|| PathBuf::from("/dev/stdin"));
        Self {
            read: paths.iter().chain(&scenario.modules.paths).cloned().chain(stdin).collect(),
            written: HashMap::new(),
        }
    }

    /// Fails if the file is read, or another flag has it. Gives its name if this very flag has it already.
    pub fn claim(&mut self, flag: &'static str, path: &Path) -> Result<Option<String>, Fault> {
        let is_stdout = path == Path::new("-");
        let (file, name) = if is_stdout {
            (Path::new("/dev/stdout"), "standard output".to_owned())
        } else {
            (path, path.display().to_string())
        };
        if file.exists() && self.read.iter().any(|read| is_same_file(read, file)) {
            let fault = Fault::new(format!("{flag} would overwrite {name}, which this run reads"));
            return Err(fault.help("write to another file"));
        }
        let is_device = !is_stdout && path.exists() && !path.is_file();
        match self.written.insert(if is_stdout { path.to_owned() } else { resolved(path) }, flag).filter(|_| !is_device)
        {
            Some(other) if other != flag => {
                let fault = Fault::new(format!("{other} and {flag} would both write {name}"));
                Err(fault.help("give each a file of its own").in_usage())
            }
            again => Ok(again.map(|_| name)),
        }
    }
}
