//! `pol search`: an input and a program come in. The smallest pollution found that breaks the program goes out.

mod goal;
mod judge;
mod of_catalogue;
mod of_scenario;
mod page;
mod plan;
mod replay;
mod sentence;
mod shrink;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use goal::{Goal, difference};

use self::judge::{Hit, Judge};
use self::of_catalogue::Catalogue;
use self::of_scenario::Seeds;
use super::faults::{
    Faults, Outcome, Polluted, Polluter, Program, Runner, Scenario, Settings, Table, Watcher, made_ahead,
};
use super::pollute;
use crate::compiler::scenario::Parsed;
use crate::data::text::counted;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::pipeline::{Failure, Job};

/// Enough for the calls on the clean input, and one copy twice.
pub const LEAST_RUNS: usize = 6;
/// After a finding of more changes than this, so many further trials look for a smaller one, up to so many times.
const SMALL: u64 = 2;
const FURTHER: (usize, usize) = (20, 2);

pub struct Request<'a> {
    pub input: &'a Origin,
    pub faults: Faults<'a>,
    pub goal: Goal,
    /// How often the program may be called.
    pub runs: usize,
    pub settings: Settings,
}

pub struct Finding {
    /// As in "fails when `pressure` is 0 in row 17".
    pub sentence: String,
    /// It gives `bytes`.
    pub scenario: String,
    /// The scenario's statements alone.
    pub rules: String,
    pub bytes: Vec<u8>,
    pub changes: u64,
    pub outcome: Arc<Outcome>,
    /// Whether shrinking came to its end within the allowed calls.
    pub is_shrunk: bool,
}

pub struct Report {
    pub finding: Option<Finding>,
    pub clean: Outcome,
    pub calls: usize,
    /// How many different polluted copies were tried.
    pub copies: usize,
    pub warnings: Vec<String>,
}

/// Numbered trials, each of which is a polluted copy.
trait Space: Sync {
    /// Those worth making where so many calls are allowed. Many may give the same copy.
    fn trials(&self, runs: usize) -> Range<usize>;

    /// Nothing if the input cannot hold it.
    fn copy(&self, trial: usize) -> Option<Polluted>;

    fn shrink(&self, judge: &mut Judge<'_>, trial: usize, hit: Hit) -> Result<Hit, Failure>;
}

pub fn run(request: &Request<'_>, program: &dyn Program, watcher: &dyn Watcher) -> Result<Report, Failure> {
    let Request { input, settings, .. } = *request;
    match request.faults {
        Faults::Catalogue { declared, filter } => {
            let table = Table::read(input, declared, false)?;
            filter.check(std::slice::from_ref(&table))?;
            let faults: Vec<_> = table.faults().into_iter().filter(|fault| filter.takes(fault, &table)).collect();
            if faults.is_empty() {
                return Err(Fault::new(format!("none of the chosen faults suits {}", table.name)).in_usage().into());
            }
            let space = Catalogue::new(&table, &faults, settings.seed.unwrap_or(0), request.goal.is_score());
            explore(&space, &table.polluter, request, program, watcher)
        }
        Faults::Own(parsed) => {
            let scenario = Scenario::new(parsed)?;
            let findings = pollute::check(parsed, &Job::on(vec![input.clone()]))?;
            findings.each_rendered().iter().for_each(|warning| watcher.diagnostic(warning));
            let polluter = &Polluter::new(input, &scenario.declarations())?;
            let space = Seeds { scenario, polluter, first: settings.seed.unwrap_or(parsed.declarations.seed) };
            polluter.copy(space.source(0, "true"))?;
            explore(&space, polluter, request, program, watcher)
        }
    }
}

fn explore(
    space: &dyn Space,
    polluter: &Polluter,
    request: &Request<'_>,
    program: &dyn Program,
    watcher: &dyn Watcher,
) -> Result<Report, Failure> {
    let runner = Runner::start(program, request.settings, watcher)?;
    let mut judge = Judge::new(runner, request.goal, request.runs, polluter.clean)?;
    let (mut trials, mut best) = (space.trials(request.runs), None::<(Hit, bool)>);
    for _ in 0..=FURTHER.1 {
        judge.is_shrinking = false;
        let copies = made_ahead(judge.runner.jobs, trials, |at| space.copy(at));
        let Some((trial, hit)) = judge.first(copies)? else { break };
        judge.is_shrinking = true;
        let hit = space.shrink(&mut judge, trial, hit)?;
        if best.as_ref().is_none_or(|(best, _)| hit.copy.changes < best.copy.changes) {
            best = Some((hit, !judge.is_spent));
        }
        if judge.is_spent || best.as_ref().is_some_and(|(best, _)| best.copy.changes <= SMALL) {
            break;
        }
        trials = trial + 1..trial + 1 + FURTHER.0;
    }
    if judge.copies() == 0 {
        let fault = Fault::new(format!("the faults change nothing in {}", request.input.name()));
        return Err(fault.help("check their conditions and their rates").into());
    }
    let (noun, mut warnings) = (program.noun(), Vec::new());
    if judge.unscored > 0 {
        let runs = counted(judge.unscored, "run");
        warnings.push(format!("{noun} failed or gave no number in {runs}; the goal `fail` looks for a failure"));
    }
    if judge.unrepeated > 0 {
        let runs = counted(judge.unrepeated, "run");
        warnings.push(format!("{runs} met the goal once and not again on the same copy, which is no finding"));
    }
    let finding = |(hit, is_shrunk)| describe(hit, is_shrunk, polluter, request.goal, &judge.runner);
    let (finding, calls, copies) = (best.map(finding).transpose()?, judge.runner.calls(), judge.copies());
    Ok(Report { finding, clean: judge.runner.clean, calls, copies, warnings })
}

fn describe(
    hit: Hit,
    is_shrunk: bool,
    polluter: &Polluter,
    goal: Goal,
    runner: &Runner<'_>,
) -> Result<Finding, Failure> {
    let Hit { copy, outcome } = hit;
    let has_id = Scenario(&Parsed::new(Path::new(""), &copy.scenario)).has_id();
    let changes = sentence::changes(&polluter.log(&copy.scenario)?, polluter.rows, if has_id { "id" } else { "row" });
    let sentence = format!("{} when {changes}", goal.verb(&outcome, &runner.clean));
    let page::Page { scenario, rules } = page::of(&copy, polluter, &format!("The program {sentence}"));
    Ok(Finding { sentence, scenario, rules, bytes: copy.bytes, changes: copy.changes, outcome, is_shrunk })
}
