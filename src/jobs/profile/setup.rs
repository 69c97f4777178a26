//! From a scenario's declarations and the user's rules to a plan that reads every column.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Options;
use super::options::Cut;
use crate::compiler::check::{Declarations, Environment, column_of_flag};
use crate::compiler::planner;
use crate::compiler::program::Program;
use crate::compiler::scenario::Parsed;
use crate::compiler::syntax::column_source;
use crate::data::table::{Column, Type};
use crate::data::text::quote;
use crate::data::time::Zone;
use crate::engine::Machine;
use crate::error::Fault;
use crate::pipeline::{Failure, Job, Observer};

pub struct Setup {
    /// Its inputs start with the values of all columns, in their order. A rule's verdicts are the events of its action.
    pub machine: Machine,
    pub zone: Zone,
    pub has_time: bool,
    pub is_newest_first: bool,
    pub cut: Option<Cut>,
    pub rules: Vec<String>,
    pub arrival: Option<usize>,
    /// Windows close one after another, so threads share the columns of each.
    pub pool: Option<ThreadPool>,
}

/// The declarations of a scenario, with the user's rules in place of its statements.
pub fn with_rules(scenario: &Parsed, options: &Options) -> Parsed {
    let modules = scenario.modules.with_conditions("--rule", &options.rules);
    let mut scenario = Parsed { declarations: Declarations::of(modules.main()), modules }.with_late_keys();
    let by_time = options.cut().is_ok_and(|cut| cut.is_some_and(|cut| cut.by_time));
    scenario.declarations.reach.first_items = true;
    scenario.declarations.reach.event_time = by_time || options.late.is_some() || options.arrival.is_some();
    scenario
}

impl Setup {
    pub fn new(
        scenario: &Parsed,
        job: &Job,
        options: &Options,
        columns: &[Column],
        observer: &dyn Observer,
    ) -> Result<(Self, Program), Failure> {
        // A few words among numbers are the very dirt that is to be counted, and no reason to read all of them as text.
        let columns: Vec<_> = columns.iter().map(Column::despite_strays).collect();
        let environment = Environment { columns: Some(&columns), overrides: &job.overrides, ..Environment::default() };
        let (mut program, findings) = scenario.check(environment)?;
        observer.warnings(&findings);
        for column in &mut program.columns {
            if let Some(doubt) = column.doubt.take() {
                let ways = doubt.declarations.join("  or  ");
                let help = if ways.is_empty() { ways } else { format!("\n help: declare the reading: {ways}") };
                observer.notice(&format!("{}, so it is profiled as text{help}", doubt.problem));
                *column = column.retyped(Type::Text);
            }
        }

        let (cut, has_time) = (options.cut()?, program.time.is_some());
        let by_time = cut.is_some_and(|cut| cut.by_time).then_some("--window with a duration");
        let timed = by_time.or(options.late.map(|_| "--late")).or(options.arrival.as_ref().map(|_| "--arrival"));
        let arrival = options.arrival.as_deref().map(|name| arrival(name, &program.columns)).transpose()?;
        if let Some(flag) = timed.filter(|_| !has_time && !columns.is_empty()) {
            let fault = Fault::new(format!("{flag} needs an event time, and this input has none that is known"));
            return Err(fault.help("declare it, as in -e 'time timestamp'").into());
        }
        let plan = planner::conditions(&program);
        if !plan.probes.is_empty() {
            let fault = Fault::new("a --rule needs a figure about the whole input, and a profile reads it only once");
            return Err(fault.help("use `mean` and `std` of the tuples so far").into());
        }
        let machine = Machine::new(plan, job.executor);
        let is_newest_first = program.is_newest_first;
        let (zone, rules) = (program.zone.clone(), options.rules.clone());
        let pool = cut
            .filter(|_| job.threads > 1)
            .and_then(|_| ThreadPoolBuilder::new().num_threads(job.threads).build().ok());
        Ok((Self { machine, zone, has_time, is_newest_first, cut, rules, arrival, pool }, program))
    }

    pub fn columns(&self) -> &[Column] {
        &self.machine.plan.columns
    }
}

fn arrival(name: &str, columns: &[Column]) -> Result<usize, Fault> {
    let at = column_of_flag("--arrival", name, columns)?;
    if columns[at].ty == Type::Time {
        return Ok(at);
    }
    Err(Fault::new(format!("--arrival needs times, and {} is {}", quote(name), columns[at].ty))
        .help(format!("declare its format, as in `schema {{ {}: time(\"unix\") }}`", column_source(name))))
}
