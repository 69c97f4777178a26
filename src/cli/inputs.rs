//! The arguments that name a scenario and its input.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::compiler::check::Override;
use crate::compiler::program::recipe::Model;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::{Address, InputFolder, Origin, is_descriptor};
use crate::io::format::Kind;
use crate::jobs::scenario_tests::{is_scenario, scenarios_in};
use crate::pipeline::Job;

#[derive(Clone, clap::Args)]
pub struct Inputs {
    /// The scenario, then the inputs; with -e, just the inputs. `-` is standard input
    #[arg(value_name = "SCENARIO [INPUT]", required_unless_present = "rules")]
    paths: Vec<PathBuf>,
    /// The scenario's text, in place of a file
    #[arg(short = 'e', value_name = "RULES", allow_hyphen_values = true)]
    rules: Option<String>,
    /// Give a param another value
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// The output's format [default: by extension, else the input's]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Kind>,
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("it needs a name, `=` and a value, as in rate=30%")?;
    Ok((name.trim().trim_start_matches('$').to_owned(), value.to_owned()))
}

pub fn model() -> impl TypedValueParser<Value = Model> {
    PossibleValuesParser::new(["forest", "knn"]).map(|name| Model::named(&name).expect("both are models"))
}

pub fn origin(path: &Path) -> Origin {
    if path == Path::new("-") { Origin::Stdin } else { Origin::at(path) }
}

/// Standard input if there are no paths.
pub fn origins(paths: &[PathBuf]) -> Vec<Origin> {
    if paths.is_empty() { vec![Origin::Stdin] } else { paths.iter().map(|path| origin(path)).collect() }
}

/// Fails where a command would wait for rows from the keyboard, without having been told to.
pub fn expect_input(paths: &[PathBuf]) -> Result<(), Fault> {
    if paths.is_empty() && std::io::stdin().is_terminal() {
        return Err(Fault::new("there is no input")
            .help("name a file, pipe one in, or write `-` to type rows")
            .in_usage());
    }
    Ok(())
}

/// Has a job go on reading its last input as that grows.
pub fn follow(job: &mut Job) -> Result<(), Fault> {
    if let Some(Origin::Folder(folder)) = job.inputs.last() {
        let message = format!("--follow reads one file as it grows, and {} is a folder", folder.path.display());
        return Err(Fault::new(message).help("name the file").in_usage());
    }
    // A pipe is followed anyway.
    if let Some(last) = job.inputs.last_mut().filter(|last| last.size().is_some())
        && let Origin::Path(path) = last
    {
        if let Some(kind) = job.from.or(Kind::of_path(path)).filter(|kind| !kind.is_lines()) {
            let message = format!("--follow reads lines as they come, and {} is {kind}", path.display());
            return Err(Fault::new(message).help("run it without --follow once it is complete").in_usage());
        }
        *last = Origin::Followed(std::mem::take(path));
    }
    Ok(())
}

/// A folder gives a folder, unless the output is named like a file and the input is not, as Spark's `t.parquet/` is.
pub fn is_folder_output(job: &Job, path: &Path) -> bool {
    let is_named_like_file = |path: &Path| Kind::of_path(path).is_some();
    let is_like_input = |input: &Origin| match input {
        Origin::Folder(folder) => is_named_like_file(&folder.path) || !is_named_like_file(path),
        _ => false,
    };
    if path == Path::new("-") || Address::is_meant_by(path) || is_descriptor(path) {
        false
    } else if path.to_string_lossy().ends_with(std::path::is_separator) {
        true
    } else if path.exists() {
        path.is_dir() && job.inputs.iter().any(|input| matches!(input, Origin::Folder(_)))
    } else {
        job.inputs.iter().any(is_like_input)
    }
}

/// Fails unless the job can write this `output`. For a folder, a single file is read as a folder that has just it.
pub fn fit_to_output(job: &mut Job, output: &Path) -> Result<(), Fault> {
    if !is_folder_output(job, output) {
        return Ok(());
    }
    let refusal = |reason: &str| Fault::new(format!("-o {} is a folder, {reason}", output.display())).in_usage();
    if job.pace.is_some() || job.stamp {
        return Err(refusal("which appears only once it is complete").help("go without --pace and --stamp"));
    }
    job.inputs.iter().try_for_each(Origin::find)?;
    match &mut job.inputs[..] {
        [Origin::Folder(_)] => Ok(()),
        [input] if let (Origin::Path(path), Some(size)) = (&*input, input.size()) => {
            *input = Origin::Folder(Arc::new(InputFolder::of_file(path, size)));
            Ok(())
        }
        _ => Err(refusal("and needs one folder or one file as the input").help("name a file, as in -o dirty.csv")),
    }
}

impl Inputs {
    pub fn scenario(&self) -> Result<Parsed, Fault> {
        self.scenario_with("rules", Parsed::new)
    }

    /// `parse` reads the text of `-e`, which holds `what`.
    pub fn scenario_with(&self, what: &str, parse: fn(&Path, &str) -> Parsed) -> Result<Parsed, Fault> {
        let file = self.paths.first().filter(|_| self.rules.is_none());
        if let Some(path) = file.filter(|path| Kind::of_path(path).is_some() || path.is_dir()) {
            let fault = Fault::new(format!("{} is data, and the scenario comes first", path.display())).in_usage();
            return Err(fault.help(format!("name the scenario and then the input, or give the {what} with -e")));
        }
        if let Some(path) = self.inputs().iter().find(|path| is_scenario(path)) {
            let fault = Fault::new(format!("{} is a scenario, and stands where an input belongs", path.display()));
            return Err(fault.help("a command takes one scenario, which may `import` the defs of others").in_usage());
        }
        match file {
            Some(path) => Parsed::load(path),
            None => Ok(parse(Path::new("-e"), self.rules.as_deref().unwrap_or_default())),
        }
    }

    /// One source for each scenario, where `.pol` files and folders may follow the first. All get the same inputs.
    pub fn for_each_scenario(&self) -> Result<Vec<Self>, Fault> {
        let Some((first, rest)) = self.paths.split_first().filter(|_| self.rules.is_none()) else {
            return Ok(vec![self.clone()]);
        };
        let has_scenarios =
            |path: &PathBuf| path.is_dir() && scenarios_in(std::slice::from_ref(path)).is_ok_and(|all| !all.is_empty());
        let (more, inputs): (Vec<_>, Vec<_>) =
            rest.iter().cloned().partition(|path| is_scenario(path) || has_scenarios(path));
        let mut scenarios = Vec::new();
        for path in [first.clone()].into_iter().chain(more) {
            scenarios.extend(if path.is_dir() { scenarios_in(&[path])? } else { vec![path] });
        }
        if scenarios.is_empty() {
            return Err(Fault::new("no .pol file was found"));
        }
        let with_inputs = |scenario| Self { paths: [&[scenario], &inputs[..]].concat(), ..self.clone() };
        Ok(scenarios.into_iter().map(with_inputs).collect())
    }

    /// The scenario's file, if it has one, and the inputs.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    pub fn inputs(&self) -> &[PathBuf] {
        &self.paths[usize::from(self.rules.is_none())..]
    }

    /// The faults of a malformed scenario come first.
    pub fn expect_input(&self, scenario: &Parsed) -> Result<(), Fault> {
        if scenario.is_malformed() { Ok(()) } else { expect_input(self.inputs()) }
    }

    pub fn job(&self) -> Job {
        let overrides = self.set.iter().cloned().map(|(name, value)| Override::Typed { name, value }).collect();
        Job { from: self.from, to: self.to, overrides, ..Job::on(origins(self.inputs())) }
    }
}
