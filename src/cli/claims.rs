//! Keeps outputs off the files that are read, and off each other.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::{Origin, is_hidden, is_same_file, resolved};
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
    /// With the files of the folders.
    read: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    /// Each with its flag.
    written: HashMap<PathBuf, &'static str>,
}

impl Claims {
    /// `paths` are those of the scenario and the inputs.
    pub fn new(paths: &[PathBuf], scenario: &Parsed, job: &Job) -> Self {
        let stdin = job.inputs.iter().any(|input| matches!(input, Origin::Stdin)).then(|| PathBuf::from("/dev/stdin"));
        let listings =
            job.inputs.iter().filter_map(|input| if let Origin::Folder(it) = input { it.listing().ok() } else { None });
        let files = listings.flat_map(|listing| listing.paths());
        Self {
            read: paths.iter().chain(&scenario.modules.paths).cloned().chain(stdin).chain(files).collect(),
            folders: paths.iter().filter(|path| path.is_dir()).cloned().collect(),
            written: HashMap::new(),
        }
    }

    /// A file in a folder is data to whoever reads that next, and a folder that is written is replaced whole.
    fn keep_folders_apart(&self, flag: &str, path: &Path) -> Result<(), Fault> {
        let (place, name) = (resolved(path), path.display());
        let is_read =
            |folder: &&PathBuf| place.strip_prefix(resolved(folder)).is_ok_and(|rest| !rest.iter().any(is_hidden));
        if let Some(folder) = self.folders.iter().find(is_read) {
            let fault =
                Fault::new(format!("{flag} would write {name} into {}, which this run reads", folder.display()));
            return Err(fault.help("write outside that folder, or start the name with `_`, which readers leave out"));
        }
        let is_folder = flag == "-o" && path.is_dir();
        if let Some(read) = self.read.iter().take_while(|_| is_folder).find(|read| resolved(read).starts_with(&place)) {
            let fault = Fault::new(format!("{flag} would replace {name}, and this run reads {} in it", read.display()));
            return Err(fault.help("name a new folder"));
        }
        place.ancestors().skip(1).find_map(|folder| self.written.get(folder)).map_or(Ok(()), |other| {
            let fault = Fault::new(format!("{flag} would write {name} into the folder of {other}, among the data"));
            Err(fault.help("write it outside that folder").in_usage())
        })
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
        if !is_stdout {
            self.keep_folders_apart(flag, path)?;
        }
        let is_device = !is_stdout && path.exists() && !path.is_file() && !path.is_dir();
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
