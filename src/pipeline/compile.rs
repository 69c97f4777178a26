//! From a scenario and the columns of its input to code that runs.

use super::first_pass::Accumulators;
use super::{Failure, Halt, Observer, Ordered, Pollute, PolluteWork, SharedSink, Sink, Turn};
use crate::compiler::check::Environment;
use crate::compiler::plan::{Figures, Options, Plan};
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::text::{choice_help, quote};
use crate::engine::{Executor, Machine};
use crate::error::Fault;
use crate::io::format::Chunk;

pub struct Request<'a> {
    pub scenario: &'a Parsed,
    pub environment: Environment<'a>,
    pub options: Options,
    pub executor: Executor,
}

pub struct Compiled {
    pub program: Program,
    /// The compiler's warnings.
    pub findings: Findings,
    pub options: Options,
    pub machine: Machine,
}

/// Runs a machine over the whole input into a sink. The checker allows no first pass on an input that is not
/// `rereadable`.
pub type FirstPass<'a> = &'a dyn Fn(&Machine, FigureSink<'_>) -> Result<(), Fault>;

pub fn compile(request: Request<'_>, observer: &dyn Observer, first_pass: FirstPass<'_>) -> Result<Compiled, Failure> {
    let Request { scenario, environment, options, executor } = request;
    let (program, findings) = scenario.check(environment)?;
    check_only(&program, &options)?;
    check_pace(&program, &options)?;
    observer.warnings(&findings);
    let mut figures = Figures::new();
    loop {
        let plan = Plan { has_figures: !figures.is_empty(), ..planner::rules(&program, &options, &figures) };
        let machine = Machine::new(plan, executor);
        if machine.plan.probes.is_empty() {
            return Ok(Compiled { program, findings, options, machine });
        }
        let accumulators = Ordered::new(Accumulators::new(&machine.plan.probes));
        first_pass(&machine, FigureSink { plan: &machine.plan, accumulators: &accumulators })?;
        let diagnostics = accumulators.into_inner().finish(&mut figures)?;
        if !diagnostics.is_empty() {
            return Err(Findings { diagnostics, sources: findings.sources }.into());
        }
    }
}

fn check_only(program: &Program, options: &Options) -> Result<(), Fault> {
    let in_streams = program.streams.iter().flat_map(|stream| &stream.body);
    let statements = program
        .before_split
        .iter()
        .chain(in_streams)
        .chain(&program.after_split)
        .map(|statement| statement.name.as_str());
    let names: Vec<&str> = statements
        .chain(program.streams.iter().map(|stream| stream.name.as_str()))
        .filter(|name| !name.contains('$'))
        .collect();
    let Some(unknown) = options.only.iter().flatten().find(|name| !names.contains(&name.as_str())) else {
        return Ok(());
    };
    let fault =
        Fault::new(format!("--only names {}, which is no top-level statement or stream", quote(unknown))).in_usage();
    Err(fault.help(choice_help(unknown, &names)))
}

fn check_pace(program: &Program, options: &Options) -> Result<(), Fault> {
    if options.paced && program.time.is_none() {
        let fault = Fault::new("--pace replays by event time, and this input has none that is known");
        return Err(fault.help("declare it in the scenario, as in `time timestamp`"));
    }
    if options.paced && program.is_newest_first {
        let fault = Fault::new("--pace needs the oldest row first, and this input has the newest first");
        return Err(fault.help("sort it first, as `pol run -e 'order by time'` does"));
    }
    Ok(())
}

/// Takes what the probes of a first pass report.
#[derive(Clone, Copy)]
pub struct FigureSink<'a> {
    plan: &'a Plan,
    accumulators: &'a Ordered<Accumulators>,
}

impl Sink<Pollute<'_, ()>> for FigureSink<'_> {
    fn write(&mut self, turn: Turn, _: &mut Box<dyn Chunk>, work: &mut PolluteWork<()>) -> Result<(), Halt> {
        let mut accumulators = self.accumulators.wait(turn.ticket)?;
        accumulators.add(self.plan, &work.batch)?;
        self.accumulators.pass(accumulators);
        Ok(())
    }
}

impl SharedSink<Pollute<'_, ()>> for FigureSink<'_> {
    type Totals = ();
    type Saved = ();

    fn fork(&self) -> Self {
        *self
    }

    fn cancel(&self) {
        self.accumulators.cancel();
    }

    fn close(self) -> Result<(), Fault> {
        Ok(())
    }
}
