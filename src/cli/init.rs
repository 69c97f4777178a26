//! `pol init`.

use std::path::{Path, PathBuf};

use super::console::{self, Console};
use super::inputs;
use super::kafka::Connecting;
use super::link::Link;
use crate::compiler::scenario::Parsed;
use crate::io::format::Kind;
use crate::jobs::init;
use crate::pipeline::{Failure, Job};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pol init weather.csv > faults.pol
  pol init -e 'input { header 3 }' export.txt")]
pub struct Arguments {
    /// One or more inputs with the same columns. `-` is standard input
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// An `input { }` block, for what cannot be detected
    #[arg(short = 'e', value_name = "INPUT_BLOCK")]
    declared: Option<String>,
    /// The input's format [default: by extension, else by content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<Kind>,
    #[command(flatten, next_help_heading = "Kafka (of kafka://HOST:PORT/TOPIC, the first 1,000 messages are read)")]
    kafka: Connecting,
}

pub fn run(arguments: &Arguments) -> Result<(), Failure> {
    super::claims::protect_from_stdout(&arguments.inputs, None)?;
    let given = Parsed::new(Path::new("-e"), arguments.declared.as_deref().unwrap_or_default());
    let given = init::with_all_keys(&given);
    let job = Job { from: arguments.from, ..Job::on(inputs::origins(&arguments.inputs)) };
    let scenario = init::scenario(Link::sampled((&given, &job), &arguments.kafka)?, &Console::new(false, true))?;
    console::print(&scenario)?;
    Ok(())
}
