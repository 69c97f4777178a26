//! `pol learn`.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::claims::{self, Claims};
use super::console::{self, Console};
use super::inputs;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::bytes::{InputHandle, WaitingReader};
use crate::io::connector::{Origin, Staged};
use crate::io::format::Kind;
use crate::jobs::learn::{self, Request};
use crate::pipeline::{Failure, Job};
use crate::report::learned_page;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol learn dirty.csv > learned.pol
  pol learn raw.csv --clean corrected.csv --report learned.html > learned.pol
  pol learn events.csv --arrival received -e 'time sent; key device'")]
pub struct Arguments {
    /// The data with the faults: one or more inputs with the same columns. `-` is standard input
    #[arg(value_name = "DIRTY", required = true)]
    inputs: Vec<PathBuf>,
    /// A corrected copy, matched by `id`, by key and time, or by position. Repeat it for a copy in several files
    #[arg(long, value_name = "FILE")]
    clean: Vec<PathBuf>,
    /// The column that tells when each row arrived
    #[arg(long, value_name = "COLUMN")]
    arrival: Option<String>,
    /// A scenario that lends its `input`, `schema`, `zone`, `time`, `key` and `id` [default: guessed]
    #[arg(short, long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Those declarations, in place of a file
    #[arg(short = 'e', value_name = "DECLARATIONS", conflicts_with = "scenario")]
    declared: Option<String>,
    /// The inputs' format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// Write an HTML page with the real figures beside the generated ones
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Arguments {
    /// The inputs are read several times, so a pipe is copied to a folder that lasts as long as `copies`.
    fn job(&self, paths: &[PathBuf], copies: &mut Vec<TempDir>) -> Result<Job, Fault> {
        let mut origins = inputs::origins(paths);
        origins.iter().try_for_each(Origin::find)?;
        for origin in origins.iter_mut().filter(|origin| origin.size().is_none()) {
            let (name, input) = (origin.name(), origin.open(&InputHandle::default())?);
            let copy = || {
                let folder = tempfile::tempdir()?;
                let path = folder.path().join(Path::new(&name).file_name().unwrap_or("input".as_ref()));
                std::io::copy(&mut WaitingReader::new(input.bytes), &mut std::fs::File::create(&path)?)?;
                Ok((folder, path))
            };
            let (folder, path) = copy().map_err(|cause| Fault::io("make a temporary copy of", &name, &cause))?;
            copies.push(folder);
            *origin = Origin::Path(path);
        }
        Ok(Job { from: self.from, ..Job::on(origins) })
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let declared = arguments.declared.as_deref().map(|text| Parsed::new(Path::new("-e"), text));
    let scenario = arguments.scenario.as_deref().map(Parsed::load).transpose()?.or(declared);
    let read: Vec<PathBuf> =
        arguments.inputs.iter().chain(&arguments.clean).chain(&arguments.scenario).cloned().collect();
    claims::protect_from_stdout(&read, scenario.as_ref())?;
    if let Some(path) = &arguments.report {
        let none = Parsed::new(Path::new(""), "");
        let mut claims = Claims::new(&read, scenario.as_ref().unwrap_or(&none), &Job::on(inputs::origins(&read)));
        claims.claim("the scenario", Path::new("-"))?;
        claims.claim("--report", path)?;
    }
    let mut copies = Vec::new();
    let dirty = arguments.job(&arguments.inputs, &mut copies)?;
    let clean = (!arguments.clean.is_empty()).then(|| arguments.job(&arguments.clean, &mut copies)).transpose()?;
    let request = Request {
        scenario: scenario.as_ref(),
        clean: clean.as_ref(),
        arrival: arguments.arrival.as_deref(),
        wants_comparisons: arguments.report.is_some(),
    };
    let learned = learn::run(&dirty, &request, &Console::new(false, true))?;
    if let Some(path) = &arguments.report {
        let mut staged = Staged::default();
        let mut outlet = staged.create(path)?;
        outlet.put(learned_page(&learned).as_bytes())?;
        outlet.finish()?;
        staged.commit()?;
    }
    console::print(&learned.scenario)?;
    Ok(())
}
