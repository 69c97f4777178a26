//! Measures a stream in one pass: figures for each column, and its quality window by window.

mod cell;
mod column;
mod figures;
mod load;
mod options;
mod pipeline;
mod setup;
mod sketch;
mod table;
#[cfg(test)]
mod tests;
mod window;

pub use figures::{Dependency, Mined, Profile, Quality, Window};
pub use options::{Extent, Options};

use self::setup::Setup;
use super::pollute::{Failure, Job, Observer};
use crate::compiler::check::Environment;
use crate::compiler::scenario::Parsed;
use crate::error::Fault;
use crate::io::connector::kafka::{MessageReader, Settings};
use crate::io::connector::{Address, Origin};
use crate::io::format::Reader;
use crate::pipeline::partitions::{self, Messages, WithMessages};
use crate::pipeline::{Stream, WithReader, with_reader};

/// Is called in the order of the input, from any thread, and while the stream waits.
pub trait Listener: Send {
    fn window(&mut self, window: &Window) -> Result<(), Fault>;

    /// How often it wants the figures so far. They come by the clock, so that the last rows before a pause show too.
    fn snapshot_interval(&self) -> Option<std::time::Duration> {
        None
    }

    fn snapshot(&mut self, _profile: Profile) {}
}

/// Of the scenario, only the declarations count.
pub fn run(
    scenario: &Parsed,
    job: &Job,
    options: &Options,
    listener: &mut dyn Listener,
    observer: &dyn Observer,
) -> Result<Profile, Failure> {
    options.cut()?;
    let (scenario, address) = (setup::borrow(scenario, options), topic_of(job, options)?);
    let Some(address) = address else {
        let profile = Profile::empty(job.inputs.iter().map(Origin::name).collect());
        return with_reader(&scenario, job, Work { profile, options, listener, observer });
    };
    if scenario.is_malformed() {
        // That is not worth waiting on a broker for.
        scenario.check(Environment::default())?;
    }
    let settings = Settings::new(&options.kafka, observer.alarm())?;
    let source =
        partitions::Source { address: &address, settings: &settings, until_end: options.until_end, folder: None };
    let empty = Profile::empty(vec![address.to_string()]);
    let work = Work { profile: empty.clone(), options, listener, observer };
    Ok(partitions::watch(&scenario, job, &source, work)?.unwrap_or(empty))
}

fn topic_of(job: &Job, options: &Options) -> Result<Option<Address>, Fault> {
    let address = |input: &Origin| if let Origin::Path(path) = input { Address::of(path) } else { Ok(None) };
    let address = job.inputs.iter().find_map(|input| address(input).transpose()).transpose()?;
    let clash = match address {
        None if options.until_end => "--until-end needs a topic as the input",
        None if !options.kafka.is_empty() => "--kafka needs a topic as the input",
        Some(_) if job.inputs.len() > 1 => "a topic must be the only input",
        Some(_) if job.from.is_some_and(|kind| !kind.is_lines()) => {
            "messages are read as CSV or JSON, so --from takes csv or jsonl"
        }
        _ => return Ok(address),
    };
    Err(Fault::new(clash).in_usage())
}

struct Work<'a> {
    profile: Profile,
    options: &'a Options,
    listener: &'a mut dyn Listener,
    observer: &'a dyn Observer,
}

impl WithReader for Work<'_> {
    type Output = Profile;

    fn with<R: Reader>(self, mut stream: Stream<'_, R>) -> Result<Profile, Failure> {
        let (Self { profile, options, listener, observer }, tap) = (self, stream.tap.clone());
        let setup = Setup::new(stream.scenario, stream.job, options, stream.reader.columns(), observer)?;
        stream.reader.prepare(&setup.machine.plan, crate::io::format::Demand::UsedColumns, stream.job.threads);
        let threads = stream.useful_threads();
        let read = |chunk: &mut R::Chunk, _: &mut _| {
            let first_position = stream.read(chunk);
            tap.take_notices().iter().for_each(|notice| observer.notice(notice));
            observer.progress(false, stream.rows, stream.share_read());
            first_position
        };
        Ok(pipeline::run(&setup, profile, threads, listener, read, || tap.close())?)
    }
}

impl WithMessages for Work<'_> {
    type Output = Profile;

    fn with<R: MessageReader>(
        self,
        scenario: &Parsed,
        job: &Job,
        mut messages: Messages<R>,
    ) -> Result<Profile, Failure> {
        let Self { profile, options, listener, observer } = self;
        let setup = Setup::new(scenario, job, options, messages.reader.columns(), observer)?;
        let read = |chunk: &mut R::Chunk, delivery: &mut _| {
            observer.progress(false, messages.rows, None);
            messages.read(chunk, delivery)
        };
        Ok(pipeline::run(&setup, profile, 1, listener, read, || {})?)
    }
}
