//! `pol explain`.

use super::Verdict;
use super::console::{self, Console};
use super::source::Source;
use crate::compiler::check::Environment;
use crate::compiler::plan::{Options, Plan};
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::engine::{Executor, Machine};
use crate::error::Fault;
use crate::io::format::Reader;
use crate::jobs::pollute::{self, Failure};
use crate::pipeline::{Stream, WithReader, first_pass, survey, with_reader};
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
    source: Source,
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

pub fn run(&Arguments { ref source, emit }: &Arguments) -> Result<Verdict, Failure> {
    let (scenario, job) = (source.scenario()?, source.job());
    super::claims::spare(source.paths(), Some(&scenario))?;
    if !source.inputs().is_empty() {
        console::print(&with_reader(&scenario, &job, Explain(emit))?)?;
        return Ok(Verdict::Passed);
    }
    let (program, findings) = scenario.check(Environment { overrides: &job.overrides, ..Environment::default() })?;
    if scenario.declarations.schema.is_some() {
        let no_input = || Fault::new("this code holds figures from a first pass").help("name an input").in_usage();
        console::print(&describe(&scenario, &program, &findings, emit, |_, _| Err(no_input()))?)?;
    } else if emit.is_some() {
        let fault = Fault::new("the code depends on the columns' types").in_usage();
        return Err(fault.help("name an input, or declare a schema").into());
    } else {
        console::say_in_colour(&findings.render(console::has_colour()));
        console::print(&explain::rules(&program, &findings.sources))?;
        console::say("the rest depends on the columns' types; name an input, or declare a schema\n");
    }
    Ok(Verdict::Passed)
}

struct Explain(Option<Code>);

impl WithReader for Explain {
    type Output = String;

    fn with<R: Reader>(self, stream: Stream<'_, R>) -> Result<String, Failure> {
        let (program, findings) = pollute::checked(&stream, stream.job.to.unwrap_or(stream.kind))?;
        describe(stream.scenario, &program, &findings, self.0, |plan, tallies| {
            survey(stream.again()?, &Machine::new(plan, Executor::Jit), tallies, &Console::new(false, true))
        })
    }
}

fn describe(
    scenario: &Parsed,
    program: &Program,
    findings: &Findings,
    emit: Option<Code>,
    survey: impl FnMut(Plan, &mut first_pass::Tallies) -> Result<(), Fault>,
) -> Result<String, Failure> {
    console::say_in_colour(&findings.render(console::has_colour()));
    let Some(code) = emit else { return Ok(explain::all(program, &findings.sources)) };
    let options = Options { seed: scenario.declarations.seed, ..Options::default() };
    let plan = first_pass::plan_with_figures(program, &options, &findings.sources, survey)?;
    Ok(match code {
        Code::Ir => plan.listing(),
        Code::Clif => Machine::new(plan, Executor::Interp).clif().map_err(Fault::new)?,
    })
}
