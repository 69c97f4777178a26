//! `pol explain`.

use super::console::{self, Console};
use super::inputs::Inputs;
use crate::compiler::check::Environment;
use crate::compiler::plan::Options;
use crate::engine::Executor;
use crate::error::Fault;
use crate::pipeline::{Failure, Observer, Request, Source, compile};
use crate::tools::explain;

#[derive(clap::Args)]
#[command(after_help = "\
Only the start of the input is read, unless --emit needs a first pass. Without an input, the schema gives the columns.

Examples:
  pol explain gaps.pol weather.csv
  pol explain -e 'freeze on temp when chance(1%) for 6h' weather.csv
  pol explain gaps.pol weather.csv --emit ir")]
pub struct Arguments {
    #[command(flatten)]
    source: Inputs,
    /// Show the code for each row instead. It is for reading, and may change in any release
    #[arg(long, value_name = "CODE")]
    emit: Option<Code>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Code {
    /// The steps that both engines run
    Ir,
    /// What cranelift is given to compile
    Clif,
}

pub fn run(&Arguments { ref source, emit }: &Arguments) -> Result<(), Failure> {
    let (scenario, job) = (source.scenario()?, source.job());
    super::claims::protect_from_stdout(source.paths(), Some(&scenario))?;
    let input = (!source.inputs().is_empty()).then(|| Source::open(&scenario, &job)).transpose()?;
    let bare = Environment { overrides: &job.overrides, ..Environment::default() };
    let environment = input.as_ref().map_or(bare, |input| input.environment(job.to.unwrap_or(input.kind)));
    let knows_types = input.is_some() || scenario.declarations.schema.is_some();
    let console = Console::new(true, true);
    if let Some(code) = emit.filter(|_| knows_types) {
        let options = Options { seed: scenario.declarations.seed, ..Options::default() };
        let request = Request { scenario: &scenario, environment, options, executor: Executor::Jit };
        let no_input = || Fault::new("this code holds figures from a first pass").help("name an input").in_usage();
        let compiled = compile(request, &console, &|machine, sink| {
            input.as_ref().ok_or_else(no_input)?.first_pass(machine, sink, &console)
        })?;
        drop(console);
        console::print(&match code {
            Code::Ir => compiled.machine.plan.listing(),
            Code::Clif => compiled.machine.clif().map_err(Fault::new)?,
        })?;
        return Ok(());
    }
    let (program, findings) = scenario.check(environment)?;
    if emit.is_some() {
        let fault = Fault::new("the code depends on the columns' types").in_usage();
        return Err(fault.help("name an input, or declare a schema").into());
    }
    console.warnings(&findings);
    console::print(&if knows_types { explain::all } else { explain::rules }(&program, &findings.sources))?;
    if !knows_types {
        console::say("the rest depends on the columns' types; name an input, or declare a schema\n");
    }
    Ok(())
}
