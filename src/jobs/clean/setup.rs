//! Checks a scenario's preparations against an input, and picks one.

use std::collections::BTreeSet;

use crate::compiler::check::Environment;
use crate::compiler::program::recipe::{Preparation, Repair, StepKind};
use crate::compiler::program::{Expr, ExprKind, Program};
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::table::{Column, Type};
use crate::data::text::{choice_help, listing, quote};
use crate::engine::Executor;
use crate::error::Fault;
use crate::pipeline::{Failure, Job, OnBadRow};

pub struct Setup {
    pub program: Program,
    pub preparation: Preparation,
    pub seed: u64,
    pub executor: Executor,
    /// As the reader has them.
    pub columns: Vec<Column>,
    pub on_bad_row: OnBadRow,
    /// The event time, if the program lacks it because no step goes by it.
    pub unused_time: Option<Expr>,
}

impl Setup {
    /// With the compiler's warnings.
    pub fn new(
        scenario: &Parsed,
        job: &Job,
        choice: Option<&str>,
        columns: &[Column],
    ) -> Result<(Self, Findings), Failure> {
        let block = choice.and_then(|choice| choice.split('/').next());
        if !scenario.is_malformed() {
            // Before any block is checked, as those that are not meant may not fit this input.
            let blocks: Vec<_> =
                scenario.modules.prepare_blocks().map(|(block, _)| block.name.value.as_str()).collect();
            if block.map_or(blocks.len() > 1, |name| !blocks.contains(&name)) {
                return Err(refusal(&blocks, block).into());
            }
        }
        let environment =
            Environment { columns: Some(columns), overrides: &job.overrides, prepares: true, ..Environment::default() };
        let (mut program, findings) = scenario.check_preparations(block, environment)?;
        let preparation = choose(std::mem::take(&mut program.preparations), choice)?;
        // A stamp that cannot be read is worth a warning just where the steps go by it.
        let has = |is_wanted: fn(&StepKind) -> bool| preparation.steps.iter().any(|step| is_wanted(&step.kind));
        program.needs_time = has(goes_by_time) || preparation.time_window.is_some();
        let unused_time =
            program.time.take_if(|_| !program.needs_time && !has(|step| matches!(step, StepKind::Require(_))));
        let is_doubtful =
            |time: &Expr| matches!(time.kind, ExprKind::Column(at) if program.columns[at].doubt.is_some());
        let unused_time = unused_time.filter(|time| !is_doubtful(time));
        // Only a bare `dedupe` gets here with a column that reads in several ways. It goes by the spelling.
        program.columns.iter_mut().filter(|column| column.doubt.is_some()).for_each(|column| column.ty = Type::Text);
        for column in mended_from_donors(&preparation) {
            program.columns[column].hold_all_unsigned();
        }
        let widened = |(own, checked): (&Column, &Column)| {
            let mut column = own.clone();
            column.constraint.clone_from(&checked.constraint);
            column
        };
        let columns = columns.iter().zip(&program.columns).map(widened).collect();
        let setup = Self {
            program,
            preparation,
            seed: job.seed.unwrap_or(scenario.declarations.seed),
            executor: job.executor,
            columns,
            on_bad_row: job.on_bad_row,
            unused_time,
        };
        Ok((setup, findings))
    }
}

/// The columns that take values from their own cells, and whose type no constant or condition depends on.
fn mended_from_donors(preparation: &Preparation) -> BTreeSet<usize> {
    let (mut mended, mut typed) = (BTreeSet::new(), BTreeSet::new());
    for step in &preparation.steps {
        match &step.kind {
            StepKind::Fill { repair, columns } | StepKind::Detect { repair: Some(repair), columns, .. } => {
                let set = if matches!(repair, Repair::Set(_)) { &mut typed } else { &mut mended };
                set.extend(columns.iter().copied());
            }
            StepKind::Require(condition) => condition.walk(&mut |part| {
                if let ExprKind::Column(column) = part {
                    typed.insert(*column);
                }
            }),
            _ => {}
        }
    }
    &mended - &typed
}

fn goes_by_time(step: &StepKind) -> bool {
    matches!(
        step,
        StepKind::Reorder { .. }
            | StepKind::Upsample(_)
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
    let names: Vec<_> = preparations.iter().map(|one| one.name.as_str()).collect();
    Err(refusal(&names, choice.filter(|&name| preparations.iter().all(|one| one.block != name))))
}

/// For a choice that is missing, or is none of `names`.
fn refusal(names: &[&str], choice: Option<&str>) -> Fault {
    let Some(first) = names.first() else {
        let fault = Fault::new("the scenario has no `prepare` block");
        return fault.help("add one, as in `prepare gaps { fill locf }`, or give the steps with -e").in_usage();
    };
    let choices = listing(names.iter().copied().map(quote), "and");
    let fault = match choice {
        None => Fault::new(format!("there are {} preparations to choose from: {choices}", names.len()))
            .help(format!("pick one by its name, as in --use {first}")),
        Some(name) => Fault::new(format!("there is no preparation {}", quote(name))).help(choice_help(name, names)),
    };
    fault.in_usage()
}
