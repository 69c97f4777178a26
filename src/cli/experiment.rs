//! `pol experiment`.

use std::path::PathBuf;

use clap::value_parser;

use super::claims::Claims;
use super::console;
use super::inputs::{assignment, model, origins};
use crate::compiler::check::Override;
use crate::compiler::program::recipe::Model;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::Staged;
use crate::io::format::Kind;
use crate::jobs::experiment::{self, Choices, Design, Input, Results, SHEETS};
use crate::pipeline::{Failure, Job};
use crate::report::experiment_page;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol experiment repairs.pol weather.csv -o results
  pol experiment repairs.pol weather.csv -o trial --use gaps --repeat 2 --trees 20 --windows 10")]
pub struct Arguments {
    /// The rules, the preparations and the experiments
    scenario: PathBuf,
    /// The clean stream; `-` is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Where the tables and the page go
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Run just these experiments [default: all]
    #[arg(long = "use", value_name = "NAME,…", value_delimiter = ',')]
    names: Vec<String>,
    /// Give a param another value; one that is varied then has this level alone
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Use this kind of model, whatever the experiments name
    #[arg(long, value_parser = model())]
    model: Option<Model>,
    /// Treat the input as one table, as `window all` does
    #[arg(long)]
    table: bool,
    /// Start from this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// How many threads to use; the results are the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show neither progress nor the closing table
    #[arg(short, long)]
    quiet: bool,
    /// Use N seeds, whatever `repeat` says
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000), help_heading = SMALLER)]
    repeat: Option<u16>,
    /// Give the model N trees, if it is a forest
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=10_000), help_heading = SMALLER)]
    trees: Option<u16>,
    /// Use only N windows, evenly spread over the input
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = SMALLER)]
    windows: Option<u32>,
}

const SMALLER: &str = "A smaller run";

/// The names of the files, in the order of their contents.
fn files() -> impl Iterator<Item = String> {
    let tables = SHEETS.iter().map(|sheet| format!("{}.csv", sheet.name));
    tables.chain(["knowledge.jsonl", "report.html"].map(str::to_owned))
}

fn contents(input: &Input<'_>, all: &[Results]) -> impl Iterator<Item = Vec<u8>> {
    let tables = SHEETS.iter().map(|sheet| sheet.csv(all, &input.program.columns));
    tables.chain([experiment::knowledge_jsonl(input, all), experiment_page(input, all).into_bytes()])
}

impl Arguments {
    fn job(&self) -> Job {
        let job = Job::on(origins(&self.inputs));
        let overrides = self.set.iter().cloned().map(|(name, value)| Override::Typed { name, value }).collect();
        let threads = self.threads.map_or(job.threads, usize::from);
        Job { from: self.from, overrides, seed: self.seed, threads, ..job }
    }

    /// The files that it reads.
    fn paths(&self) -> Vec<PathBuf> {
        self.inputs.iter().chain([&self.scenario]).cloned().collect()
    }

    fn choices(&self) -> Choices {
        Choices {
            names: self.names.clone(),
            model: self.model,
            is_table: self.table,
            repeat: self.repeat.map(usize::from),
            trees: self.trees.map(usize::from),
            most_windows: self.windows.map(|windows| windows as usize),
            ..Choices::default()
        }
    }

    /// Makes the folder, and refuses to write over a file that is read.
    fn places(&self, scenario: &Parsed, job: &Job) -> Result<Vec<PathBuf>, Fault> {
        let mut claims = Claims::new(&self.paths(), scenario, job);
        let places: Vec<_> = files().map(|name| self.output.join(name)).collect();
        for place in &places {
            claims.claim("-o", place).map_err(|fault| fault.help("write to another folder"))?;
        }
        let folder = self.output.display().to_string();
        std::fs::create_dir_all(&self.output).map_err(|cause| Fault::io("make the folder", &folder, &cause))?;
        Ok(places)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    if Kind::of_path(&arguments.scenario).is_some() {
        let fault = Fault::new(format!("{} is data, and the scenario comes first", arguments.scenario.display()));
        return Err(fault.in_usage().into());
    }
    let (scenario, job) = (Parsed::load(&arguments.scenario)?, arguments.job());
    super::claims::protect_from_stdout(&arguments.paths(), Some(&scenario))?;
    let input = Input::load(&scenario, &job)?;
    console::say_in_colour(&input.findings.render(console::has_colour()));
    input.warnings().iter().for_each(|warning| console::warn(warning));
    let designs = Design::all(&input, &arguments.choices())?;

    // A folder that cannot be written should not come to light after hours.
    let (places, mut staged) = (arguments.places(&scenario, &job)?, Staged::default());
    super::signals::catch(&input.job.inputs);
    let outlets = places.iter().map(|place| staged.create(place)).collect::<Result<Vec<_>, _>>()?;
    let results = console::with_progress(!arguments.quiet, |progress| experiment::run(&input, &designs, progress))?;
    for (mut outlet, content) in outlets.into_iter().zip(contents(&input, &results)) {
        outlet.put(&content)?;
        outlet.finish()?;
    }
    staged.commit()?;

    results.iter().flat_map(Results::warnings).for_each(|warning| console::warn(&warning));
    if !arguments.quiet {
        let tables: Vec<_> =
            results.iter().map(|one| experiment::terminal_table(one, &input.program.columns)).collect();
        console::print(&tables.join("\n"))?;
    }
    Ok(())
}
