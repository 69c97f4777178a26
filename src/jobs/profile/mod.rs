//! `pol profile`: a source comes in. Figures for each column go out, and its quality window by window.

mod alert;
mod cell;
mod column;
mod drift;
mod figures;
#[allow(clippy::disallowed_methods)]
mod guessed_key;
#[allow(clippy::disallowed_types)]
mod history;
mod late;
mod load;
mod operator;
mod options;
#[cfg(test)]
mod quiet_tests;
mod setup;
mod sink;
mod sketch;
mod table;
#[cfg(test)]
mod tests;
mod window;

pub use alert::Alerts;
pub use figures::{Dependency, KeyFigures, Mined, Profile, Quality, Window};
pub use history::{History, Listener, Windowing};
pub use options::{Extent, Options};
pub use setup::with_rules;

use std::sync::Mutex;

use self::guessed_key::{GuessedKey, Profiler};
use self::history::Windows;
use self::operator::Measure;
use self::setup::Setup;
use self::sink::ProfileSink;
use crate::compiler::plan;
use crate::compiler::scenario::Parsed;
use crate::engine::Identity;
use crate::io::connector::Origin;
use crate::io::format::{Demand, Kind};
use crate::pipeline::{Failure, Job, Observer, Source, lock, with_ticks};

/// Profiles files, pipes or a table. Of the scenario, only the declarations count.
pub fn of_job(
    scenario: &Parsed,
    job: &Job,
    options: &Options,
    listener: &mut dyn Listener,
    observer: &dyn Observer,
) -> Result<Profile, Failure> {
    options.cut()?;
    run(Source::open(&with_rules(scenario, options), job)?, options, None, listener, observer)
}

/// The source's scenario is one [`with_rules`]. With saved state, the closed windows are kept in a `history`.
pub fn run(
    mut source: Source<'_>,
    options: &Options,
    history: Option<History>,
    listener: &mut dyn Listener,
    observer: &dyn Observer,
) -> Result<Profile, Failure> {
    let Source { scenario, job, .. } = source;
    let (setup, program) = Setup::new(scenario, job, options, source.reader.columns(), observer)?;
    source.reader.prepare(&setup.machine.plan, Demand::UsedColumns, job.threads);
    let interval = listener.snapshot_interval();
    let may_guess = listener.wants_keys() && program.key.is_empty() && source.size.is_some();
    let guessed_key = may_guess.then(|| GuessedKey::start(scenario, job, profiler(options.clone()))).flatten();
    let declared = || program.key.iter().map(|&column| program.columns[column].name.clone()).collect();
    let key = guessed_key.as_ref().map_or_else(declared, |key| key.columns.clone());
    listener.begin(Windowing { cut: setup.cut, zone: setup.zone.clone(), key, is_key_guessed: guessed_key.is_some() });
    let windows = Mutex::new(Windows { listener, history, guessed_key });
    let operator = Measure::new(&setup, &windows);
    let live_observer = source.size.is_none().then_some(observer);
    let sink = ProfileSink::new(&setup, job.inputs.iter().map(Origin::name).collect(), &windows, live_observer);
    let identity = || {
        Identity::new(&scenario.modules, &program, &plan::Options::default(), &setup.machine.plan)
            .with("the command", "profile".to_owned())
            .with("the cut into windows", setup.cut.map(|cut| cut.to_string()).unwrap_or_default())
            .with("--rule", options.rules.join("; "))
            .with("--arrival", setup.arrival.map(|column| setup.columns()[column].name.clone()).unwrap_or_default())
    };
    let (so_far, mut shown) = (sink.clone(), 0);
    let show = || so_far.snapshot(&mut shown).into_iter().for_each(|profile| lock(&windows).listener.snapshot(profile));
    Ok(with_ticks(interval, show, || source.run(&operator, (sink, Kind::Jsonl), identity, observer))?)
}

fn profiler(options: Options) -> Profiler {
    Box::new(move |scenario, job, lender| drop(of_job(scenario, job, &options, lender, &())))
}
