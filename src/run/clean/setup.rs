//! Checks a scenario's preparations against an input, and picks one.

use super::Journal;
use crate::check::recipe::{Preparation, Repair, StepKind, Window};
use crate::check::{Environment, Program, listing, nearest};
use crate::engine::Executor;
use crate::fault::{Fault, quote};
use crate::prepare::{Loader, Routine};
use crate::run::{Failure, Job, Observer, OnBadRow};
use crate::scenario::Parsed;
use crate::table::{Column, Type};

pub struct Setup {
    pub program: Program,
    pub preparation: Preparation,
    pub seed: u64,
    pub executor: Executor,
    /// As the reader has them.
    columns: Vec<Column>,
    skips_bad_rows: bool,
}

impl Setup {
    pub fn new(
        scenario: &Parsed,
        job: &Job,
        choice: Option<&str>,
        columns: &[Column],
        observer: &dyn Observer,
    ) -> Result<Self, Failure> {
        let block = choice.and_then(|choice| choice.split('/').next());
        let environment =
            Environment { columns: Some(columns), overrides: &job.overrides, prepares: true, ..Environment::default() };
        let (mut program, findings) = scenario.check_preparations(block, environment)?;
        let preparation = choose(std::mem::take(&mut program.preparations), choice)?;
        if !findings.diagnostics.is_empty() {
            observer.warnings(&findings);
        }
        // A stamp that cannot be read is worth a warning just where the steps go by it.
        let has = |is_wanted: fn(&StepKind) -> bool| preparation.steps.iter().any(|step| is_wanted(&step.kind));
        program.needs_time = has(goes_by_time);
        program.time.take_if(|_| !has(goes_by_time) && !has(|step| matches!(step, StepKind::Require(_))));
        // Only a bare `dedupe` gets here with a column that reads in several ways. It goes by the spelling.
        program.columns.iter_mut().filter(|column| column.doubt.is_some()).for_each(|column| column.ty = Type::Text);
        Ok(Self {
            program,
            preparation,
            seed: job.seed.unwrap_or(scenario.declarations.seed),
            executor: job.executor,
            columns: columns.to_vec(),
            skips_bad_rows: job.on_bad_row == OnBadRow::Skip,
        })
    }

    pub fn routine(&self) -> Routine<'_> {
        Routine::new(&self.program, &self.preparation, Window::DEFAULT, self.seed, self.executor)
    }

    /// The ways into the routine and out of it.
    pub fn ends(&self, routine: &Routine<'_>) -> (Loader, Journal) {
        let loader = Loader::new(&self.program, routine.columns(), self.executor);
        let journal = Journal::new(&self.preparation, &loader.machine.plan, &self.columns, self.skips_bad_rows);
        (loader, journal)
    }
}

fn goes_by_time(step: &StepKind) -> bool {
    matches!(
        step,
        StepKind::Reorder { .. }
            | StepKind::Fill { repair: Repair::Interpolate, .. }
            | StepKind::Detect { repair: Some(Repair::Interpolate), .. }
    )
}

fn choose(mut preparations: Vec<Preparation>, choice: Option<&str>) -> Result<Preparation, Fault> {
    let is_only = preparations.len() == 1;
    let is_meant =
        |one: &Preparation| choice.map_or(is_only, |name| name == one.name || (is_only && name == one.block));
    if let Some(at) = preparations.iter().position(is_meant) {
        return Ok(preparations.swap_remove(at));
    }
    let names = || preparations.iter().map(|one| one.name.as_str());
    let Some(first) = names().next() else {
        let fault = Fault::new("the scenario has no `prepare` block");
        return Err(fault.help("add one, as in `prepare gaps { fill locf }`, or give the steps with -e"));
    };
    let choices = listing(names().map(quote), "and");
    let fault = match choice.filter(|&name| preparations.iter().all(|one| one.block != name)) {
        None => Fault::new(format!("there are {} preparations to choose from: {choices}", preparations.len()))
            .help(format!("pick one, as in --use {first}")),
        Some(name) => {
            Fault::new(format!("there is no preparation {}", quote(name))).help(match nearest(name, names()) {
                Some(meant) => format!("did you mean {}?", quote(meant)),
                None => format!("choose among {choices}"),
            })
        }
    };
    Err(fault.in_usage())
}
