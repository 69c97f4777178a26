//! `pol preview`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::console;
use super::inputs::{assignment, origins};
use super::watch::Watch;
use crate::compiler::check::Override;
use crate::compiler::scenario::{Parsed, on_deep_stack};
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::pipeline::{Failure, Job, OnBadRow, lock};
use crate::report::Preview;
use crate::report::serve::{Request, Resource, Shown, serve};

const USUAL_PORT: u16 = 7651;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol preview gaps.pol weather.csv
  pol preview gaps.pol weather.csv --set rate=30% --port 8000")]
pub struct Arguments {
    /// The scenario. The page is redrawn whenever it, one of its imports or an input is saved
    scenario: PathBuf,
    /// Files with the same columns
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Start with another value of a param
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Start with this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// What to do with a row that has the wrong number of fields, or a cell in use that does not fit its type
    #[arg(long, value_name = "WHAT", default_value = "stop")]
    on_bad_row: OnBadRow,
    /// The port on 127.0.0.1; 0 takes any free one [default: 7651, or any free one if that is busy]
    #[arg(long)]
    port: Option<u16>,
}

impl Arguments {
    fn job(&self) -> Result<Job, Fault> {
        if Kind::of_path(&self.scenario).is_some() {
            let fault = Fault::new(format!("{} is data, and the scenario comes first", self.scenario.display()));
            return Err(fault.help("name the scenario and then the input").in_usage());
        }
        let overrides = self.set.iter().cloned().map(|(name, value)| Override::Typed { name, value }).collect();
        let (from, seed, on_bad_row) = (self.from, self.seed, self.on_bad_row);
        let job = Job { from, seed, on_bad_row, overrides, ..Job::on(origins(&self.inputs)) };
        for file in job.inputs.iter().chain([&Origin::Path(self.scenario.clone())]) {
            file.find()?;
            if file.size().is_none() {
                let fault =
                    Fault::new(format!("a preview reads {} again after each edit, and that is no file", file.name()));
                return Err(fault.help("save it to a file first").in_usage());
            }
        }
        Ok(job)
    }
}

struct Site {
    shown: Shown<Result<Parsed, Fault>>,
    job: Job,
    /// Runs take turns, as each has all cores and may need much memory.
    running: Mutex<()>,
}

impl Site {
    fn answer(&self, request: &Request) -> Option<Resource> {
        let is_run = request.path == "/data.json" && self.shown.is_asked_by_own_page(request);
        let _turn = is_run.then(|| lock(&self.running));
        let (scenario, revision) = self.shown.latest();
        // A folder may have other files by now.
        let anew =
            |input: &Origin| if let Origin::Folder(folder) = input { Origin::at(&folder.path) } else { input.clone() };
        let job = Job { inputs: self.job.inputs.iter().map(anew).collect(), ..self.job.clone() };
        let preview = Preview { scenario: &scenario, job: &job, revision: &revision };
        match request.path.as_str() {
            "/" => Some(Resource::html(preview.page())),
            "/revision" => Some(self.shown.next_revision(request)),
            _ => is_run.then(|| on_deep_stack(|| Resource::json(&preview.data(request)))),
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let job = arguments.job()?;
    super::signals::catch(&job.inputs);
    let mut watch = Watch::new(&arguments.scenario, &arguments.inputs);
    let site = Arc::new(Site { shown: Shown::new(watch.load()), job, running: Mutex::new(()) });
    let listen = |port| {
        let site = Arc::clone(&site);
        serve(port, move |request| site.answer(request))
    };
    let address = match arguments.port {
        Some(port) => listen(port).map_err(|fault| fault.help("name another, or take any free one with `--port 0`"))?,
        None => listen(USUAL_PORT).or_else(|_| listen(0))?,
    };
    console::say(&format!("The preview is at {address} until Ctrl-C.\n"));
    while watch.wait_for_change() {
        site.shown.publish(watch.load());
    }
    Ok(())
}
