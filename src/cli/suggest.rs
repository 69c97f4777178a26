//! `pol suggest`.

use std::path::{Path, PathBuf};

use super::console::{self, Console};
use super::{Format, inputs};
use crate::compiler::program::recipe::{Goal, Model};
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::Kind;
use crate::jobs::knowledge::{self, Record};
use crate::jobs::suggest::{self, Request};
use crate::pipeline::{Failure, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol suggest dirty.csv --target temp > repair.pol
  pol suggest dirty.csv --target temp --model knn --verify
  pol suggest dirty.csv --target rain -e 'key sensor' --knowledge results/knowledge.jsonl")]
pub struct Arguments {
    /// One or more inputs with the same columns. `-` is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// The column that your model learns
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The kind of model
    #[arg(long, default_value = "forest", value_parser = inputs::model())]
    model: Model,
    /// Whether the target is a number or a label [default: a label, if it is no number or has up to 10 whole values]
    #[arg(long)]
    task: Option<Goal>,
    /// Try the leading candidates on the input, and rank them by that
    #[arg(long)]
    verify: bool,
    /// Records from `pol experiment`, beside those that come with pol
    #[arg(long, value_name = "FILE")]
    knowledge: Vec<PathBuf>,
    /// A scenario that lends its `input`, `schema`, `zone`, `time`, `key` and `id` [default: guessed]
    #[arg(short, long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Those declarations, in place of a file
    #[arg(short = 'e', value_name = "DECLARATIONS", conflicts_with = "scenario")]
    declared: Option<String>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    /// What to print: a scenario with the evidence in its comments, or one JSON object
    #[arg(long, default_value = "text")]
    format: Format,
    /// The seed of --verify [default: the scenario's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many threads to use; the result is the same [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Arguments {
    fn job(&self) -> Result<Job, Fault> {
        let inputs = inputs::origins(&self.inputs);
        inputs.iter().try_for_each(Origin::find)?;
        let rereadable = |input: Origin| if input.size().is_some() { Ok(input) } else { input.in_memory() };
        let job = Job::on(inputs.into_iter().map(rereadable).collect::<Result<_, _>>()?);
        Ok(Job { from: self.from, seed: self.seed, threads: self.threads.map_or(job.threads, usize::from), ..job })
    }

    fn records(&self) -> Result<Vec<Record>, Fault> {
        let mut records = Vec::new();
        for path in &self.knowledge {
            let name = path.display().to_string();
            let text = std::fs::read_to_string(path).map_err(|cause| Fault::io("read", &name, &cause))?;
            records.extend(knowledge::read(&name, &text)?);
        }
        records.extend(knowledge::shipped());
        Ok(records)
    }
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    let declared = arguments.declared.as_deref().map(|text| Parsed::new(Path::new("-e"), text));
    let scenario = arguments.scenario.as_deref().map(Parsed::load).transpose()?.or(declared);
    let read = arguments.inputs.iter().chain(&arguments.scenario).chain(&arguments.knowledge);
    super::claims::protect_from_stdout(read, scenario.as_ref())?;
    let request = Request {
        scenario: scenario.as_ref(),
        target: &arguments.target,
        goal: arguments.task,
        model: arguments.model,
        verifies: arguments.verify,
        records: &arguments.records()?,
    };
    let (job, console) = (arguments.job()?, Console::new(true, !arguments.verify));
    let suggestion =
        console::with_progress(arguments.verify, |progress| suggest::run(&job, &request, &console, progress))?;
    drop(console);
    console::print(&match arguments.format {
        Format::Text => suggestion.page(),
        Format::Json => suggestion.json(),
    })?;
    Ok(())
}
