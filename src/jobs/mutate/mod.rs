//! `pol mutate`: some inputs and their checks come in. Which faults the checks catch, and which they miss, goes out.

mod mutants;
mod references;
mod report;
#[cfg(test)]
mod tests;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use report::Report;

use self::mutants::{Maker, Mutant};
use super::faults::{Ending, Faults, Program, Runner, Scenario, Settings, Table, Watcher, made_ahead};
use crate::error::Fault;
use crate::io::bytes::was_aborted;
use crate::io::connector::Origin;
use crate::pipeline::Failure;

/// Checks that fail by chance, or on what an earlier call left behind, would seem to catch everything. So they also get
/// the clean inputs after this many mutants, and at the end.
const BETWEEN_CONTROLS: usize = 20;

pub struct Request<'a> {
    pub inputs: &'a [Origin],
    /// What the report calls them.
    pub names: &'a [String],
    pub faults: Faults<'a>,
    pub settings: Settings,
}

pub fn run(request: &Request<'_>, program: &dyn Program, watcher: &dyn Watcher) -> Result<Report, Failure> {
    let Request { inputs, names, faults, settings } = *request;
    let (mut tables, polluters) = (Vec::new(), &mut Vec::new());
    let makers = match faults {
        Faults::Catalogue { declared, filter } => {
            for (input, name) in inputs.iter().zip(names) {
                tables.push(Table::read(input, declared, inputs.len() > 1)?.named(name));
            }
            filter.check(&tables)?;
            mutants::of_catalogue(&tables, filter, settings.seed.unwrap_or(0))
        }
        Faults::Own(parsed) => {
            let scenario = Scenario::new(parsed)?;
            *polluters = mutants::polluters(inputs, scenario)?;
            mutants::of_scenario(inputs, polluters, scenario, settings.seed.unwrap_or(parsed.declarations.seed))?
        }
    };
    if !makers.iter().any(|make| make().is_some()) {
        let fault = Fault::new("none of the chosen faults changes anything, so there is no mutant");
        return Err(fault.help("check their columns, conditions and rates").into());
    }
    let mut runner = Runner::start(program, settings, watcher)?;
    runner.repeat_clean(|_, _| true)?;
    loop {
        if let Some(mutants) = verdicts(&makers, &runner)? {
            return Ok(Report { inputs: names.to_vec(), mutants });
        }
        runner.expect_pass(&runner.call(None)?)?;
        runner.go_one_by_one();
    }
}

/// Nothing if the checks failed on the clean inputs while others ran beside them.
fn verdicts(makers: &[Maker<'_>], runner: &Runner<'_>) -> Result<Option<Vec<(Mutant, Ending)>>, Fault> {
    let (is_disturbed, mut seen) = (AtomicBool::new(false), foldhash::HashSet::default());
    let made = made_ahead(runner.jobs, 0..makers.len(), |at| makers[at]())
        .take_while(|_| !is_disturbed.load(Relaxed))
        .inspect(|(at, _)| runner.watcher.progress("checking mutants", *at, makers.len()))
        .map(|(_, made)| made)
        .filter(|(mutant, copy)| seen.insert((mutant.input, copy.digest)));
    let control = |at: usize| (at % BETWEEN_CONTROLS == BETWEEN_CONTROLS - 1).then_some(None);
    let calls = made.enumerate().flat_map(|(at, made)| [Some(made)].into_iter().chain(control(at))).chain([None]);
    let verdicts = runner.each(calls, |call| {
        let Some((mutant, copy)) = call else {
            let outcome = runner.call(None)?;
            if runner.jobs == 1 {
                runner.expect_pass(&outcome)?;
            }
            is_disturbed.fetch_or(!outcome.has_passed(), Relaxed);
            return Ok(None);
        };
        let ending = runner.call(Some((mutant.input, &copy)))?.ending;
        Ok(Some((mutant, ending)))
    })?;
    if was_aborted() {
        return Err(Fault::new("interrupted"));
    }
    Ok((!is_disturbed.into_inner()).then(|| verdicts.into_iter().flatten().collect()))
}
